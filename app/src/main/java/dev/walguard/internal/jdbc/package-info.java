/**
 * Subclasses of sqlite-jdbc's connection and statements that run the guard's checks around each
 * statement. Not part of the public API.
 */
@NullMarked
package dev.walguard.internal.jdbc;

import org.jspecify.annotations.NullMarked;
