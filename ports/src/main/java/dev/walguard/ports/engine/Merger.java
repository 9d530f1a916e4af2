package dev.walguard.ports.engine;

import dev.walguard.model.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Compares copies of a database row by row, and moves rows between them. Values never leave SQLite.
 */
public interface Merger {
  /**
   * Runs the work in one transaction on {@code current}, in which no trigger fires. All the files
   * are walguard's own, and only that one is changed.
   */
  <T> T merging(
      Path current, Path retired, Optional<Path> ancestor, Progress progress, Work<T> work)
      throws IOException;

  /** What is done with a comparison. */
  interface Work<T> {
    T run(Comparison comparison) throws IOException;
  }

  /** The three files, open together. */
  interface Comparison {
    /**
     * The rows of a table that the retired side has changed: against the ancestor, or else all that
     * the current side does not have. A side that is not compared counts as empty.
     */
    Changes changes(String table, Sides sides) throws IOException;

    /**
     * For the tables whose changes are listed; empty if this merger cannot track rows. Use it
     * before {@link #dependencies}.
     */
    Optional<SharedRows> sharedRows();

    /** What foreign keys say about the changes listed so far. */
    List<Dependency> dependencies() throws IOException;

    /**
     * Makes all these changes and returns none, or makes none and returns those that break a rule.
     */
    Set<Long> apply(List<Change> changes) throws IOException;

    /**
     * Copies rows of one table into its side table, unless they are there, and returns its name.
     */
    String setAside(List<Change> changes, String generation, String reason) throws IOException;

    /** The row's key as SQL would spell it. */
    String key(Change change) throws IOException;

    /**
     * In a session store: brings back the sessions that messages lack, fills in what only the
     * retired side knows of the others, and says whether there was any.
     */
    boolean mendSessions() throws IOException;

    /** Raises each AUTOINCREMENT counter to the retired side's. */
    void raiseCounters() throws IOException;
  }

  /**
   * Which sides have the table as the retired one has it, and whether their rowids mean the same.
   * If not, rows without a key are told apart by content.
   */
  record Sides(boolean withAncestor, boolean withCurrent, boolean sameRowids) {}

  /** A table's changes, and how its rows are told apart. */
  record Changes(Key key, List<Change> rows) {}

  /** The kinds of key. */
  enum Key {
    /** Only the rowid, which no schema can refer to. */
    NONE,
    /** An INTEGER PRIMARY KEY, which SQLite hands out. */
    ROWID,
    DECLARED
  }

  /** One row. {@code id} is positive, and unique in the comparison. */
  record Change(long id, String table, Kind kind, Current current) {}

  /** What the retired side did, in the order in which that is repeated. */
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
   * A change that would leave a foreign key dangling without another: a row needs the one that it
   * refers to, and a deletion needs those that refer to its row to go.
   *
   * @param on zero if the retired side made no such change
   * @param metByCurrent whether the current side has the row that is referred to, and not just
   *     another row with the same value
   */
  record Dependency(long change, long on, boolean metByCurrent) {}
}
