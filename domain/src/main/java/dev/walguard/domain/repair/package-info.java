/** Implements the {@code repair} and {@code recover} commands. */
@NullMarked
package dev.walguard.domain.repair;

import org.jspecify.annotations.NullMarked;
