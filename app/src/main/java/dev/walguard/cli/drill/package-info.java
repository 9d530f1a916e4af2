/**
 * Implements {@code walguard drill}, which reproduces failures with real processes and files, and
 * counts the rows that survive.
 */
@NullMarked
package dev.walguard.cli.drill;

import org.jspecify.annotations.NullMarked;
