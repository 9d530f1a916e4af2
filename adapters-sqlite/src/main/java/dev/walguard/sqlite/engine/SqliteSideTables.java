package dev.walguard.sqlite.engine;

import dev.walguard.model.Progress;
import dev.walguard.model.SetAsideRow;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SideTables;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;

/**
 * Reads and resolves set-aside rows in SQL. There, {@code s} is the set-aside row and {@code m} the
 * current one.
 */
public final class SqliteSideTables implements SideTables {
  private static final List<String> OWN_COLUMNS =
      List.of("walguard_page", "walguard_reason", "walguard_generation", "walguard_rowid");

  private final Connections connections;

  public SqliteSideTables(Connections connections) {
    this.connections = connections;
  }

  @Override
  public void rows(
      Path copy, SideTable side, Predicate<String> isDeletion, Consumer<SetAsideRow> sink)
      throws IOException {
    connections.reading(
        copy,
        IntegrityChecker.Reading.MAIN_FILE_ONLY,
        Progress.NONE,
        sql -> {
          Layout layout = new Layout(sql, side);
          List<String> names = layout.columns.stream().map(Sql::unquoted).toList();
          sql.collect(
              "SELECT s._rowid_, s.walguard_reason, %s FROM %s s ORDER BY 1"
                  .formatted(layout.values, layout.sideName),
              row ->
                  new SetAsideRow(
                      side.table().orElse(side.name()),
                      side.name(),
                      row.getLong(1),
                      row.getString(2),
                      isDeletion.test(row.getString(2)),
                      names,
                      Sql.values(row, 3, names.size()),
                      layout.current(row.getLong(1))),
              sink);
          return true;
        });
  }

  @Override
  public Result resolve(
      Path database, List<Resolution> resolutions, Predicate<String> isDeletion, Progress progress)
      throws IOException {
    return connections.sharing(
        database,
        progress,
        sql -> {
          sql.run("PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE");
          List<Resolution> applied = resolutions.stream().filter(Resolution::apply).toList();
          if (!applied.isEmpty()) {
            apply(sql, applied, isDeletion);
          }
          long resolved = 0;
          long remaining = 0;
          for (Resolution resolution : resolutions) {
            String side = "main." + Sql.name(resolution.side().name());
            resolved += sql.update("DELETE FROM " + side + " WHERE " + chosen(resolution));
            long left = sql.number("SELECT count(*) FROM " + side);
            sql.run(left == 0 ? "DROP TABLE " + side : "");
            remaining += left;
          }
          sql.run("COMMIT");
          return new Result(resolved, remaining);
        });
  }

  private static void apply(Sql sql, List<Resolution> resolutions, Predicate<String> isDeletion)
      throws SQLException, IOException {
    Set<String> dangling = findDangling(sql);
    HiddenTriggers hidden = new HiddenTriggers(sql);
    try (hidden) {
      for (Resolution resolution : resolutions) {
        Layout layout = new Layout(sql, resolution.side());
        for (Map.Entry<Long, String> row :
            sql.list(
                "SELECT _rowid_, walguard_reason FROM %s WHERE %s"
                    .formatted(layout.sideName, chosen(resolution)),
                found -> Map.entry(found.getLong(1), found.getString(2)))) {
          layout.apply(row.getKey(), isDeletion.test(row.getValue()));
        }
      }
    } catch (SQLException e) {
      if (e.getErrorCode() == SQLiteErrorCode.SQLITE_CONSTRAINT.code) {
        throw new Rejected("it would break a constraint (" + Failures.text(e) + ")");
      }
      throw e;
    }
    if (!dangling.containsAll(findDangling(sql))) {
      throw new Rejected("a row would then refer to one that is missing");
    }
    for (SchemaReader.VirtualTable index :
        SqliteSchemaReader.virtualTablesIn(SqliteSchemaReader.rows(sql, "main"))) {
      String content = index.content().orElse("");
      if (index.fullText()
          && (resolutions.stream()
                  .anyMatch(
                      resolution ->
                          resolution.side().table().filter(content::equalsIgnoreCase).isPresent())
              || sql.number(
                      "SELECT count(*) FROM sqlite_master WHERE type = 'view' AND name = ? COLLATE NOCASE",
                      content)
                  > 0)) {
        FullTextTables.rebuild(sql, index);
      }
    }
  }

  /** A foreign key that SQLite cannot enforce makes the check fail, and then counts as intact. */
  private static Set<String> findDangling(Sql sql) throws SQLException {
    Set<String> found = new HashSet<>();
    for (String child :
        DeclaredForeignKey.in(sql, "main").stream()
            .map(DeclaredForeignKey::child)
            .distinct()
            .toList()) {
      try {
        // A table without rowids has its rows numbered instead.
        sql.collect(
            "SELECT fkid || ' ' || coalesce(c.rowid, row_number() OVER (PARTITION BY fkid)) FROM pragma_foreign_key_check(?) c",
            row -> row.getString(1) + " " + child,
            found::add,
            child);
      } catch (SQLException e) {
        if (e.getErrorCode() != SQLiteErrorCode.SQLITE_ERROR.code) {
          throw e;
        }
      }
    }
    return found;
  }

  private static String chosen(Resolution resolution) {
    return resolution.row().isPresent() ? "_rowid_ = " + resolution.row().getAsLong() : "1";
  }

  /** How a side table's columns match those of its table. */
  private static final class Layout {
    final String sideName;
    final List<String> columns;
    final String values;
    private final Sql sql;
    private final String target;

    /** Empty if the table is gone, or lacks a column that the side table has. */
    private final Optional<RowIdentity> rows;

    Layout(Sql sql, SideTable side) throws SQLException {
      this.sql = sql;
      this.sideName = "main." + Sql.name(side.name());
      this.target = "main." + Sql.name(side.table().orElse(""));
      List<String> generated =
          RowIdentity.names(
              sql,
              "SELECT name FROM pragma_table_xinfo(?, 'main') WHERE hidden > 1",
              side.table().orElse(""));
      List<String> stored =
          RowIdentity.names(sql, "SELECT name FROM pragma_table_info(?, 'main')", side.name())
              .stream()
              .filter(
                  column ->
                      !OWN_COLUMNS.contains(Sql.unquoted(column)) && !generated.contains(column))
              .toList();
      this.columns = stored;
      this.values = Sql.each("s.%s", stored);
      this.rows =
          side.table().isEmpty()
              ? Optional.empty()
              : Optional.of(RowIdentity.of(sql, "main", side.table().get()))
                  .filter(
                      found ->
                          found.columns().containsAll(stored)
                              && (found.kind() == Merger.Key.NONE
                                  || stored.containsAll(found.key())));
    }

    List<@Nullable Object> current(long number) throws SQLException {
      return rows.isEmpty()
          ? List.of()
          : sql
              .list(
                  "SELECT %s FROM %s s CROSS JOIN %s m ON %s WHERE s._rowid_ = ?"
                      .formatted(Sql.each("m.%s", columns), sideName, target, sameKey(rows.get())),
                  row -> Sql.values(row, 1, columns.size()),
                  number)
              .stream()
              .findFirst()
              .orElse(List.of());
    }

    /** A row without a key is added, because the row that has its rowid now may be any other. */
    void apply(long number, boolean deletion) throws SQLException, Rejected {
      RowIdentity identity =
          rows.orElseThrow(() -> new Rejected("its table is gone, or has other columns now"));
      String source = " FROM " + sideName + " s WHERE s._rowid_ = " + number;
      String names = String.join(", ", columns);
      if (deletion) {
        if (identity.kind() == Merger.Key.NONE
            && sql.number(
                    "SELECT count(*) FROM %s s CROSS JOIN %s m ON %s WHERE s._rowid_ = ? AND (%s) IS NOT (%s)"
                        .formatted(
                            sideName, target, sameKey(identity), Sql.each("m.%s", columns), values),
                    number)
                > 0) {
          throw new Rejected(
              "the table has no key, and the row that would be deleted may be another one");
        }
        String place = identity.placeOf("m");
        sql.update(
            "DELETE FROM %1$s AS m WHERE (%2$s) IN (SELECT %2$s FROM %3$s s CROSS JOIN %1$s m ON %4$s WHERE s._rowid_ = ?)"
                .formatted(target, place, sideName, sameKey(identity)),
            number);
      } else if (identity.kind() == Merger.Key.NONE
          || sql.update(
                  "UPDATE OR ABORT %s AS m SET (%s) = (%s)%s AND %s"
                      .formatted(target, names, values, source, sameKey(identity)))
              == 0) {
        sql.update(
            "INSERT OR ABORT INTO %s(%s) SELECT %s%s".formatted(target, names, values, source));
      }
    }

    private static String sameKey(RowIdentity identity) {
      return switch (identity.kind()) {
        case NONE -> identity.placeOf("m") + " = s.walguard_rowid";
        case ROWID -> identity.sameKey("m", "s");
        case DECLARED ->
            IntStream.range(0, identity.key().size())
                    .mapToObj(
                        i ->
                            "m.%1$s IS s.%1$s COLLATE %2$s"
                                .formatted(identity.key().get(i), identity.collations().get(i)))
                    .collect(Collectors.joining(" AND "))
                // Only the rowid tells rows apart whose key has a NULL.
                + (identity.rowids()
                    ? " AND ((%1$s) = (%1$s) OR %2$s = s.walguard_rowid)"
                        .formatted(Sql.each("s.%s", identity.key()), identity.placeOf("m"))
                    : "");
      };
    }
  }
}
