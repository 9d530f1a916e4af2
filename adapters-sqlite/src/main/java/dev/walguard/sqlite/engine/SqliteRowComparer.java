package dev.walguard.sqlite.engine;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.RowComparer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Compares and reverts through one SQLite connection, with the two states attached as the sides of
 * a merge.
 */
public final class SqliteRowComparer implements RowComparer {
  private final Connections connections;

  public SqliteRowComparer(Connections connections) {
    this.connections = connections;
  }

  @Override
  public void extract(Path source, List<Excerpt> excerpts, Path target, Progress progress)
      throws IOException {
    String encoding =
        connections.reading(
            source,
            IntegrityChecker.Reading.MAIN_FILE_ONLY,
            progress,
            sql -> sql.text("PRAGMA encoding"));
    connections.writing(
        target,
        progress,
        sql -> {
          // The user version gives an empty file its first page, and so fixes its encoding.
          sql.run(
              "PRAGMA encoding = '%s'; PRAGMA synchronous = OFF; PRAGMA user_version = 1"
                  .formatted(encoding));
          // This comes before the source is attached, because it makes SQLite open every virtual
          // table.
          Map<Excerpt, RowIdentity> identities = new HashMap<>();
          for (Excerpt excerpt : excerpts) {
            sql.update(excerpt.table().sql().orElseThrow());
            identities.put(excerpt, RowIdentity.of(sql, "main", excerpt.table().name()));
          }
          SqliteMerger.attach(sql, source, "source");
          sql.run("PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON; BEGIN");
          for (Excerpt excerpt : excerpts) {
            if (!excerpt.rowids().equals(Optional.of(List.of()))) {
              copyRows(sql, excerpt, Objects.requireNonNull(identities.get(excerpt)));
            }
            copyCounter(sql, excerpt.table().name());
          }
          sql.run("COMMIT");
          return true;
        });
  }

  @Override
  public <T> T comparing(Path before, Path after, Progress progress, Work<Differences, T> work)
      throws IOException {
    return connections.reading(
        after,
        IntegrityChecker.Reading.MAIN_FILE_ONLY,
        progress,
        sql -> {
          attach(sql, before, after);
          return work.run(new AttachedReversal(sql));
        });
  }

  @Override
  public <T> T reverting(
      Path database, Path before, Path after, Progress progress, Work<Reversal, T> work)
      throws IOException {
    return connections.sharing(
        database,
        progress,
        sql -> {
          attach(sql, before, after);
          sql.run("PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE");
          return work.run(new AttachedReversal(sql));
        });
  }

  private static void attach(Sql sql, Path before, Path after) throws SQLException {
    SqliteMerger.attach(sql, before, MergedTable.RETIRED);
    SqliteMerger.attach(sql, after, MergedTable.ANCESTOR);
  }

  private static void copyRows(Sql sql, Excerpt excerpt, RowIdentity rows) throws SQLException {
    String table = excerpt.table().name();
    String rowid = rows.place().get(0);
    String columns =
        (rows.rowids() && rows.kind() != Merger.Key.ROWID ? rowid + ", " : "")
            + String.join(", ", rows.columns());
    // The pages of the table's indexes may be missing.
    String scan =
        rows.rowids()
            ? "NOT INDEXED"
            : "INDEXED BY "
                + Sql.name(
                    sql.text(
                        "SELECT name FROM pragma_index_list(?, 'source') WHERE origin = 'pk'",
                        table));
    String copy =
        "INSERT OR ABORT INTO main.%1$s(%2$s) SELECT %2$s FROM source.%1$s %3$s"
            .formatted(Sql.name(table), columns, scan);
    if (excerpt.rowids().isEmpty()) {
      sql.update(copy);
      return;
    }
    for (RowidRange range : excerpt.rowids().get()) {
      // A scan that included the last row would go on to the next leaf, which may be missing.
      sql.update(
          copy + " WHERE %1$s >= ? AND %1$s < ?".formatted(rowid), range.first(), range.last());
      sql.update(copy + " WHERE %s = ?".formatted(rowid), range.last());
    }
  }

  private static void copyCounter(Sql sql, String table) throws SQLException {
    String has = "SELECT count(*) FROM %s.sqlite_master WHERE name = 'sqlite_sequence'";
    if (sql.number(has.formatted("main")) + sql.number(has.formatted("source")) == 2) {
      sql.update("DELETE FROM main.sqlite_sequence WHERE name = ?", table);
      sql.update(
          "INSERT INTO main.sqlite_sequence SELECT * FROM source.sqlite_sequence WHERE name = ?",
          table);
    }
  }
}
