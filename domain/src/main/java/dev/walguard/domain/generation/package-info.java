/**
 * One generation at a time: who holds which, whether ours is intact, and what to do when it is not.
 */
@NullMarked
package dev.walguard.domain.generation;

import org.jspecify.annotations.NullMarked;
