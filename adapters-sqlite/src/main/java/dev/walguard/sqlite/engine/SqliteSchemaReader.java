package dev.walguard.sqlite.engine;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the record layouts of tables and indexes from SQLite's pragmas. */
public final class SqliteSchemaReader implements SchemaReader {
  private static final Pattern MALFORMED =
      Pattern.compile("malformed database schema \\((.*?)\\)(?: - (.*))?", Pattern.DOTALL);
  private static final Pattern ALREADY_MADE =
      Pattern.compile("already exists|reserved for internal use");
  private static final int VIRTUAL_COLUMN = 2;

  private final Connections connections;

  public SqliteSchemaReader(Connections connections) {
    this.connections = connections;
  }

  @Override
  public Answer describe(Path file) throws IOException {
    try {
      return connections.reading(
          file, IntegrityChecker.Reading.COPY, Progress.NONE, SqliteSchemaReader::describe);
    } catch (EngineFailure e) {
      Matcher malformed = MALFORMED.matcher(String.valueOf(e.getMessage()));
      if (malformed.matches()) {
        return new Rejected(
            malformed.group(1), Objects.requireNonNullElse(malformed.group(2), "not a valid row"));
      }
      throw e;
    }
  }

  @Override
  public List<VirtualTable> virtualTables(List<SchemaRow> schema) {
    return virtualTablesIn(schema);
  }

  @Override
  public Computation computationOfIndex(
      String table, Optional<String> index, List<String> columns) {
    return Computations.ofIndex(table, index, columns);
  }

  static List<VirtualTable> virtualTablesIn(List<SchemaRow> schema) {
    return schema.stream()
        .filter(row -> row.type().equals("table") && row.root() == 0)
        .map(row -> FullTextTables.describe(row.name(), row.sql().orElse("")))
        .toList();
  }

  @Override
  public List<SchemaRow> compile(String script) throws IOException {
    return connections.inMemory(
        sql -> {
          for (String statement : SqlScript.split(script)) {
            try {
              sql.run(SqlEffect.creates(statement) ? statement : "");
            } catch (SQLException e) {
              // A dump also lists the tables that SQLite and its virtual tables make for
              // themselves.
              if (!ALREADY_MADE.matcher(Failures.text(e)).find()) {
                throw e;
              }
            }
          }
          return rows(sql, "main");
        });
  }

  static List<SchemaRow> rows(Sql sql, String schema) throws SQLException {
    return sql.list(
        "SELECT type, name, tbl_name, rootpage, sql FROM "
            + Sql.name(schema)
            + ".sqlite_master ORDER BY rowid",
        row ->
            new SchemaRow(
                String.valueOf(row.getString(1)),
                String.valueOf(row.getString(2)),
                String.valueOf(row.getString(3)),
                row.getInt(4),
                Optional.ofNullable(row.getString(5))));
  }

  private static Answer describe(Sql sql) throws SQLException {
    List<RecordLayout> layouts = new ArrayList<>();
    List<SchemaRow> schema = rows(sql, "main");
    for (SchemaRow row : schema) {
      if (row.type().equals("table") && row.root() != 0) {
        layouts.addAll(layouts(sql, row.name()));
      }
    }
    return new Described(layouts, virtualTablesIn(schema));
  }

  private record Column(RecordLayout.Field field, boolean stored, boolean inKey) {}

  private record Index(String name, boolean primary, boolean partial) {}

  /** Returns the table's layout, followed by the layouts of its indexes. */
  private static List<RecordLayout> layouts(Sql sql, String table) throws SQLException {
    List<Column> columns =
        sql.list(
            "SELECT name, cid, type, \"notnull\" AND dflt_value IS NULL, hidden, pk FROM pragma_table_xinfo(?)",
            row ->
                new Column(
                    new RecordLayout.Field(
                        row.getString(1),
                        row.getInt(2),
                        row.getString(3),
                        row.getBoolean(4),
                        /* rowidAlias= */ false,
                        "BINARY",
                        /* descending= */ false),
                    row.getInt(5) != VIRTUAL_COLUMN,
                    row.getInt(6) > 0),
            table);
    List<Index> indexes =
        sql.list(
            "SELECT name, origin = 'pk', partial FROM pragma_index_list(?)",
            row -> new Index(row.getString(1), row.getBoolean(2), row.getBoolean(3)),
            table);
    // For a table's name, index_xinfo returns rows only if the table is WITHOUT ROWID.
    List<RecordLayout.Field> keyed = fields(sql, table, columns);
    List<RecordLayout> layouts = new ArrayList<>();
    if (keyed.isEmpty()) {
      boolean keyIsRowid = indexes.stream().noneMatch(Index::primary);
      List<RecordLayout.Field> fields =
          columns.stream()
              .filter(Column::stored)
              .map(column -> keyIsRowid && column.inKey ? asRowid(column.field) : column.field)
              .toList();
      layouts.add(
          new RecordLayout(table, table, RecordLayout.Kind.TABLE, fields, 0, /* partial= */ false));
    } else {
      int keyFields = (int) sql.number("SELECT count(*) FROM pragma_index_info(?)", table);
      layouts.add(
          new RecordLayout(
              table, table, RecordLayout.Kind.KEYED_TABLE, keyed, keyFields, /* partial= */ false));
    }
    for (Index index : indexes) {
      if (keyed.isEmpty() || !index.primary) {
        List<RecordLayout.Field> fields = fields(sql, index.name, columns);
        layouts.add(
            new RecordLayout(
                index.name, table, RecordLayout.Kind.INDEX, fields, fields.size(), index.partial));
      }
    }
    return layouts;
  }

  private static List<RecordLayout.Field> fields(Sql sql, String index, List<Column> columns)
      throws SQLException {
    return sql.list(
        "SELECT cid, coll, \"desc\" FROM pragma_index_xinfo(?)",
        row -> {
          int number = row.getInt(1);
          RecordLayout.Field column =
              number >= 0
                  ? columns.get(number).field
                  : new RecordLayout.Field(
                      "",
                      number,
                      number == RecordLayout.ROWID ? "INTEGER" : "",
                      number == RecordLayout.ROWID,
                      /* rowidAlias= */ false,
                      "",
                      /* descending= */ false);
          return new RecordLayout.Field(
              column.name(),
              number,
              column.declaredType(),
              column.required(),
              /* rowidAlias= */ false,
              Objects.requireNonNullElse(row.getString(2), "BINARY"),
              row.getBoolean(3));
        },
        index);
  }

  private static RecordLayout.Field asRowid(RecordLayout.Field field) {
    return new RecordLayout.Field(
        field.name(),
        field.column(),
        field.declaredType(),
        /* required= */ false,
        /* rowidAlias= */ true,
        field.collation(),
        /* descending= */ false);
  }
}
