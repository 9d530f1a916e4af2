/**
 * What all jobs on one database share: their options, their checks of paths and space, and their
 * events.
 */
@NullMarked
package dev.walguard.domain.job;

import org.jspecify.annotations.NullMarked;
