/**
 * The ports through which the domain has SQLite itself check, query, repair and merge databases.
 */
@NullMarked
package dev.walguard.ports.engine;

import org.jspecify.annotations.NullMarked;
