/** sqlite-jdbc's own connection and statements, extended to ask the guard. Not public surface. */
@NullMarked
package dev.walguard.internal.jdbc;

import org.jspecify.annotations.NullMarked;
