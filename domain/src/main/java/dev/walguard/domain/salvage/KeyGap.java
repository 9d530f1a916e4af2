package dev.walguard.domain.salvage;

import org.jspecify.annotations.Nullable;

/**
 * A range of keys in which a b-tree is damaged, so that rows may be missing from it.
 *
 * @param after the exclusive lower bound, or null if there is none
 * @param upTo the inclusive upper bound, or null if there is none
 * @param page the damaged page, or the target of the bad pointer; zero if the tree's root is not
 *     known
 * @param depth the level of that page in the tree, where the root is 0
 */
record KeyGap(@Nullable RecordKey after, @Nullable RecordKey upTo, int page, int depth, Kind kind) {
  /** What is wrong with the page. The description follows the page's name in a message. */
  enum Kind {
    UNREADABLE("cannot be read"),
    MISPLACED("does not belong there"),
    DAMAGED_CELLS("has damaged cells"),
    DOUBTFUL_ROWS("has partial or doubtful rows"),
    ROOTLESS("is not known");

    final String description;

    Kind(String description) {
      this.description = description;
    }
  }
}
