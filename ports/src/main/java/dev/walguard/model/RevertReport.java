package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What a revert did, or would do.
 *
 * @param tables the rows that the revert itself inserted, updated and deleted, and its conflicts
 * @param conflicts the first {@link TableAccount#MOST_KEYS} conflicts of each table
 * @param replaced for a revert from a file, the folder with the content from before the revert
 * @param findings a problem for each change that cannot be taken back, and notes
 */
public record RevertReport(
    Path database,
    Outcome outcome,
    boolean dryRun,
    List<Table> tables,
    List<Conflict> conflicts,
    Optional<Path> replaced,
    List<Finding> findings) {
  /** How a revert ended. */
  public enum Outcome {
    /** The database has none of those changes. */
    NOTHING_TO_REVERT,
    /** All of the changes were taken back. */
    REVERTED,
    /** Rows were set aside, or the findings name changes that could not be taken back. */
    REVERTED_IN_PART,
    /** There are conflicts, so nothing was changed. */
    NEEDS_CONSENT
  }

  /**
   * The revert's work on one table.
   *
   * @param sideTable the table to which the conflicting rows were copied
   */
  public record Table(
      String table,
      long inserted,
      long updated,
      long deleted,
      long conflicts,
      Optional<String> sideTable) {}

  /**
   * A row that cannot be taken back.
   *
   * @param key the row's key as SQL spells it
   */
  public record Conflict(String table, String key, String reason) {}
}
