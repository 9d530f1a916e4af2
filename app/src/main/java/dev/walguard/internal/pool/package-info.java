/**
 * Implements {@code GuardedDatabase} with one writer connection and a pool of readers. Not part of
 * the public API.
 */
@NullMarked
package dev.walguard.internal.pool;

import org.jspecify.annotations.NullMarked;
