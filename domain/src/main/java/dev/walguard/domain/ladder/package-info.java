/**
 * The repair ladder: tries repair steps on a copy, from the mildest up, and verifies each result.
 */
@NullMarked
package dev.walguard.domain.ladder;

import org.jspecify.annotations.NullMarked;
