package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.SharedRows;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.sqlite.SQLiteErrorCode;

/**
 * Tracks the ancestor's rows for all tables of an {@link AttachedComparison}, and numbers them in
 * one sequence.
 */
final class AttachedSharedRows implements SharedRows {
  private final Sql sql;
  private final Collection<MergedTable> tables;
  private final LongSupplier nextChangeId;
  private final Map<String, TrackedTable> tracked = new LinkedHashMap<>();

  /** The tables with rows in the latest list, whose ids are above {@link #listedEarlier}. */
  private final List<TrackedTable> inspected = new ArrayList<>();

  /** Once the schema has changed, a table may be on any pages, so every table must be inspected. */
  private boolean schemaChanged;

  private long listedEarlier;
  private long listed;

  AttachedSharedRows(Sql sql, Collection<MergedTable> tables, LongSupplier nextChangeId) {
    this.sql = sql;
    this.tables = tables;
    this.nextChangeId = nextChangeId;
  }

  @Override
  public List<Row> listMore() throws IOException {
    return Sql.callTranslated(
        () -> {
          for (MergedTable table : tables) {
            if (!tracked.containsKey(table.name) && table.hasSharedKeys()) {
              TrackedTable rows = new TrackedTable(sql, table);
              rows.addChangedRows();
              tracked.put(table.name, rows);
            }
          }
          followForeignKeys();
          listedEarlier = listed;
          inspected.clear();
          List<Row> all = new ArrayList<>();
          for (TrackedTable table : tracked.values()) {
            List<Row> rows = table.listNew(listed);
            listed += rows.size();
            if (all.addAll(rows)) {
              inspected.add(table);
            }
          }
          return all;
        });
  }

  @Override
  public boolean inspect(Side side, Path state, BitSet writtenPages) throws IOException {
    return Sql.callTranslated(
        () -> {
          List<TrackedTable> written = new ArrayList<>();
          for (TrackedTable table : inspected) {
            if (table.mayBeWrittenBy(writtenPages)) {
              written.add(table);
            }
          }
          if (written.isEmpty() && !schemaChanged && !writtenPages.get(1)) {
            return true;
          }
          // SQLite cannot detach a file that the open transaction has read.
          sql.run("COMMIT");
          boolean readable = inspectAttached(side, state, written);
          sql.run("BEGIN");
          return readable;
        });
  }

  @Override
  public Map<Long, Trace> traces(Side side) throws IOException {
    Map<Long, Trace> traces = new HashMap<>();
    for (TrackedTable table : inspected) {
      Sql.callTranslated(() -> table.traces(side, listedEarlier))
          .forEach(entry -> traces.put(entry.getKey(), entry.getValue()));
    }
    return traces;
  }

  @Override
  public Optional<Merger.Change> changeOf(Row row) throws IOException {
    TrackedTable table = tableOf(row);
    return Sql.callTranslated(() -> table.table().changeOf(table.withAncestorRow(), row.id()));
  }

  @Override
  public Merger.Change addChange(Row row) throws IOException {
    TrackedTable table = tableOf(row);
    Sql.runTranslated(
        () -> table.table().addUpdate(nextChangeId.getAsLong(), table.withAncestorRow(), row.id()));
    return changeOf(row).orElseThrow();
  }

  @Override
  public void markReused(Side side, Row row) throws IOException {
    Sql.runTranslated(() -> tableOf(row).markReused(side, row.id()));
  }

  Optional<TrackedTable> tracking(MergedTable table) {
    return Optional.ofNullable(tracked.get(table.name));
  }

  private void followForeignKeys() throws SQLException {
    Map<Side, List<ForeignKey>> keys = new LinkedHashMap<>();
    for (Side side : Side.values()) {
      List<ForeignKey> ofSide = new ArrayList<>();
      keys.put(side, ofSide);
      for (ForeignKey key : ForeignKey.in(sql, TrackedTable.schema(side), tables)) {
        TrackedTable parent = tracked.get(key.parent().name);
        if (parent != null && key.parent().hasColumns(MergedTable.ANCESTOR, key.to())) {
          parent.addReferredRows(side, key, writtenRows(side, key.child()));
          ofSide.add(key);
        }
      }
    }
    for (Map.Entry<Side, List<ForeignKey>> side : keys.entrySet()) {
      for (ForeignKey key : side.getValue()) {
        TrackedTable child =
            MergedTable.named(key.child(), tables).flatMap(this::tracking).orElse(null);
        if (child != null && child.table().hasColumns(MergedTable.ANCESTOR, key.from())) {
          tracking(key.parent()).orElseThrow().noteKeptChildren(side.getKey(), key, child);
        }
      }
    }
  }

  /**
   * Returns a FROM clause, with the alias {@code r}, for the rows that a side inserted or updated.
   * For a table that is not being merged, that is every row.
   */
  private String writtenRows(Side side, String name) throws SQLException {
    String all = TrackedTable.schema(side) + "." + Sql.name(name) + " r";
    MergedTable table = MergedTable.named(name, tables).orElse(null);
    if (table == null) {
      return all;
    }
    return side == Side.RETIRED
        ? "%s c CROSS JOIN %s ON %s".formatted(table.changes, all, table.isRowOf("c", "t", "r"))
        : "(SELECT * FROM %s WHERE NOT %s) r".formatted(all, table.isAsInAncestor("r"));
  }

  private boolean inspectAttached(Side side, Path state, List<TrackedTable> written)
      throws SQLException {
    boolean attached = false;
    try {
      SqliteMerger.attach(sql, state, "state");
      attached = true;
      schemaChanged |=
          sql.number("PRAGMA state.schema_version") != sql.number("PRAGMA ancestor.schema_version");
      for (TrackedTable table : schemaChanged ? inspected : written) {
        table.inspect(side, listedEarlier);
      }
      return true;
    } catch (SQLException e) {
      if (Failures.isDamage(e) || e.getErrorCode() == SQLiteErrorCode.SQLITE_ERROR.code) {
        return false;
      }
      throw e;
    } finally {
      if (attached) {
        sql.run("DETACH state");
      }
    }
  }

  private TrackedTable tableOf(Row row) {
    return Objects.requireNonNull(tracked.get(row.table()));
  }
}
