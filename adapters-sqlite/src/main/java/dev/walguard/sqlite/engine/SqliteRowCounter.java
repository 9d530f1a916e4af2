package dev.walguard.sqlite.engine;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RowCounter;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.sqlite.SQLiteErrorCode;

/** Counts rows on a read-only connection of walguard's own. */
public final class SqliteRowCounter implements RowCounter {
  private final Connections connections;

  public SqliteRowCounter(Connections connections) {
    this.connections = connections;
  }

  @Override
  public Outline outline(Path database, IntegrityChecker.Reading reading) throws IOException {
    return connections.reading(
        database,
        reading,
        Progress.NONE,
        sql -> {
          sql.run("BEGIN");
          return new Outline(
              (int) sql.number("PRAGMA schema_version"),
              sql.number("PRAGMA page_count") * sql.number("PRAGMA page_size"),
              sql.number("PRAGMA auto_vacuum") != 0,
              SqliteSchemaReader.rows(sql, "main"));
        });
  }

  @Override
  public Map<String, Long> count(
      Path database, IntegrityChecker.Reading reading, List<String> tables, Progress progress)
      throws IOException {
    return connections.reading(
        database,
        reading,
        progress,
        sql -> {
          Map<String, Long> rows = new LinkedHashMap<>();
          sql.run("BEGIN");
          for (String table : tables) {
            progress.step("counting rows", rows.size(), tables.size());
            try {
              // SQLite would count the entries of an index instead, and an index can be wrong.
              rows.put(
                  table, sql.number("SELECT count(*) FROM " + Sql.name(table) + " NOT INDEXED"));
            } catch (SQLException e) {
              if (e.getErrorCode() != SQLiteErrorCode.SQLITE_ERROR.code) {
                throw e;
              }
            }
          }
          return rows;
        });
  }
}
