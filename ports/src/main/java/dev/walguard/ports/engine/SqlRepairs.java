package dev.walguard.ports.engine;

import dev.walguard.model.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Has SQLite change a file of walguard's own. After a failure, that file is of no further use. */
public interface SqlRepairs {
  void dropSchemaRows(Path copy, List<Long> rowids) throws IOException;

  void reindex(Path copy, String index, Progress progress) throws IOException;

  /** Makes any missing shadow tables, then indexes the content anew. */
  void rebuildFullText(Path copy, SchemaReader.VirtualTable table, Progress progress)
      throws IOException;

  /** Builds an R-tree anew from the leaves that it still has. */
  Entries rebuildRtree(Path copy, String table, Progress progress) throws IOException;

  /**
   * Finds the rows that a table's own rules would not admit. Of two that clash, that is the doubted
   * one, or else the later.
   *
   * @param empty a file with the same tables and indexes, and no rows or triggers
   * @param doubted positions from 1, in key order
   * @return their rowids, or in a table without rowids their positions from 1
   */
  Set<Long> ruleBreakers(
      Path copy, Path empty, RecordLayout table, Set<Long> doubted, Progress progress)
      throws IOException;

  /** Writes to a new table, and rolls that back. */
  void tryWriting(Path copy) throws IOException;

  /** The rows of other tables that refer to a row that one of these lacks. */
  List<Dangling> danglingKeys(Path copy, Set<String> parents, Progress progress) throws IOException;

  /**
   * A virtual table's entries: those kept, the ids of those gone, and whether it has auxiliary
   * columns.
   */
  record Entries(long kept, List<Long> lost, boolean auxiliary) {}

  /** How many rows of a table refer to missing rows of another. */
  record Dangling(String table, String parent, long rows) {}
}
