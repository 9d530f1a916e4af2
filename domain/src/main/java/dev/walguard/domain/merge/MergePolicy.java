package dev.walguard.domain.merge;

import dev.walguard.ports.engine.Merger;
import java.io.IOException;

/** The rules of a merge that depend on what kind of database is merged. */
interface MergePolicy {
  /** The policy for any database of which walguard knows only the schema. */
  MergePolicy GENERAL = new MergePolicy() {};

  /** Whether a difference in this schema object, such as "table notes", is reported. */
  default boolean reportsDifferenceIn(String object) {
    return true;
  }

  /**
   * Whether two rows with one key always describe the same thing, so that the current row stays and
   * there is no conflict.
   */
  default boolean keysIdentifyRows() {
    return false;
  }

  /** Runs after the rows are merged, and returns whether it changed anything. */
  default boolean finish(Merger.Comparison comparison) throws IOException {
    return false;
  }
}
