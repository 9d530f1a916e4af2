/**
 * Implements {@code walguard rescue}: links a deleted WAL back, or saves it, waits for its holders
 * to exit, and restores its commits. {@link dev.walguard.domain.retired} defines the terms.
 */
@NullMarked
package dev.walguard.domain.rescue;

import org.jspecify.annotations.NullMarked;
