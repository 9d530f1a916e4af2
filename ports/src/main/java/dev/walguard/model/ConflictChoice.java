package dev.walguard.model;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * Says which version of some set-aside rows to keep.
 *
 * @param table a table or its side table; empty for all
 * @param row the {@link SetAsideRow#number} of one row in that table; empty for all
 */
public record ConflictChoice(Keep keep, Optional<String> table, OptionalLong row) {
  /** The two versions. */
  public enum Keep {
    CURRENT,
    SET_ASIDE
  }
}
