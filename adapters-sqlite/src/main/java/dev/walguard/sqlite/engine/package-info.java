/** SQLite itself, through sqlite-jdbc, and the SQL that it takes. */
@NullMarked
package dev.walguard.sqlite.engine;

import org.jspecify.annotations.NullMarked;
