package dev.walguard.domain.salvage;

import org.jspecify.annotations.Nullable;

/**
 * A range of keys for which a tree cannot vouch. A bound of null is open.
 *
 * @param after the key below the range
 * @param upTo the last key of the range
 * @param page where the tree pointed; zero if it has no root
 */
record KeyGap(@Nullable Key after, @Nullable Key upTo, int page, int depth, Kind kind) {
  /** How the tree breaks there. */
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
