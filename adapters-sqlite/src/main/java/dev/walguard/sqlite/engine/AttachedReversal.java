package dev.walguard.sqlite.engine;

import dev.walguard.model.RevertReport;
import dev.walguard.model.RowChange;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.RowComparer;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.sqlite.SQLiteErrorCode;

/** Compares two attached states of a database, and takes their differences back in the main one. */
final class AttachedReversal implements RowComparer.Reversal {
  private static final int MAX_ATTEMPTS = 100;

  /** Changes that must not be applied. */
  private record Rejection(String table, List<Long> ids, String reason) {}

  private final Sql sql;
  private final Map<String, RevertedTable> tables = new LinkedHashMap<>();

  AttachedReversal(Sql sql) {
    this.sql = sql;
  }

  @Override
  public Optional<RowComparer.Listing> list(String name, Merger.Sides sides) throws IOException {
    return Sql.callTranslated(
        () -> {
          RowIdentity earlier = RowIdentity.of(sql, MergedTable.RETIRED, name);
          Optional<RowIdentity> shared = earlier.sharedWith(RowIdentity.of(sql, "main", name));
          if (shared.isPresent() && sides.withAncestor()) {
            shared = shared.get().sharedWith(RowIdentity.of(sql, MergedTable.ANCESTOR, name));
          }
          if (shared.isEmpty()) {
            return Optional.empty();
          }
          RowIdentity rows = shared.get();
          RevertedTable table =
              new RevertedTable(
                  sql,
                  new MergedTable(sql, name, "walguard_changes_" + tables.size(), sides, rows));
          tables.put(name, table);
          table.compareAddedColumns();
          return Optional.of(
              new RowComparer.Listing(
                  name,
                  rows.kind(),
                  table.groups("1"),
                  earlier.columns().stream()
                      .filter(column -> !rows.columns().contains(column))
                      .map(Sql::unquoted)
                      .toList()));
        });
  }

  @Override
  public void rows(String table, long limit, Consumer<RowChange> sink) throws IOException {
    Sql.runTranslated(() -> listed(table).rows(limit, sink));
  }

  @Override
  public List<SchemaRow> schema() throws IOException {
    return Sql.callTranslated(() -> SqliteSchemaReader.rows(sql, "main"));
  }

  @Override
  public int schemaCookie() throws IOException {
    return Sql.callTranslated(() -> (int) sql.number("PRAGMA main.schema_version"));
  }

  @Override
  public boolean create(SchemaRow object) throws IOException {
    try {
      sql.update(object.sql().orElseThrow());
      return true;
    } catch (SQLException e) {
      if (e.getErrorCode() == SQLiteErrorCode.SQLITE_CONSTRAINT.code
          || e.getErrorCode() == SQLiteErrorCode.SQLITE_ERROR.code) {
        return false;
      }
      throw Failures.of(e);
    }
  }

  @Override
  public void drop(SchemaRow object) throws IOException {
    if (!Set.of("table", "index", "view", "trigger").contains(object.type())) {
      throw new IOException("the schema has an object of an unknown type");
    }
    Sql.runTranslated(
        () -> sql.run("DROP " + object.type() + " IF EXISTS main." + Sql.name(object.name())));
  }

  @Override
  public boolean isEmpty(String table) throws IOException {
    return Sql.callTranslated(
        () -> sql.number("SELECT EXISTS (SELECT 1 FROM main." + Sql.name(table) + ")") == 0);
  }

  @Override
  public void reindex(String table) throws IOException {
    Sql.runTranslated(() -> sql.run("REINDEX main." + Sql.name(table)));
  }

  @Override
  public void skip(String table, RowComparer.Group group) throws IOException {
    reject(table, group, "");
  }

  @Override
  public void reject(String table, RowComparer.Group group, String reason) throws IOException {
    Sql.runTranslated(() -> listed(table).setVerdict(group, reason));
  }

  @Override
  public void apply(RowComparer.Reasons reasons) throws IOException {
    Sql.runTranslated(
        () -> {
          List<BrokenReferences> keys = new ArrayList<>();
          List<MergedTable> merged = tables.values().stream().map(table -> table.table).toList();
          for (DeclaredForeignKey key : DeclaredForeignKey.in(sql, "main")) {
            keys.add(new BrokenReferences(sql, key, merged));
          }
          HiddenTriggers hidden = new HiddenTriggers(sql);
          try (hidden) {
            for (int attempt = 1; !tryToApply(keys, reasons); attempt++) {
              if (attempt == MAX_ATTEMPTS) {
                throw new SQLException("its conflicts lead to ever more conflicts");
              }
            }
          }
          AttachedComparison.raiseCounters(sql);
        });
  }

  /**
   * Either applies all changes that have no verdict, or gives one to some of them and applies
   * nothing.
   */
  private boolean tryToApply(List<BrokenReferences> keys, RowComparer.Reasons reasons)
      throws SQLException {
    for (boolean more = true; more; ) {
      more = false;
      for (BrokenReferences key : keys) {
        more |=
            reject(
                List.of(
                    new Rejection(
                        key.childTable(), key.withRejectedParent(), reasons.lacksParent())));
      }
    }
    sql.run("SAVEPOINT changes");
    List<Rejection> rejections = new ArrayList<>();
    for (RevertedTable table : tables.values()) {
      rejections.add(new Rejection(table.table.name, table.apply(), reasons.breaksConstraint()));
    }
    for (BrokenReferences key : keys) {
      rejections.add(new Rejection(key.childTable(), key.withoutParent(), reasons.lacksParent()));
      rejections.add(
          new Rejection(
              key.parentTable(),
              key.stillReferredTo(Merger.Kind.DELETED),
              reasons.deletesParent()));
      rejections.add(
          new Rejection(
              key.parentTable(),
              key.stillReferredTo(Merger.Kind.UPDATED),
              reasons.changesParent()));
    }
    boolean applied = rejections.stream().allMatch(rejection -> rejection.ids.isEmpty());
    sql.run((applied ? "" : "ROLLBACK TO changes;") + "RELEASE changes");
    return !reject(rejections);
  }

  private boolean reject(List<Rejection> rejections) throws SQLException {
    boolean any = false;
    for (Rejection rejection : rejections) {
      if (!rejection.ids.isEmpty()) {
        listed(rejection.table).setVerdict(rejection.ids, rejection.reason);
        any = true;
      }
    }
    return any;
  }

  @Override
  public RevertReport.Table result(String name) throws IOException {
    return Sql.callTranslated(
        () -> {
          RowComparer.Listing applied =
              new RowComparer.Listing(
                  name, Merger.Key.NONE, listed(name).groups("verdict IS NULL"), List.of());
          return new RevertReport.Table(
              name,
              applied.count(Merger.Kind.INSERTED),
              applied.count(Merger.Kind.UPDATED),
              applied.count(Merger.Kind.DELETED),
              listed(name).groups("verdict <> ''").stream()
                  .mapToLong(RowComparer.Group::rows)
                  .sum(),
              Optional.empty());
        });
  }

  @Override
  public List<RevertReport.Conflict> conflicts(String table, int limit) throws IOException {
    return Sql.callTranslated(() -> listed(table).conflicts(limit));
  }

  @Override
  public String setAside(String table, String source) throws IOException {
    return Sql.callTranslated(() -> listed(table).setAside(source));
  }

  @Override
  public void rebuild(SchemaReader.VirtualTable fullText) throws IOException {
    Sql.runTranslated(() -> FullTextTables.rebuild(sql, fullText));
  }

  @Override
  public void commit() throws IOException {
    Sql.runTranslated(() -> sql.run("COMMIT"));
  }

  private RevertedTable listed(String table) {
    return Objects.requireNonNull(tables.get(table));
  }
}
