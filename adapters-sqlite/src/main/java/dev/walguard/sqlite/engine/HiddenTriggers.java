package dev.walguard.sqlite.engine;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps triggers from firing inside one transaction. sqlite-jdbc cannot turn them off, and dropping
 * them would reorder the schema and make every connection read it again. So their rows are taken
 * out of the schema table, and put back as they were before the commit.
 */
final class HiddenTriggers implements AutoCloseable {
  private final Sql sql;
  private final List<List<@Nullable Object>> rows;

  HiddenTriggers(Sql sql) throws SQLException {
    this.sql = sql;
    this.rows =
        sql.list(
            "SELECT rowid, * FROM main.sqlite_master WHERE type = 'trigger'",
            row -> Sql.values(row, 1, 6));
    if (!rows.isEmpty()) {
      sql.run(
          "PRAGMA writable_schema = ON; DELETE FROM main.sqlite_master WHERE type = 'trigger'; PRAGMA writable_schema = RESET");
    }
  }

  /**
   * No schema object may have been created meanwhile, because it could have taken a trigger's
   * rowid.
   */
  @Override
  public void close() throws SQLException {
    sql.run("PRAGMA writable_schema = ON");
    for (List<@Nullable Object> row : rows) {
      sql.update(
          "INSERT INTO main.sqlite_master(rowid, type, name, tbl_name, rootpage, sql) VALUES (?, ?, ?, ?, ?, ?)",
          row.stream().map(Optional::ofNullable).toArray());
    }
    sql.run("PRAGMA writable_schema = RESET");
  }
}
