package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Reads the documents of a full-text table, and the tokens that its index has for them. */
final class FullTextDocuments {
  private final Sql sql;
  private final SchemaReader.VirtualTable table;
  private final String name;

  FullTextDocuments(Sql sql, SchemaReader.VirtualTable table) {
    this.sql = sql;
    this.table = table;
    this.name = Sql.name(table.name());
  }

  Set<Long> matching(Predicate<SqlValue> test) throws SQLException, IOException {
    List<String> columns = indexedColumns();
    Set<Long> rowids = new HashSet<>();
    if (columns.isEmpty()) {
      return rowids;
    }
    sql.stream(
        "SELECT rowid, %s FROM %s"
            .formatted(
                Sql.each(
                    "typeof(%1$s), CASE typeof(%1$s) WHEN 'text' THEN CAST(%1$s AS BLOB) ELSE %1$s END",
                    columns),
                name),
        row -> {
          for (int i = 0; i < columns.size(); i++) {
            if (test.test(value(row, 2 + 2 * i))) {
              rowids.add(row.getLong(1));
            }
          }
          return true;
        });
    return rowids;
  }

  Optional<Set<Long>> differingFrom(Path rebuilt) throws SQLException {
    sql.update("ATTACH ? AS rebuilt", SqliteName.uri(rebuilt) + "?mode=ro&immutable=1");
    String sizes = table.name() + "_docsize";
    if (table.indexTables().contains(sizes)
        && !differing("rowid", "main." + Sql.name(sizes), "rebuilt." + Sql.name(sizes)).isEmpty()) {
      return Optional.empty();
    }
    return table.module().equals("fts5") ? differingInFts5() : Optional.of(differingInFts4());
  }

  private Optional<Set<Long>> differingInFts5() throws SQLException {
    sql.run(
        """
        CREATE VIRTUAL TABLE temp.stored USING fts5vocab(main, %1$s, instance);
        CREATE VIRTUAL TABLE temp.fresh USING fts5vocab(rebuilt, %1$s, instance);
        CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, %1$s, row)"""
            .formatted(name));
    // A scan reads only the index's leaves. A search for one term also uses the idx table above
    // them, and so reveals damage there.
    long unsearchable =
        sql.number(
            """
            SELECT count(*) FROM temp.terms scanned
            WHERE CAST(substr(term, 1) AS BLOB) = CAST(term AS BLOB)
              AND doc IS NOT (SELECT doc FROM temp.terms WHERE term = scanned.term)""");
    return unsearchable > 0
        ? Optional.empty()
        : Optional.of(
            differing("doc, CAST(term AS BLOB), col, \"offset\"", "temp.stored", "temp.fresh"));
  }

  /**
   * FTS3 and FTS4 list terms without their documents, so each term that differs is searched for.
   */
  private Set<Long> differingInFts4() throws SQLException {
    sql.run(
        """
        CREATE VIRTUAL TABLE temp.stored USING fts4aux(main, %1$s);
        CREATE VIRTUAL TABLE temp.fresh USING fts4aux(rebuilt, %1$s)"""
            .formatted(name));
    Set<Long> rowids = new HashSet<>();
    String terms = difference("term, col, documents, occurrences", "temp.stored", "temp.fresh");
    for (String term : new HashSet<>(sql.list(terms, row -> row.getString(1)))) {
      String matching = name + " WHERE " + name + " MATCH ?1";
      sql.collect(
          difference("rowid", "main." + matching, "rebuilt." + matching),
          row -> row.getLong(1),
          rowids::add,
          '"' + term + '"');
    }
    return rowids;
  }

  private Set<Long> differing(String columns, String one, String other) throws SQLException {
    Set<Long> firstColumn = new HashSet<>();
    sql.collect(difference(columns, one, other), row -> row.getLong(1), firstColumn::add);
    return firstColumn;
  }

  private static String difference(String columns, String one, String other) {
    String onlyIn = "SELECT * FROM (SELECT %1$s FROM %2$s EXCEPT SELECT %1$s FROM %3$s)";
    return onlyIn.formatted(columns, one, other)
        + " UNION "
        + onlyIn.formatted(columns, other, one);
  }

  /** FTS5 says {@code name UNINDEXED}, and FTS4 says {@code notindexed=name}. */
  private List<String> indexedColumns() throws SQLException {
    SqlTokens tokens =
        new SqlTokens(sql.text("SELECT sql FROM sqlite_master WHERE name = ?", table.name()));
    Set<String> unindexed = new HashSet<>();
    for (String previous = ""; tokens.next(); previous = tokens.lowerCase()) {
      if (tokens.is("unindexed")) {
        unindexed.add(previous);
      } else if (tokens.skip("notindexed") && tokens.skip("=")) {
        unindexed.add(tokens.lowerCase());
      }
    }
    return sql
        .list("SELECT name FROM pragma_table_info(?)", row -> row.getString(1), table.name())
        .stream()
        .filter(column -> !unindexed.contains(column.toLowerCase(Locale.ROOT)))
        .map(Sql::name)
        .toList();
  }

  private static SqlValue value(ResultSet row, int typeColumn) throws SQLException {
    int column = typeColumn + 1;
    return switch (row.getString(typeColumn)) {
      case "integer" -> SqlValue.integer(row.getLong(column));
      case "real" -> SqlValue.real(row.getDouble(column));
      case "text" -> SqlValue.text(Objects.requireNonNullElse(row.getBytes(column), new byte[0]));
      case "blob" -> SqlValue.blob(Objects.requireNonNullElse(row.getBytes(column), new byte[0]));
      default -> SqlValue.NULL;
    };
  }
}
