package dev.walguard.ports.engine;

import dev.walguard.model.Progress;
import dev.walguard.model.RevertReport;
import dev.walguard.model.RowChange;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Lists the rows that differ between an earlier and a later state of a database, and takes those
 * changes back. It compares rows as {@link Merger} does: a revert is a merge of the earlier state,
 * as the retired side, with the later state as the ancestor. So a row that the later state lacks
 * has the kind {@link Merger.Kind#INSERTED}. Both files must have every table that is listed.
 */
public interface RowComparer {
  /**
   * Creates these tables in one of walguard's private files, and copies their rows from another.
   */
  void extract(Path source, List<Excerpt> excerpts, Path target, Progress progress)
      throws IOException;

  <T> T comparing(Path before, Path after, Progress progress, Work<Differences, T> work)
      throws IOException;

  /**
   * Runs the work in one write transaction on a database that may be in use. It is rolled back
   * unless the work commits it. No trigger fires, and no foreign key takes an action.
   */
  <T> T reverting(Path database, Path before, Path after, Progress progress, Work<Reversal, T> work)
      throws IOException;

  /** Work while the files are open. */
  interface Work<C, T> {
    T run(C comparison) throws IOException;
  }

  /**
   * A part of a table. Only the pages that hold it, and those above them, are read.
   *
   * @param rowids empty for all rows
   */
  record Excerpt(SchemaRow table, Optional<List<RowidRange>> rowids) {
    /** The table's definition alone. */
    public static Excerpt withoutRows(SchemaRow table) {
      return new Excerpt(table, Optional.of(List.of()));
    }
  }

  /** The rows from one rowid that exists to another. */
  record RowidRange(long first, long last) {}

  /** How many of a table's changes are of one kind, and meet one state in the database. */
  record Group(Merger.Kind kind, Merger.Current current, long rows) {}

  /**
   * A table's changes.
   *
   * @param droppedColumns the earlier columns that are gone, and so were not compared
   */
  record Listing(String table, Merger.Key key, List<Group> groups, List<String> droppedColumns) {
    public long count(Merger.Kind kind) {
      return groups.stream().filter(group -> group.kind == kind).mapToLong(Group::rows).sum();
    }
  }

  /** The two states, open on one connection. */
  interface Differences {
    /**
     * Finds a table's changes. The result is empty if the table's key is not the same in all files.
     */
    Optional<Listing> list(String table, Merger.Sides sides) throws IOException;

    /** Passes on the first rows of a table that has been listed. */
    void rows(String table, long limit, Consumer<RowChange> sink) throws IOException;
  }

  /**
   * The two states together with the database. Every listed change is applied unless it is skipped
   * or rejected.
   */
  interface Reversal extends Differences {
    List<SchemaRow> schema() throws IOException;

    int schemaCookie() throws IOException;

    /**
     * Returns false if the rows in the database do not allow this object, such as a unique index.
     */
    boolean create(SchemaRow object) throws IOException;

    void drop(SchemaRow object) throws IOException;

    boolean isEmpty(String table) throws IOException;

    void reindex(String table) throws IOException;

    void skip(String table, Group group) throws IOException;

    /** Makes these changes conflicts. */
    void reject(String table, Group group, String reason) throws IOException;

    /**
     * Applies the changes. Those that would break a constraint or a foreign key become conflicts.
     */
    void apply(Reasons reasons) throws IOException;

    /** What {@link #apply} has done to a table. */
    RevertReport.Table result(String table) throws IOException;

    List<RevertReport.Conflict> conflicts(String table, int limit) throws IOException;

    /** Copies a table's conflicting rows to its side table, and returns that table's name. */
    String setAside(String table, String source) throws IOException;

    void rebuild(SchemaReader.VirtualTable fullText) throws IOException;

    void commit() throws IOException;
  }

  /** The reasons to give for the conflicts that only SQLite can find. */
  record Reasons(
      String breaksConstraint, String lacksParent, String deletesParent, String changesParent) {}
}
