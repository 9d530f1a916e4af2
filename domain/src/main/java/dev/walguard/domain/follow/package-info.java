/**
 * Saves deleted, moved or replaced database files that other processes still hold open. To
 * <em>follow</em> such a file is to keep it open and save it again as it changes, until its holders
 * have exited. {@link dev.walguard.domain.retired} defines the other terms.
 */
@NullMarked
package dev.walguard.domain.follow;

import org.jspecify.annotations.NullMarked;
