package dev.walguard.ports.engine;

import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Tracks what each side of a merge did to rows of the common ancestor, so that an update can be
 * told from a key that was deleted and used again. It covers the rows that a side has changed or
 * deleted, and the rows that a side's changes refer to by a foreign key. {@link Merger} defines the
 * sides.
 */
public interface SharedRows {
  /** Lists the rows that no earlier call has listed. Only these are inspected from then on. */
  List<Row> listMore() throws IOException;

  /**
   * Notes which rows are missing or different in a side's state after one of its commits. The
   * commits of a WAL must come in order, starting from the ancestor.
   *
   * @param writtenPages the numbers of the pages that this commit wrote
   * @return false if the state is damaged, or lacks a table or a column that the rows need
   */
  boolean inspect(Side side, Path state, BitSet writtenPages) throws IOException;

  /**
   * Returns what {@link #inspect} has found, by row id. A row that was never found changed has no
   * entry.
   */
  Map<Long, Trace> traces(Side side) throws IOException;

  /** The retired side's change to the row, if it has made one. */
  Optional<Merger.Change> changeOf(Row row) throws IOException;

  /**
   * Adds an update to the comparison for a row that the retired side wrote, but left with the
   * ancestor's values.
   */
  Merger.Change addChange(Row row) throws IOException;

  /**
   * Records that the side reused this row's key, so that the comparison's dependencies treat the
   * side's row as a different row.
   */
  void markReused(Side side, Row row) throws IOException;

  /** The two sides of a merge. */
  enum Side {
    RETIRED,
    CURRENT
  }

  /** What a side's commits did to a row. */
  enum Trace {
    /** It had other values than in the ancestor after some commit. */
    CHANGED,
    /** No row had its key after some commit. */
    ABSENT
  }

  /**
   * One row of the ancestor.
   *
   * @param alike whether both sides have it with the same values
   */
  record Row(long id, String table, Version retired, Version current, boolean alike) {
    public Version on(Side side) {
      return side == Side.RETIRED ? retired : current;
    }
  }

  /**
   * What a side has under the row's key in the end.
   *
   * @param changed whether the row is gone, or has other values than in the ancestor
   * @param referredTo whether a row that this side inserted or updated refers to it
   * @param evidence present if the row exists, has changed, and is referred to by either side
   */
  record Version(
      boolean exists, boolean changed, boolean referredTo, Optional<Evidence> evidence) {}

  /**
   * Facts that tell an update from a delete and an insert in one transaction.
   *
   * @param rowidKept whether the row, or an unchanged row that refers to it, still has a rowid that
   *     SQLite would not have handed out again
   * @param uniqueTextKept whether it still has a text or blob, outside its key, that no other row
   *     of the ancestor has in that column
   * @param textChanged whether it has lost any text or blob that it had
   */
  record Evidence(boolean rowidKept, boolean uniqueTextKept, boolean textChanged) {}
}
