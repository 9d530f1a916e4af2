package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.SqlRepairs;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rebuilds an R-tree from its leaf nodes, which are the only place that has the coordinates. */
final class Rtrees {
  private static final int SMALLEST_NODE = 448;
  private static final int MAX_CELLS = 51;

  private final Sql sql;
  private final String table;

  Rtrees(Sql sql, String table) {
    this.sql = sql;
    this.table = table;
  }

  SqlRepairs.Entries rebuild() throws SQLException {
    String node = shadow("node");
    String rowid = shadow("rowid");
    String parent = shadow("parent");
    sql.run(
        "BEGIN; CREATE TEMP TABLE nodes(nodeno INTEGER PRIMARY KEY, data); INSERT INTO temp.nodes SELECT * FROM "
            + node
            + "; CREATE TEMP TABLE ids AS SELECT * FROM "
            + rowid
            + "; CREATE INDEX temp.by_id ON ids(rowid)"
            + "; CREATE TEMP TABLE parents(nodeno INTEGER PRIMARY KEY, parent); INSERT INTO temp.parents SELECT * FROM "
            + parent);
    long nodeSize = Math.max(SMALLEST_NODE, sql.number("SELECT max(length(data)) FROM temp.nodes"));
    sql.run("DELETE FROM " + node + "; DELETE FROM " + rowid + "; DELETE FROM " + parent);
    sql.update("INSERT INTO " + node + " VALUES (1, zeroblob(?))", nodeSize);

    int extras =
        (int) sql.number("SELECT count(*) - 2 FROM pragma_table_info(?)", table + "_rowid");
    int coordinates =
        (int) sql.number("SELECT count(*) - 1 FROM pragma_table_info(?)", table) - extras;
    boolean integers =
        FullTextTables.describe(
                table, sql.text("SELECT sql FROM sqlite_master WHERE name = ?", table))
            .module()
            .equals("rtree_i32");
    String insert =
        "INSERT OR IGNORE INTO "
            + Sql.name(table)
            + " SELECT ?1"
            + ", ?".repeat(coordinates)
            + IntStream.range(0, extras).mapToObj(i -> ", a" + i).collect(Collectors.joining())
            + (extras == 0 ? "" : " FROM (SELECT 1) LEFT JOIN temp.ids ON ids.rowid = ?1");
    for (long number : sql.list("SELECT nodeno FROM temp.nodes", row -> row.getLong(1))) {
      byte[] data =
          sql.list(
                  "SELECT coalesce(data, x'') FROM temp.nodes WHERE nodeno = ?",
                  row -> row.getBytes(1),
                  number)
              .get(0);
      List<Object[]> cells = cells(ByteBuffer.wrap(data), coordinates, integers);
      for (Object[] cell : isLeaf(number, data, cells) ? cells : List.<Object[]>of()) {
        sql.update(insert, cell);
      }
    }
    List<Long> lost =
        sql.list(
            "SELECT rowid FROM temp.ids EXCEPT SELECT rowid FROM " + rowid, row -> row.getLong(1));
    sql.run("COMMIT");
    return new SqlRepairs.Entries(sql.number("SELECT count(*) FROM " + rowid), lost, extras > 0);
  }

  /**
   * The cells of a leaf are entries, and the cells of an inner node are nodes. Either the rowid
   * table or the parent table can tell which kind this node has.
   */
  private boolean isLeaf(long number, byte[] data, List<Object[]> cells) throws SQLException {
    if (number == 1 && data.length >= 2) {
      return data[0] == 0 && data[1] == 0;
    }
    boolean allAreNodes = true;
    for (Object[] cell : cells) {
      if (sql.number("SELECT nodeno FROM temp.ids WHERE rowid = ?", cell[0]) == number) {
        return true;
      }
      if (sql.number("SELECT parent FROM temp.parents WHERE nodeno = ?", cell[0]) == number) {
        return false;
      }
      allAreNodes &= sql.number("SELECT count(*) FROM temp.nodes WHERE nodeno = ?", cell[0]) > 0;
    }
    return !allAreNodes;
  }

  private static List<Object[]> cells(ByteBuffer node, int coordinates, boolean integers) {
    List<Object[]> cells = new ArrayList<>();
    int count = node.limit() < 4 ? 0 : node.getChar(2);
    int size = Long.BYTES + coordinates * Integer.BYTES;
    for (int at = 4;
        cells.size() < count && count <= MAX_CELLS && at + size <= node.limit();
        at += size) {
      Object[] cell = new Object[1 + coordinates];
      cell[0] = node.getLong(at);
      for (int i = 0; i < coordinates; i++) {
        int offset = at + Long.BYTES + i * Integer.BYTES;
        cell[1 + i] =
            integers ? (Object) node.getInt(offset) : (Object) (double) node.getFloat(offset);
      }
      cells.add(cell);
    }
    return cells;
  }

  private String shadow(String suffix) {
    return "main." + Sql.name(table + "_" + suffix);
  }
}
