/**
 * Finds pages that have changed without a commit, by comparing them with the hashes that a
 * history's recorder keeps.
 */
@NullMarked
package dev.walguard.domain.rot;

import org.jspecify.annotations.NullMarked;
