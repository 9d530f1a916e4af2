/**
 * Holds what all jobs on one database share: their arguments, and the checks of the files that they
 * are asked to work on.
 */
@NullMarked
package dev.walguard.domain.job;

import org.jspecify.annotations.NullMarked;
