/**
 * Saves the lost files that other processes still hold, again and again until those processes have
 * gone.
 */
@NullMarked
package dev.walguard.domain.follow;

import org.jspecify.annotations.NullMarked;
