/**
 * Implements {@code walguard doctor}: collects the findings about a database, and chooses the
 * command to run next.
 */
@NullMarked
package dev.walguard.domain.doctor;

import org.jspecify.annotations.NullMarked;
