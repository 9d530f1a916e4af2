package dev.walguard.sqlite.engine;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.Merger;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * Merges through one SQLite connection on the current file, with the retired file and the ancestor
 * attached to it.
 */
public final class SqliteMerger implements Merger {
  private record Trigger(String name, String sql) {}

  private final Connections connections;

  public SqliteMerger(Connections connections) {
    this.connections = connections;
  }

  @Override
  public <T> T merging(
      Path current, Path retired, Optional<Path> ancestor, Progress progress, Work<T> work)
      throws IOException {
    return connections.writing(
        current,
        progress,
        sql -> {
          attach(sql, retired, MergedTable.RETIRED);
          if (ancestor.isPresent()) {
            attach(sql, ancestor.get(), MergedTable.ANCESTOR);
            // The same rows of the ancestor are looked up again after every commit.
            sql.run("PRAGMA ancestor.cache_size = -65536");
          }
          sql.run("PRAGMA foreign_keys = OFF; BEGIN");
          // Triggers are dropped for the merge, because their effects on the retired side are
          // already among its rows.
          List<Trigger> triggers =
              sql.list(
                  "SELECT name, sql FROM main.sqlite_master WHERE type = 'trigger' ORDER BY rowid",
                  row -> new Trigger(row.getString(1), row.getString(2)));
          for (Trigger trigger : triggers) {
            sql.run("DROP TRIGGER main." + Sql.name(trigger.name));
          }
          T result = work.run(new AttachedComparison(sql));
          for (Trigger trigger : triggers) {
            sql.update(trigger.sql);
          }
          sql.run("COMMIT");
          return result;
        });
  }

  static void attach(Sql sql, Path file, String schema) throws SQLException {
    sql.update("ATTACH ? AS " + schema, SqliteName.uri(file) + "?mode=ro&immutable=1");
  }
}
