/** What walguard asks SQLite itself to do. */
@NullMarked
package dev.walguard.ports.engine;

import org.jspecify.annotations.NullMarked;
