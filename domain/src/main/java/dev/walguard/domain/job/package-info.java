/**
 * Provides what all jobs on one database share: their options, locking, checks of paths and disk
 * space, and events.
 */
@NullMarked
package dev.walguard.domain.job;

import org.jspecify.annotations.NullMarked;
