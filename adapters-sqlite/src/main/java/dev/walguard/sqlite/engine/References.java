package dev.walguard.sqlite.engine;

import dev.walguard.ports.Merger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Follows foreign keys from changed rows to the changes that they depend on. */
final class References {
  /** Its columns are quoted. */
  private record ForeignKey(String child, List<String> from, MergedTable parent, List<String> to) {
    /** The plus leaves the comparison to the parent's affinity, and so to its index. */
    String refers(String childRow, String parentRow) {
      return "("
          + Sql.each(parentRow + ".%s", to)
          + ") = ("
          + Sql.each("+" + childRow + ".%s", from)
          + ")";
    }
  }

  private final Sql sql;
  private final Collection<MergedTable> tables;

  References(Sql sql, Collection<MergedTable> tables) {
    this.sql = sql;
    this.tables = tables;
  }

  List<Merger.Dependency> dependencies() throws SQLException {
    List<Merger.Dependency> all = new ArrayList<>();
    for (MergedTable child : tables) {
      for (ForeignKey key : keys(MergedTable.RETIRED, child.name)) {
        all.addAll(ask(onParents(child, key)));
      }
    }
    for (String child :
        sql.list(
            "SELECT name FROM main.sqlite_master WHERE type = 'table' AND rootpage > 0",
            row -> row.getString(1))) {
      for (ForeignKey key : keys("main", child)) {
        if (key.parent.withAncestor && key.parent.withCurrent) {
          all.addAll(ask(onChildren(key)));
        }
      }
    }
    return all;
  }

  /** A reference that dangled on the retired side already is none of the merge's doing. */
  private String onParents(MergedTable child, ForeignKey key) throws SQLException {
    MergedTable parent = key.parent;
    String name = Sql.name(parent.name);
    String met =
        hasColumns("main", parent.name, key.to)
            ? "EXISTS (SELECT 1 FROM main." + name + " m WHERE " + key.refers("t", "m") + ")"
            : "0";
    return """
        SELECT c.id, coalesce(pc.id, 0), %1$s FROM %2$s c CROSS JOIN retired.%3$s t ON %4$s
        LEFT JOIN retired.%5$s p ON %6$s LEFT JOIN %7$s pc ON %8$s
        WHERE (%9$s) = (%9$s) AND (pc.id IS NOT NULL OR (NOT %1$s AND %10$s))"""
        .formatted(
            met,
            child.changes,
            Sql.name(child.name),
            child.standsFor("c", "t", "t"),
            name,
            key.refers("t", "p"),
            parent.changes,
            parent.isChangeOf("pc", "t", "p"),
            Sql.each("t.%s", key.from),
            parent.withAncestor ? parent.rows.exists("p") : "1");
  }

  /** For the rows that a change deletes, or robs of the value that they are referred to by. */
  private String onChildren(ForeignKey key) {
    MergedTable parent = key.parent;
    String name = Sql.name(key.child);
    MergedTable child = table(key.child).filter(table -> table.withCurrent).orElse(null);
    String query =
        """
    SELECT DISTINCT c.id, %s, 0 FROM main.%s m CROSS JOIN main.%s p ON %s CROSS JOIN %s c ON %s %s
    WHERE c.kind <> 'INSERTED' AND NOT EXISTS (SELECT 1 FROM retired.%3$s t WHERE %s AND (%s) IS (%s))"""
            .formatted(
                child == null ? "0" : "coalesce(cc.id, 0)",
                name,
                Sql.name(parent.name),
                key.refers("m", "p"),
                parent.changes,
                parent.isChangeOf("c", "m", "p"),
                child == null
                    ? ""
                    : "LEFT JOIN "
                        + child.changes
                        + " cc ON "
                        + child.isChangeOf("cc", "m", "m")
                        + " AND cc.kind <> 'INSERTED'",
                parent.standsFor("c", "t", "t"),
                Sql.each("t.%s", key.to),
                Sql.each("p.%s", key.to));
    return child == null
        ? query
        : query
            + " AND NOT EXISTS (SELECT 1 FROM retired.%s t WHERE %s AND (%s) IS (%s))"
                .formatted(
                    name,
                    child.rows.sameKey("t", "m"),
                    Sql.each("t.%s", key.from),
                    Sql.each("m.%s", key.from));
  }

  /** Those that SQLite could enforce, and whose parent is being merged. */
  private List<ForeignKey> keys(String schema, String child) throws SQLException {
    List<ForeignKey> keys = new ArrayList<>();
    String list = " FROM pragma_foreign_key_list(?, ?) WHERE id = ?";
    for (long id :
        sql.list(
            "SELECT DISTINCT id FROM pragma_foreign_key_list(?, ?)",
            row -> row.getLong(1),
            child,
            schema)) {
      MergedTable parent =
          table(sql.text("SELECT \"table\"" + list, child, schema, id)).orElse(null);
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
      if (to.size() == from.size() && hasColumns(schema, parent.name, to)) {
        keys.add(new ForeignKey(child, from, parent, to));
      }
    }
    return keys;
  }

  private boolean hasColumns(String schema, String table, List<String> wanted) throws SQLException {
    List<String> columns =
        RowIdentity.names(sql, "SELECT name FROM pragma_table_xinfo(?, ?)", table, schema);
    return wanted.stream().allMatch(column -> columns.stream().anyMatch(column::equalsIgnoreCase));
  }

  private Optional<MergedTable> table(String name) {
    return tables.stream().filter(table -> table.name.equalsIgnoreCase(name)).findFirst();
  }

  private List<Merger.Dependency> ask(String query) throws SQLException {
    return sql.list(
        query, row -> new Merger.Dependency(row.getLong(1), row.getLong(2), row.getBoolean(3)));
  }
}
