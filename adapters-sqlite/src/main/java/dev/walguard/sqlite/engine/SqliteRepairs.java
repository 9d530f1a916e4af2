package dev.walguard.sqlite.engine;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SqlRepairs;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Repairs walguard's private copies by running SQL on them through sqlite-jdbc. */
public final class SqliteRepairs implements SqlRepairs {
  private final Connections connections;

  public SqliteRepairs(Connections connections) {
    this.connections = connections;
  }

  @Override
  public void dropSchemaRows(Path copy, List<Long> rowids) throws IOException {
    String list = rowids.stream().map(String::valueOf).collect(Collectors.joining(", "));
    modifyCopy(
        copy,
        Progress.NONE,
        sql ->
            sql.run(
                "PRAGMA writable_schema = ON; DELETE FROM sqlite_master WHERE rowid IN ("
                    + list
                    + ")"));
  }

  @Override
  public void reindex(Path copy, String index, Progress progress) throws IOException {
    // Without the schema prefix, SQLite could take the index's name for a collation's.
    modifyCopy(
        copy, progress, sql -> sql.run("PRAGMA threads = 2; REINDEX main." + Sql.name(index)));
  }

  @Override
  public void rebuildFullText(Path copy, SchemaReader.VirtualTable table, Progress progress)
      throws IOException {
    String create =
        connections.writing(
            copy,
            progress,
            sql -> sql.text("SELECT sql FROM sqlite_master WHERE name = ?", table.name()));
    List<String> columns =
        connections.writing(
            copy,
            progress,
            sql ->
                sql.list(
                    "SELECT name FROM pragma_table_xinfo(?)",
                    row -> row.getString(1),
                    table.content().orElse("")));
    List<String> script =
        connections.inMemory(
            memory -> FullTextTables.freshIndexTables(memory, table, create, columns));
    modifyCopy(copy, progress, sql -> sql.run("BEGIN;" + String.join(";\n", script) + "; COMMIT"));
    modifyCopy(copy, progress, sql -> FullTextTables.rebuild(sql, table));
  }

  @Override
  public Entries rebuildRtree(Path copy, String table, Progress progress) throws IOException {
    return connections.writing(copy, progress, sql -> new Rtrees(sql, table).rebuild());
  }

  @Override
  public Set<Long> ruleBreakers(
      Path copy, Path empty, RecordLayout table, Set<Long> doubted, Progress progress)
      throws IOException {
    return connections.writing(
        empty, progress, sql -> ConstraintViolations.find(sql, copy, table, doubted));
  }

  @Override
  public void tryWriting(Path copy) throws IOException {
    String table = "walguard_probe_" + UUID.randomUUID().toString().replace("-", "");
    modifyCopy(
        copy,
        Progress.NONE,
        sql ->
            sql.run(
                "BEGIN IMMEDIATE; CREATE TABLE %s(a); INSERT INTO %s VALUES (zeroblob(100000)); ROLLBACK"
                    .formatted(table, table)));
  }

  @Override
  public List<Dangling> danglingKeys(Path copy, Set<String> parents, Progress progress)
      throws IOException {
    return connections.reading(
        copy,
        IntegrityChecker.Reading.COPY,
        progress,
        sql -> {
          List<Dangling> dangling = new ArrayList<>();
          for (String parent : parents) {
            String children =
                "SELECT DISTINCT m.name FROM sqlite_master m, pragma_foreign_key_list(m.name) k WHERE m.type = 'table' AND m.rootpage > 0 AND k.\"table\" = ? COLLATE NOCASE";
            for (String child : sql.list(children, row -> row.getString(1), parent)) {
              long rows =
                  sql.number(
                      "SELECT count(*) FROM pragma_foreign_key_check(?) WHERE parent = ? COLLATE NOCASE",
                      child,
                      parent);
              if (rows > 0) {
                dangling.add(new Dangling(child, parent, rows));
              }
            }
          }
          return dangling;
        });
  }

  private interface Change {
    void apply(Sql sql) throws SQLException;
  }

  /**
   * Turns full syncs on again before the change, because an embedder's extensions or an earlier
   * step may have turned them off.
   */
  private void modifyCopy(Path copy, Progress progress, Change change) throws IOException {
    connections.writing(
        copy,
        progress,
        sql -> {
          Connections.enableFullSync(sql);
          change.apply(sql);
          return true;
        });
  }
}
