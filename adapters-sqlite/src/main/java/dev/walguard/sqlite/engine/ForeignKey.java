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
    for (DeclaredForeignKey declared : DeclaredForeignKey.in(sql, schema)) {
      MergedTable parent = MergedTable.named(declared.parent(), tables).orElse(null);
      if (parent != null) {
        List<String> to = declared.to().isEmpty() ? parent.rows.key() : declared.to();
        if (to.size() == declared.from().size() && parent.hasColumns(schema, to)) {
          keys.add(new ForeignKey(declared.child(), declared.from(), parent, to));
        }
      }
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
}
