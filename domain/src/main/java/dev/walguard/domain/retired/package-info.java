/**
 * Lists the generations that have lost their path and that nobody holds, and replays or keeps each.
 */
@NullMarked
package dev.walguard.domain.retired;

import org.jspecify.annotations.NullMarked;
