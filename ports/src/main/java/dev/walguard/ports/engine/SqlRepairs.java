package dev.walguard.ports.engine;

import dev.walguard.model.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * Repairs one of walguard's private copies by running SQL on it. After a failure, the copy must be
 * discarded.
 */
public interface SqlRepairs {
  void dropSchemaRows(Path copy, List<Long> rowids) throws IOException;

  void reindex(Path copy, String index, Progress progress) throws IOException;

  /** Creates any missing shadow tables, and then rebuilds the full-text index from the content. */
  void rebuildFullText(Path copy, SchemaReader.VirtualTable table, Progress progress)
      throws IOException;

  /** Rebuilds an R-tree from the leaves that it still has. */
  Entries rebuildRtree(Path copy, String table, Progress progress) throws IOException;

  /**
   * Finds the rows that violate a table's own constraints. Of two rows that conflict, the doubted
   * row is reported, or else the later row.
   *
   * @param empty a file with the same tables and indexes, and no rows or triggers
   * @param doubted the positions of the doubted rows, from 1 and in key order
   * @return the rowids of the violating rows, or in a table without rowids their positions from 1
   */
  Set<Long> ruleBreakers(
      Path copy, Path empty, RecordLayout table, Set<Long> doubted, Progress progress)
      throws IOException;

  /** Tests that the file can be written, by filling a new table and rolling that back. */
  void tryWriting(Path copy) throws IOException;

  /** Counts the rows whose foreign keys refer to missing rows of these parent tables. */
  List<Dangling> danglingKeys(Path copy, Set<String> parents, Progress progress) throws IOException;

  /**
   * The result of rebuilding an R-tree: the number of entries kept, the ids of the entries lost,
   * and whether the table has auxiliary columns.
   */
  record Entries(long kept, List<Long> lost, boolean auxiliary) {}

  /** How many rows of a table refer to missing rows of another. */
  record Dangling(String table, String parent, long rows) {}
}
