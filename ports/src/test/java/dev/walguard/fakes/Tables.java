package dev.walguard.fakes;

import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.ImmutableFileHeader;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a fake database holds, as its SQLite sees it. Each change lays the whole file out anew. */
public final class Tables {
  /** SQLite cannot load the schema row of this name. */
  static final class Malformed extends IOException {
    private static final long serialVersionUID = 1;
    final String name;

    Malformed(String name, String reason) {
      super(reason);
      this.name = name;
    }
  }

  private static final Pattern INSERT = Pattern.compile("INSERT INTO (\\w+) VALUES \\((.*)\\)");
  private static final Pattern UPDATE =
      Pattern.compile("UPDATE (\\w+) SET (\\w+) = (.*) WHERE (\\w+) = (.*)");
  private static final Pattern DELETE = Pattern.compile("DELETE FROM (\\w+) WHERE (\\w+) = (.*)");
  private static final Pattern PRAGMA = Pattern.compile("PRAGMA (\\w+) = (\\w+)");

  public FileHeader header = Sheets.NEW_HEADER;
  final List<SchemaRow> schema = new ArrayList<>();
  final Map<String, List<Entry>> trees = new HashMap<>();
  final Map<String, RecordLayout> shapes = new LinkedHashMap<>();

  /** What is wrong with the pages, by tree; under "" if with the file as a whole. */
  final Map<String, String> damage = new LinkedHashMap<>();

  /** A new database, after these statements. */
  public static Tables of(String script) throws IOException {
    Tables tables = new Tables();
    tables.run(script);
    return tables;
  }

  /** Throws if the header or the schema cannot be read. */
  public static Tables read(byte[] content) throws IOException {
    try {
      return new TableReader(content).read();
    } catch (Malformed e) {
      throw corrupt("malformed database schema (" + e.name + ") - " + e.getMessage());
    }
  }

  /** What SQLite would find at the path, journal and WAL included. It changes nothing. */
  public static Tables at(Disk disk, Path database) throws IOException {
    return read(content(disk, database));
  }

  /** The same as bytes, however damaged they are. */
  public static byte[] content(Disk disk, Path database) throws IOException {
    DatabaseFiles db = new DatabaseFiles(database);
    FakeFormats formats = new FakeFormats();
    Function<Path, Bytes> file =
        path -> new ArrayBytes(disk.find(path).map(node -> node.bytes).orElse(new byte[0]));
    return FakeFormats.under(
        formats.ofWal(file.apply(db.wal())),
        FakeFormats.under(formats.ofJournal(file.apply(db.journal())), disk.read(database)));
  }

  static EngineFailure corrupt(String text) {
    return new EngineFailure(11, text, new IOException(text));
  }

  static SchemaRow schemaRow(Entry entry) {
    List<SqlValue> values = entry.values();
    return new SchemaRow(
        Entry.text(values.get(0)),
        Entry.text(values.get(1)),
        Entry.text(values.get(2)),
        (int) values.get(3).bits(),
        Optional.of(values.get(4))
            .filter(sql -> sql.storage() != SqlValue.Storage.NULL)
            .map(Entry::text));
  }

  public List<String> names() {
    return schema.stream().map(SchemaRow::name).toList();
  }

  /** Each row's values between bars, in the order of their keys. */
  public List<String> rows(String table) throws EngineFailure {
    RecordLayout shape = shape(table);
    return entries(table).stream()
        .map(
            row ->
                shape.fields().stream()
                    .map(field -> Entry.text(value(shape, row, field.column())))
                    .collect(Collectors.joining("|")))
        .toList();
  }

  /** What {@code integrity_check} would say. */
  public List<IntegrityChecker.Complaint> complaints() {
    return FakeIntegrityChecker.check(this).complaints();
  }

  public Sheets sheets() throws EngineFailure {
    Sheets sheets =
        new Sheets(
            header.toBuilder().firstTrunk(0).freePages(0).validFor(header.changeCounter()).build());
    sheets.add(Sheet.ZEROED);
    List<Entry> rows = new ArrayList<>();
    for (SchemaRow row : schema) {
      rows.add(
          Entry.of(
              rows.size() + 1,
              row.type(),
              row.name(),
              row.table(),
              Dialect.hasTree(row) ? sheets.add(Sheet.ZEROED) : 0,
              row.sql().orElse(null)));
    }
    sheets.build(1, true, rows);
    for (SchemaRow row : rows.stream().map(Tables::schemaRow).filter(Dialect::hasTree).toList()) {
      sheets.build(
          row.root(), shape(row.name()).kind() == RecordLayout.Kind.TABLE, entries(row.name()));
    }
    return sheets;
  }

  /**
   * Statements between semicolons: CREATE, DROP, a few pragmas, and changes of rows by one column.
   */
  public void run(String script) throws IOException {
    for (String sql :
        Stream.of(script.split(";")).map(String::strip).filter(text -> !text.isEmpty()).toList()) {
      Matcher match;
      if ((match = INSERT.matcher(sql)).matches()) {
        insert(
            match.group(1), 0, Stream.of(match.group(2).split(", ")).map(Tables::literal).toList());
      } else if ((match = UPDATE.matcher(sql)).matches()) {
        for (Entry row : where(match.group(1), match.group(4), match.group(5))) {
          List<SqlValue> values = new ArrayList<>(row.values());
          values.set(column(match.group(1), match.group(2)), literal(match.group(3)));
          delete(match.group(1), row);
          insert(match.group(1), row.rowid(), values);
        }
      } else if ((match = DELETE.matcher(sql)).matches()) {
        for (Entry row : where(match.group(1), match.group(2), match.group(3))) {
          delete(match.group(1), row);
        }
      } else if ((match = PRAGMA.matcher(sql)).matches()) {
        set(match.group(1), match.group(2));
      } else if (sql.startsWith("DROP ")) {
        String name = sql.substring(sql.lastIndexOf(' ') + 1);
        schema.removeIf(row -> row.name().equals(name) || row.table().equals(name));
        shapes.keySet().retainAll(names());
        header = header.toBuilder().schemaCookie(header.schemaCookie() + 1).build();
      } else {
        create(Dialect.parse(sql));
      }
    }
  }

  void create(SchemaRow row) throws IOException {
    load(row);
    header = header.toBuilder().schemaCookie(header.schemaCookie() + 1).build();
    if (Dialect.hasTree(row)) {
      trees.put(
          row.name(), row.type().equals("index") ? indexOf(shape(row.name())) : new ArrayList<>());
    }
    for (String shadow : Dialect.shadows(row)) {
      create(Dialect.parse("CREATE TABLE " + shadow + "(id INTEGER PRIMARY KEY, data)"));
    }
  }

  void load(SchemaRow row) throws IOException {
    try {
      if (names().contains(row.name())) {
        throw Dialect.error(row.type() + " " + row.name() + " already exists");
      }
      Dialect.parse(row.sql().orElseThrow(() -> Dialect.error("orphan index")));
      if (Dialect.hasTree(row)) {
        shapes.put(row.name(), Dialect.shape(row, List.copyOf(shapes.values())));
      }
      schema.add(row);
    } catch (EngineFailure e) {
      throw new Malformed(row.name(), e.getMessage());
    }
  }

  Optional<SchemaRow> row(String name) {
    return schema.stream().filter(row -> row.name().equals(name)).findFirst();
  }

  RecordLayout shape(String name) throws EngineFailure {
    return Optional.ofNullable(shapes.get(name))
        .orElseThrow(() -> Dialect.error("no such table: " + name));
  }

  List<Entry> entries(String tree) throws EngineFailure {
    if (damage.containsKey(shape(tree).name())) {
      throw corrupt("database disk image is malformed");
    }
    return trees.get(tree);
  }

  List<RecordLayout> indexesOf(String table) {
    return shapes.values().stream()
        .filter(shape -> shape.kind() == RecordLayout.Kind.INDEX && shape.table().equals(table))
        .toList();
  }

  static SqlValue value(RecordLayout table, Entry row, int column) {
    if (column == RecordLayout.ROWID || table.fields().get(column).rowidAlias()) {
      return SqlValue.integer(row.rowid());
    }
    return column < row.values().size() ? row.values().get(column) : SqlValue.NULL;
  }

  /** The entries that an index should have. */
  List<Entry> indexOf(RecordLayout index) throws EngineFailure {
    RecordLayout table = shape(index.table());
    return new ArrayList<>(
        entries(table.name()).stream()
            .flatMap(row -> entryOf(index, table, row).stream())
            .sorted(Dialect.order(index))
            .toList());
  }

  boolean hasDuplicates(RecordLayout index, List<Entry> entries) {
    List<List<SqlValue>> keys =
        entries.stream()
            .map(entry -> entry.values().subList(0, entry.values().size() - 1))
            .filter(key -> !key.contains(SqlValue.NULL))
            .toList();
    return row(index.name()).orElseThrow().sql().orElseThrow().startsWith("CREATE UNIQUE")
        && Set.copyOf(keys).size() < keys.size();
  }

  static boolean lacksAValue(RecordLayout table, Entry row) {
    return table.fields().stream()
        .anyMatch(
            field -> field.required() && value(table, row, field.column()).equals(SqlValue.NULL));
  }

  /** A rowid of zero is chosen here. If the row breaks a rule, nothing is changed. */
  void insert(String name, long rowid, List<SqlValue> given) throws EngineFailure {
    if (row(name).filter(Dialect::isVirtual).isPresent()) {
      insertVirtual(row(name).get(), given);
      return;
    }
    RecordLayout table = shape(name);
    List<Entry> rows = entries(name);
    List<SqlValue> values = new ArrayList<>(given);
    long key =
        rowid != 0 || table.kind() != RecordLayout.Kind.TABLE
            ? rowid
            : rows.stream().mapToLong(Entry::rowid).max().orElse(0) + 1;
    for (RecordLayout.Field alias :
        table.fields().stream().filter(RecordLayout.Field::rowidAlias).toList()) {
      SqlValue chosen = values.set(alias.column(), SqlValue.NULL);
      key = chosen.equals(SqlValue.NULL) ? key : chosen.bits();
    }
    Entry row = Entry.of(key, values);
    int place = Collections.binarySearch(rows, row, Dialect.order(table));
    if (place >= 0 || lacksAValue(table, row)) {
      throw constraint(name);
    }
    Map<String, List<Entry>> indexes = new HashMap<>();
    for (RecordLayout index : indexesOf(name)) {
      List<Entry> entries =
          Stream.concat(entries(index.name()).stream(), entryOf(index, table, row).stream())
              .sorted(Dialect.order(index))
              .toList();
      if (hasDuplicates(index, entries)) {
        throw constraint(name);
      }
      indexes.put(index.name(), new ArrayList<>(entries));
    }
    rows.add(-place - 1, row);
    trees.putAll(indexes);
  }

  void delete(String table, Entry row) throws EngineFailure {
    entries(table).remove(row);
    for (RecordLayout index : indexesOf(table)) {
      entryOf(index, shape(table), row).ifPresent(entries(index.name())::remove);
    }
  }

  static EngineFailure constraint(String table) {
    return new EngineFailure(19, "constraint failed: " + table, new IOException(table));
  }

  /** A full-text index holds each row's last value, and so do all of an R-tree's tables. */
  private void insertVirtual(SchemaRow table, List<SqlValue> values) throws EngineFailure {
    for (String shadow : Dialect.shadows(table)) {
      insert(
          shadow,
          0,
          List.of(
              Dialect.virtual(table).rtree() ? values.get(0) : SqlValue.NULL,
              values.get(values.size() - 1)));
    }
  }

  private static Optional<Entry> entryOf(RecordLayout index, RecordLayout table, Entry row) {
    return Optional.of(
            Entry.of(
                0,
                index.fields().stream().map(field -> value(table, row, field.column())).toList()))
        .filter(
            entry -> !index.partial() || entry.values().get(0).storage() != SqlValue.Storage.NULL);
  }

  private List<Entry> where(String table, String column, String literal) throws EngineFailure {
    RecordLayout shape = shape(table);
    int number = column(table, column);
    return entries(table).stream()
        .filter(row -> value(shape, row, number).equals(literal(literal)))
        .toList();
  }

  private int column(String table, String name) throws EngineFailure {
    return shape(table).fields().stream().map(RecordLayout.Field::name).toList().indexOf(name);
  }

  private void set(String pragma, String value) throws EngineFailure {
    ImmutableFileHeader.Builder changed = header.toBuilder();
    header =
        (switch (pragma) {
              case "journal_mode" ->
                  changed
                      .readVersion(value.equals("WAL") ? 2 : 1)
                      .writeVersion(value.equals("WAL") ? 2 : 1);
              case "user_version" -> changed.userVersion(Integer.parseInt(value));
              case "application_id" -> changed.applicationId(Integer.parseInt(value));
              case "page_size" -> changed.pageSize(Integer.parseInt(value));
              case "auto_vacuum" -> changed.largestRoot(1);
              default -> throw Dialect.error("syntax error");
            })
            .build();
  }

  private static SqlValue literal(String text) {
    if (text.startsWith("'") || text.equals("NULL")) {
      return Entry.sqlValue(text.equals("NULL") ? null : text.substring(1, text.length() - 1));
    }
    return text.contains(".")
        ? SqlValue.real(Double.parseDouble(text))
        : SqlValue.integer(Long.parseLong(text));
  }
}
