/**
 * Saves a WAL or a main file that has lost its path as a capture, and decides where captures are
 * kept.
 */
@NullMarked
package dev.walguard.domain.capture;

import org.jspecify.annotations.NullMarked;
