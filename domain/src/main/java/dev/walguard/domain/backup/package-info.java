/**
 * Implements the {@code backup}, {@code restore}, {@code undo} and {@code accept-reset} commands.
 */
@NullMarked
package dev.walguard.domain.backup;

import org.jspecify.annotations.NullMarked;
