package dev.walguard.fakes;

import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The CREATE statements that the fakes know. Names are plain words, and a key is one column,
 * declared with it. A full-text table has the one shadow table {@code _data}, and an R-tree its
 * three.
 */
final class Dialect {
  private static final Pattern CREATE =
      Pattern.compile(
          "CREATE (UNIQUE |VIRTUAL )?(TABLE|INDEX|VIEW|TRIGGER) \"?([^\" (]+)\"?(?:.*? ON (\\w+))?.*",
          Pattern.DOTALL);
  private static final Pattern TABLE =
      Pattern.compile("CREATE TABLE \"?[^\" (]+\"? ?\\(([^()]*)\\)( WITHOUT ROWID)?");
  private static final Pattern INDEX =
      Pattern.compile(
          "CREATE (?:UNIQUE )?INDEX \\w+ ON \\w+ ?\\(([^()]*)\\)( WHERE \\w+ IS NOT NULL)?");
  private static final Pattern COLUMN =
      Pattern.compile("\"?(\\w+)\"? ?(?!PRIMARY|NOT|COLLATE|REFERENCES|DESC)([A-Z]*)(.*)");

  private static final Map<String, SchemaRow> ROWS = new ConcurrentHashMap<>();

  private Dialect() {}

  /** Its row, without a root page. */
  static SchemaRow parse(String sql) throws EngineFailure {
    SchemaRow known = ROWS.get(sql);
    if (known != null) {
      return known;
    }
    Matcher create = CREATE.matcher(sql);
    if (!create.matches()) {
      throw error("syntax error");
    }
    return ROWS.computeIfAbsent(
        sql,
        unused ->
            new SchemaRow(
                create.group(2).toLowerCase(Locale.ROOT),
                create.group(3),
                Objects.requireNonNullElse(create.group(4), create.group(3)),
                0,
                Optional.of(sql)));
  }

  static EngineFailure error(String text) {
    return new EngineFailure(1, text, new IOException(text));
  }

  static boolean isVirtual(SchemaRow row) {
    return row.sql().orElse("").startsWith("CREATE VIRTUAL");
  }

  static boolean hasTree(SchemaRow row) {
    return row.type().equals("index") || (row.type().equals("table") && !isVirtual(row));
  }

  /** What follows these words in a statement, if they are in it. */
  static Optional<String> after(String words, String sql) {
    return !sql.contains(words.substring(0, words.indexOf(' ')))
        ? Optional.empty()
        : Pattern.compile(words + "'?(\\w*)")
            .matcher(sql)
            .results()
            .map(found -> found.group(1))
            .findFirst();
  }

  /** The definitions between its parentheses. */
  static List<String> columns(SchemaRow row) {
    String sql = row.sql().orElseThrow();
    return Stream.of(sql.substring(sql.indexOf('(') + 1, sql.indexOf(')')).split(","))
        .map(String::strip)
        .toList();
  }

  static SchemaReader.VirtualTable virtual(SchemaRow row) {
    String sql = row.sql().orElseThrow();
    String module = after("USING ", sql).orElseThrow();
    return new SchemaReader.VirtualTable(
        row.name(),
        module,
        after("content ?= ?", sql)
            .or(() -> Optional.of(row.name() + "_content"))
            .filter(table -> !table.isEmpty()),
        module.startsWith("fts")
            ? List.of(row.name() + "_data", row.name() + "_docsize")
            : List.of());
  }

  /** The tables that SQLite makes along with this one. */
  static List<String> shadows(SchemaRow row) {
    if (!isVirtual(row)) {
      return List.of();
    }
    SchemaReader.VirtualTable table = virtual(row);
    List<String> names =
        new ArrayList<>(
            table.rtree()
                ? List.of(row.name() + "_node", row.name() + "_rowid", row.name() + "_parent")
                : table.indexTables());
    table
        .content()
        .filter(content -> table.fullText() && content.equals(row.name() + "_content"))
        .ifPresent(names::add);
    return names;
  }

  static RecordLayout shape(SchemaRow row, List<RecordLayout> tables) throws EngineFailure {
    Matcher definition = (row.type().equals("table") ? TABLE : INDEX).matcher(row.sql().orElse(""));
    if (!definition.matches()) {
      throw error("syntax error");
    }
    List<RecordLayout.Field> fields = new ArrayList<>();
    boolean flagged = definition.group(2) != null;
    if (row.type().equals("table")) {
      for (String column : columns(row)) {
        fields.add(field(column, fields.size(), flagged));
      }
      return new RecordLayout(
          row.name(),
          row.name(),
          flagged ? RecordLayout.Kind.KEYED_TABLE : RecordLayout.Kind.TABLE,
          fields,
          flagged ? 1 : 0,
          false);
    }
    RecordLayout table =
        tables.stream()
            .filter(shape -> shape.name().equals(row.table()))
            .findFirst()
            .orElseThrow(() -> error("no such table: main." + row.table()));
    for (String column : columns(row)) {
      RecordLayout.Field named = field(column, 0, false);
      RecordLayout.Field own =
          table.fields().stream()
              .filter(field -> field.name().equals(named.name()))
              .findFirst()
              .orElseThrow(() -> error("no such column: " + named.name()));
      fields.add(
          new RecordLayout.Field(
              own.name(),
              own.column(),
              own.declaredType(),
              own.required(),
              false,
              after("COLLATE ", column).orElse(own.collation()),
              named.descending()));
    }
    fields.add(
        table.kind() == RecordLayout.Kind.TABLE
            ? new RecordLayout.Field(
                "", RecordLayout.ROWID, "INTEGER", true, false, "BINARY", false)
            : table.fields().get(0));
    return new RecordLayout(
        row.name(), row.table(), RecordLayout.Kind.INDEX, fields, fields.size(), flagged);
  }

  /** In a table without rowids, the key has to be the first column. */
  private static RecordLayout.Field field(String definition, int number, boolean keyed)
      throws EngineFailure {
    Matcher column = COLUMN.matcher(definition);
    if (!column.matches()) {
      throw error("syntax error");
    }
    boolean key = definition.contains("PRIMARY KEY");
    return new RecordLayout.Field(
        column.group(1),
        number,
        column.group(2),
        definition.contains("NOT NULL") || (key && keyed),
        key && !keyed && column.group(2).equals("INTEGER"),
        after("COLLATE ", definition).orElse("BINARY"),
        definition.contains(" DESC"));
  }

  static Comparator<Entry> order(RecordLayout shape) {
    Comparator<Entry> order = Comparator.comparingLong(Entry::rowid);
    for (int i = 0; i < shape.keyFields(); i++) {
      int at = i;
      RecordLayout.Field field = shape.fields().get(i);
      Comparator<SqlValue> values =
          Comparator.<SqlValue, Integer>comparing(
                  value -> value.storage() == SqlValue.Storage.REAL ? 1 : value.storage().ordinal())
              .thenComparing(SqlValue::asReal)
              .thenComparing(
                  value -> value.bytes().length == 0 ? "" : Entry.text(value),
                  field.collation().equals("NOCASE")
                      ? String.CASE_INSENSITIVE_ORDER
                      : Comparator.naturalOrder());
      order =
          order.thenComparing(
              entry -> entry.values().get(at), field.descending() ? values.reversed() : values);
    }
    return order;
  }
}
