package dev.walguard.sqlite.engine;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * A foreign key as the schema declares it. Its columns are quoted.
 *
 * @param to the parent's columns; none if it refers to the parent's primary key
 */
record DeclaredForeignKey(String child, List<String> from, String parent, List<String> to) {
  static List<DeclaredForeignKey> in(Sql sql, String schema) throws SQLException {
    List<DeclaredForeignKey> keys = new ArrayList<>();
    String list = " FROM pragma_foreign_key_list(?, ?) WHERE id = ?";
    for (String child :
        sql.list(
            "SELECT name FROM " + schema + ".sqlite_master WHERE type = 'table' AND rootpage > 0",
            row -> row.getString(1))) {
      for (long id :
          sql.list(
              "SELECT DISTINCT id FROM pragma_foreign_key_list(?, ?)",
              row -> row.getLong(1),
              child,
              schema)) {
        keys.add(
            new DeclaredForeignKey(
                child,
                RowIdentity.names(
                    sql, "SELECT \"from\"" + list + " ORDER BY seq", child, schema, id),
                sql.text("SELECT \"table\"" + list, child, schema, id),
                RowIdentity.names(
                    sql,
                    "SELECT \"to\"" + list + " AND \"to\" IS NOT NULL ORDER BY seq",
                    child,
                    schema,
                    id)));
      }
    }
    return keys;
  }
}
