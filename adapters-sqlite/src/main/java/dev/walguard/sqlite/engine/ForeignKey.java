package dev.walguard.sqlite.engine;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** A foreign key whose parent table is being merged. Its columns are quoted. */
record ForeignKey(String child, List<String> from, MergedTable parent, List<String> to) {
  /**
   * Lists the foreign keys in a schema that SQLite could enforce and whose parent is among the
   * merged tables.
   */
  static List<ForeignKey> in(Sql sql, String schema, Collection<MergedTable> tables)
      throws SQLException {
    List<ForeignKey> keys = new ArrayList<>();
    for (String child :
        sql.list(
            "SELECT name FROM " + schema + ".sqlite_master WHERE type = 'table' AND rootpage > 0",
            row -> row.getString(1))) {
      keys.addAll(of(sql, schema, child, tables));
    }
    return keys;
  }

  /**
   * Returns the condition that the child row refers to the parent row. The unary plus removes the
   * child's affinity, so that the parent's affinity applies and its index can be used.
   */
  String refers(String childRow, String parentRow) {
    return "("
        + Sql.each(parentRow + ".%s", to)
        + ") = ("
        + Sql.each("+" + childRow + ".%s", from)
        + ")";
  }

  private static List<ForeignKey> of(
      Sql sql, String schema, String child, Collection<MergedTable> tables) throws SQLException {
    List<ForeignKey> keys = new ArrayList<>();
    String list = " FROM pragma_foreign_key_list(?, ?) WHERE id = ?";
    for (long id :
        sql.list(
            "SELECT DISTINCT id FROM pragma_foreign_key_list(?, ?)",
            row -> row.getLong(1),
            child,
            schema)) {
      MergedTable parent =
          MergedTable.named(sql.text("SELECT \"table\"" + list, child, schema, id), tables)
              .orElse(null);
      if (parent == null) {
        continue;
      }
      List<String> from =
          RowIdentity.names(sql, "SELECT \"from\"" + list + " ORDER BY seq", child, schema, id);
      List<String> named =
          RowIdentity.names(
              sql,
              "SELECT \"to\"" + list + " AND \"to\" IS NOT NULL ORDER BY seq",
              child,
              schema,
              id);
      List<String> to = named.isEmpty() ? parent.rows.key() : named;
      if (to.size() == from.size() && parent.hasColumns(schema, to)) {
        keys.add(new ForeignKey(child, from, parent, to));
      }
    }
    return keys;
  }
}
