package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.sqlite.check.TreeRules;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Asks SQLite what its schema demands of each b-tree, and which tables only SQL can check. It uses
 * PRAGMA statements, because a user's table can hide a table-valued pragma function.
 */
final class SchemaRules {
  private static final String SCHEMA_TABLE = "sqlite_master";
  private static final int VIRTUAL_COLUMN = 2;

  private record Table(String name, String kind, boolean withoutRowid, boolean strict) {}

  private record Column(
      String type,
      boolean notNull,
      Optional<String> defaultValue,
      boolean inKey,
      boolean virtual) {}

  private record Index(String name, boolean unique, boolean primary, boolean partial) {}

  /** {@code column} is negative for the rowid or an expression. */
  private record Field(int column, boolean descending, String collation, boolean inKey) {}

  final List<TreeRules> trees = new ArrayList<>();
  final Set<String> needingSql = new LinkedHashSet<>();
  boolean hasVirtualTables;

  private final Sql sql;
  private final Map<String, SchemaRow> rowsByName = new HashMap<>();
  private final Map<String, TreeRules.Collation> collations = new HashMap<>();

  private SchemaRules(Sql sql) {
    this.sql = sql;
  }

  /** Reads the rules. Throws if the schema is so unusual that only SQLite should check the file. */
  static SchemaRules read(Sql sql) throws SQLException {
    SchemaRules rules = new SchemaRules(sql);
    rules.readCollations();
    rules.rowsByName.put(
        ColumnRules.upperCase(SCHEMA_TABLE),
        new SchemaRow("table", SCHEMA_TABLE, SCHEMA_TABLE, 1, Optional.empty()));
    for (SchemaRow row : SqliteSchemaReader.rows(sql, "main")) {
      if (row.root() != 0 && rules.rowsByName.put(ColumnRules.upperCase(row.name()), row) != null) {
        throw new SQLException("two schema rows have the same name");
      }
    }
    for (Table table :
        sql.list(
            "PRAGMA main.table_list",
            row ->
                new Table(
                    row.getString(2), row.getString(3), row.getBoolean(5), row.getBoolean(6)))) {
      if (table.kind.equals("virtual")) {
        rules.hasVirtualTables = true;
        rules.needingSql.add(table.name);
      } else if (!table.kind.equals("view")) {
        rules.add(
            table.name.equals("sqlite_schema")
                ? new Table(SCHEMA_TABLE, table.kind, false, false)
                : table);
      }
    }
    if (rules.trees.size() != rules.rowsByName.size()) {
      throw new SQLException("a schema row names a b-tree that SQLite does not use");
    }
    return rules;
  }

  /**
   * NOCASE and RTRIM are computed on UTF-8, and an application may have replaced NOCASE by one for
   * Unicode.
   */
  private void readCollations() throws SQLException {
    collations.put("BINARY", TreeRules.Collation.BINARY);
    if (sql.pragma("PRAGMA encoding").equals("UTF-8")) {
      collations.put("RTRIM", TreeRules.Collation.RTRIM);
      if (sql.number("SELECT char(233) = char(201) COLLATE NOCASE") == 0) {
        collations.put("NOCASE", TreeRules.Collation.NOCASE);
      }
    }
  }

  private void add(Table table) throws SQLException {
    List<Column> columns =
        sql.list(
            "PRAGMA main.table_xinfo(" + Sql.name(table.name) + ")",
            row ->
                new Column(
                    row.getString(3),
                    row.getBoolean(4),
                    Sql.optional(row, 5),
                    row.getInt(6) > 0,
                    row.getInt(7) == VIRTUAL_COLUMN));
    Map<Index, List<Field>> indexes = new LinkedHashMap<>();
    List<Index> order =
        sql.list(
            "PRAGMA main.index_list(" + Sql.name(table.name) + ")",
            row ->
                new Index(
                    row.getString(2),
                    row.getBoolean(3),
                    row.getString(4).equals("pk"),
                    row.getBoolean(5)));
    boolean needsSql = hasCheckOrEmptyName(row(table.name).sql().orElse(""));
    for (Column column : columns) {
      needsSql |= column.virtual;
    }
    List<Field> primaryKey = List.of();
    for (Index index : order) {
      List<Field> fields =
          sql.list(
              "PRAGMA main.index_xinfo(" + Sql.name(index.name) + ")",
              row ->
                  new Field(
                      row.getInt(2),
                      row.getBoolean(4),
                      ColumnRules.upperCase(String.valueOf(row.getString(5))),
                      row.getBoolean(6)));
      boolean holdsRows = table.withoutRowid && index.primary;
      needsSql |=
          index.partial
              || !canCompute(fields, holdsRows)
              || (holdsRows && fields.size() != columns.size());
      if (index.primary) {
        primaryKey = fields;
      }
      if (!holdsRows) {
        indexes.put(index, fields);
      }
    }
    if (needsSql) {
      needingSql.add(table.name);
      trees.add(TreeRules.pagesOnly(table.name, row(table.name).root(), !table.withoutRowid));
      for (Index index : indexes.keySet()) {
        trees.add(TreeRules.pagesOnly(table.name, row(index.name).root(), /* rowids= */ false));
      }
    } else {
      addCheckable(table, columns, primaryKey, indexes);
    }
  }

  private void addCheckable(
      Table table, List<Column> columns, List<Field> primaryKey, Map<Index, List<Field>> indexes)
      throws SQLException {
    // Where the record holds each column's value. A primary key without an index is the rowid.
    int[] sourceOf = new int[columns.size()];
    List<TreeRules.Column> stored = new ArrayList<>();
    for (int position = 0; position < columns.size(); position++) {
      int number = table.withoutRowid ? primaryKey.get(position).column : position;
      Column column = columns.get(number);
      boolean isRowid = column.inKey && primaryKey.isEmpty();
      sourceOf[number] = isRowid ? TreeRules.ROWID : position;
      stored.add(
          isRowid
              ? new TreeRules.Column(
                  /* notNull= */ false, TreeRules.Accepts.ANYTHING, TreeRules.Default.NULL)
              : ColumnRules.of(column.type, table.strict, column.notNull, column.defaultValue));
    }
    List<TreeRules.Index> ofTable = new ArrayList<>();
    for (Map.Entry<Index, List<Field>> index : indexes.entrySet()) {
      List<Integer> sources = new ArrayList<>();
      for (Field field : index.getValue()) {
        sources.add(field.column < 0 ? TreeRules.ROWID : sourceOf[field.column]);
      }
      int root = row(index.getKey().name).root();
      ofTable.add(new TreeRules.Index(root, sources));
      trees.add(
          new TreeRules(
              table.name,
              root,
              /* rowids= */ false,
              /* checksRecords= */ true,
              List.of(),
              order(index.getValue()),
              index.getKey().unique ? keyOf(index.getValue()).size() : 0,
              List.of()));
    }
    trees.add(
        new TreeRules(
            table.name,
            row(table.name).root(),
            !table.withoutRowid,
            /* checksRecords= */ true,
            stored,
            table.withoutRowid ? order(keyOf(primaryKey)) : List.of(),
            0,
            ofTable));
  }

  /**
   * Whether the fields are plain columns, and those that decide the order have known collations.
   */
  private boolean canCompute(List<Field> fields, boolean onlyKeyIsSorted) {
    for (Field field : onlyKeyIsSorted ? keyOf(fields) : fields) {
      if (field.column < TreeRules.ROWID || !collations.containsKey(field.collation)) {
        return false;
      }
    }
    return true;
  }

  private static List<Field> keyOf(List<Field> fields) {
    int count = 0;
    while (count < fields.size() && fields.get(count).inKey) {
      count++;
    }
    return fields.subList(0, count);
  }

  private List<TreeRules.KeyField> order(List<Field> fields) {
    List<TreeRules.KeyField> order = new ArrayList<>();
    for (Field field : fields) {
      order.add(
          new TreeRules.KeyField(
              Objects.requireNonNull(collations.get(field.collation)), field.descending));
    }
    return order;
  }

  /**
   * No pragma reports a CHECK constraint. And a column whose type is an empty quoted name has
   * numeric affinity, although the pragma shows it like a column without a type. An empty default
   * is no such name.
   */
  private static boolean hasCheckOrEmptyName(String createTable) {
    SqlTokens tokens = new SqlTokens(createTable);
    boolean afterDefault = false;
    while (tokens.next()) {
      if (tokens.is("CHECK") || (!afterDefault && tokens.value().isEmpty())) {
        return true;
      }
      afterDefault = tokens.is("DEFAULT");
    }
    return false;
  }

  private SchemaRow row(String name) throws SQLException {
    SchemaRow row = rowsByName.get(ColumnRules.upperCase(name));
    if (row == null) {
      throw new SQLException("no schema row names the b-tree of " + name);
    }
    return row;
  }
}
