package dev.walguard.ports.engine;

import dev.walguard.model.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Compares copies of a database row by row, and moves rows between them. The values never leave
 * SQLite.
 *
 * <p>A merge has up to three files. The <em>current</em> side is the database as it is now. The
 * <em>retired</em> side is the database as a deleted WAL would have left it. The <em>ancestor</em>
 * is the state from which both sides started.
 */
public interface Merger {
  /**
   * Runs the work in one transaction on {@code current}, in which no trigger fires. All the files
   * are walguard's private copies, and only {@code current} is changed.
   */
  <T> T merging(
      Path current, Path retired, Optional<Path> ancestor, Progress progress, Work<T> work)
      throws IOException;

  /** Work that uses a comparison while its transaction is open. */
  interface Work<T> {
    T run(Comparison comparison) throws IOException;
  }

  /** The current side, the retired side and the ancestor, open on one connection. */
  interface Comparison {
    /**
     * Lists the rows of a table that the retired side has changed since the ancestor. Without an
     * ancestor, it lists every row that the current side does not have. A side that is not compared
     * counts as empty.
     */
    Changes changes(String table, Sides sides) throws IOException;

    /**
     * Returns the tracker of the ancestor's rows for the tables whose changes are listed; empty if
     * this merger cannot track rows. Use it before {@link #dependencies}.
     */
    Optional<SharedRows> sharedRows();

    /** Returns the dependencies that foreign keys create between the changes listed so far. */
    List<Dependency> dependencies() throws IOException;

    /**
     * Applies all of these changes or none of them. Returns the ids of the changes that violate a
     * constraint, which is empty if all were applied.
     */
    Set<Long> apply(List<Change> changes) throws IOException;

    /**
     * Copies rows of one table into its side table of conflicts, unless they are there already, and
     * returns the side table's name.
     */
    String setAside(List<Change> changes, String generation, String reason) throws IOException;

    /** The row's key as SQL would spell it. */
    String key(Change change) throws IOException;

    /**
     * For a session store: restores the sessions that messages refer to but that are missing, and
     * combines the columns of the sessions that both sides have as {@code choices} says. Returns
     * whether anything changed.
     */
    boolean mendSessions(Map<String, Choice> choices) throws IOException;

    /** Raises each AUTOINCREMENT counter to the retired side's. */
    void raiseCounters() throws IOException;
  }

  /**
   * Which sides define the table as the retired side does, and whether equal rowids mean the same
   * row on every side. If they do not, rows without a key are identified by their content.
   */
  record Sides(boolean withAncestor, boolean withCurrent, boolean sameRowids) {}

  /** A table's changes, and the kind of key that identifies its rows. */
  record Changes(Key key, List<Change> rows) {}

  /** Which of two values of a column is kept. */
  enum Choice {
    /** The current value, unless it is NULL. */
    CURRENT_IF_SET,
    /** The current value, unless it is the text "unknown". */
    CURRENT_IF_KNOWN,
    SMALLER
  }

  /** The kinds of key. */
  enum Key {
    /** Only the rowid, which no schema can refer to. */
    NONE,
    /** An INTEGER PRIMARY KEY, which SQLite hands out. */
    ROWID,
    DECLARED
  }

  /** The retired side's change to one row. {@code id} is positive, and unique in the comparison. */
  record Change(long id, String table, Kind kind, Current current) {}

  /** What the retired side did to a row. Changes are applied in the order of these constants. */
  enum Kind {
    DELETED,
    UPDATED,
    INSERTED
  }

  /** What the current side has under the row's key. */
  enum Current {
    NOTHING,
    AS_RETIRED,
    AS_ANCESTOR,
    OTHER
  }

  /**
   * A change that would leave a foreign key dangling unless another change is applied too. A
   * written row needs the row that it refers to. A deletion needs the removal of the references to
   * its row.
   *
   * @param on the id of the change that is needed; zero if the retired side made no such change
   * @param metByCurrent whether the current side has the row that is referred to, and not just
   *     another row with the same value
   */
  record Dependency(long change, long on, boolean metByCurrent) {}
}
