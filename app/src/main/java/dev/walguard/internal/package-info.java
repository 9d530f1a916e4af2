/**
 * The home folder, clock, threads and version, which the other internal packages share. Not part of
 * the public API.
 */
@NullMarked
package dev.walguard.internal;

import org.jspecify.annotations.NullMarked;
