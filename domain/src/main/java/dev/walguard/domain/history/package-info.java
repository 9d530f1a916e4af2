/** Finds, lists, verifies and restores a stored history. */
@NullMarked
package dev.walguard.domain.history;

import org.jspecify.annotations.NullMarked;
