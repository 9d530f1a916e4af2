/**
 * Implements {@code walguard watch}, which protects a database that other programs use. The work is
 * done in <em>rounds</em>: each round checks the files once and responds to what has changed.
 * {@link dev.walguard.domain.retired} defines the other terms.
 */
@NullMarked
package dev.walguard.domain.watch;

import org.jspecify.annotations.NullMarked;
