package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.SharedRows;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.sqlite.SQLiteErrorCode;

/**
 * Compares the files of a merge, which are attached to one connection. It numbers the changes of
 * all tables in one sequence.
 */
final class AttachedComparison implements Merger.Comparison {

  /**
   * A change may fail until another change frees a unique value, so failed changes are retried in
   * rounds. Each round reverses the order.
   */
  private static final int MAX_ROUNDS = 32;

  private final Sql sql;
  private final Map<String, MergedTable> tables = new LinkedHashMap<>();
  private final AttachedSharedRows sharedRows;
  private long lastChangeId;

  AttachedComparison(Sql sql) {
    this.sql = sql;
    this.sharedRows = new AttachedSharedRows(sql, tables.values(), () -> ++lastChangeId);
  }

  @Override
  public Merger.Changes changes(String name, Merger.Sides sides) throws IOException {
    return Sql.callTranslated(
        () -> {
          MergedTable table =
              new MergedTable(sql, name, "walguard_changes_" + tables.size(), sides);
          tables.put(name, table);
          Merger.Changes changes = table.list(lastChangeId);
          lastChangeId += changes.rows().size();
          return changes;
        });
  }

  @Override
  public Optional<SharedRows> sharedRows() {
    return Optional.of(sharedRows);
  }

  @Override
  public List<Merger.Dependency> dependencies() throws IOException {
    return Sql.callTranslated(
        () -> new ForeignKeyDependencies(sql, tables.values(), sharedRows).dependencies());
  }

  @Override
  public Set<Long> apply(List<Merger.Change> changes) throws IOException {
    return Sql.callTranslated(
        () -> {
          sql.run("SAVEPOINT changes");
          List<Merger.Change> left =
              changes.stream().sorted(Comparator.comparing(Merger.Change::kind)).toList();
          for (int round = 0, before = -1; round < MAX_ROUNDS && left.size() != before; round++) {
            before = left.size();
            left = applyAndCollectRejected(left);
            Collections.reverse(left);
          }
          sql.run((left.isEmpty() ? "" : "ROLLBACK TO changes;") + "RELEASE changes");
          return left.stream().map(Merger.Change::id).collect(Collectors.toSet());
        });
  }

  @Override
  public String setAside(List<Merger.Change> changes, String generation, String reason)
      throws IOException {
    return Sql.callTranslated(() -> tableOf(changes.get(0)).setAside(changes, generation, reason));
  }

  @Override
  public String key(Merger.Change change) throws IOException {
    return Sql.callTranslated(() -> tableOf(change).key(change));
  }

  @Override
  public void raiseCounters() throws IOException {
    Sql.runTranslated(() -> raiseCounters(sql));
  }

  static void raiseCounters(Sql sql) throws SQLException {
    String has = "SELECT count(*) FROM %s.sqlite_master WHERE name = 'sqlite_sequence'";
    if (sql.number(has.formatted("main")) + sql.number(has.formatted(MergedTable.RETIRED)) == 2) {
      sql.run(
          """
            INSERT INTO main.sqlite_sequence SELECT name, 0 FROM retired.sqlite_sequence
              WHERE name IN (SELECT name FROM main.sqlite_master EXCEPT SELECT name FROM main.sqlite_sequence);
            UPDATE main.sqlite_sequence AS m SET seq = t.seq FROM retired.sqlite_sequence t
              WHERE t.name = m.name AND t.seq > m.seq""");
    }
  }

  private List<Merger.Change> applyAndCollectRejected(List<Merger.Change> changes)
      throws SQLException {
    List<Merger.Change> refused = new ArrayList<>();
    for (Merger.Change change : changes) {
      try {
        tableOf(change).apply(change);
      } catch (SQLException e) {
        if (e.getErrorCode() != SQLiteErrorCode.SQLITE_CONSTRAINT.code) {
          throw e;
        }
        refused.add(change);
      }
    }
    return refused;
  }

  private MergedTable tableOf(Merger.Change change) {
    return Objects.requireNonNull(tables.get(change.table()));
  }

  @Override
  public boolean mendSessions(Map<String, Merger.Choice> choices) throws IOException {
    return Sql.callTranslated(() -> StoreMerge.mendSessions(sql, choices));
  }
}
