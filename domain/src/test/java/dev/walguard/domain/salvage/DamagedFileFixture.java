package dev.walguard.domain.salvage;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.fakes.Entry;
import dev.walguard.fakes.FakeScratchSpace;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Progress;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A fake database file that a test lays out and damages page by page. Every query analyses the file
 * again.
 */
final class DamagedFileFixture {
  static final String NOTES =
      "CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, size INTEGER);";
  static final String MEMOS = NOTES.replace("notes", "memos");
  static final String BY_BODY = "CREATE INDEX by_body ON notes(body);";
  static final String SOME_BODIES = "CREATE INDEX by_body ON notes(body) WHERE body IS NOT NULL;";
  static final String BY_SIZE = "CREATE INDEX by_size ON notes(size);";
  static final String COUNTERS = "CREATE TABLE sqlite_sequence(name,seq);";
  static final String WORDS =
      "CREATE TABLE words(word TEXT PRIMARY KEY, size INTEGER) WITHOUT ROWID;";
  static final String BY_LENGTH = "CREATE INDEX by_length ON words(size);";

  final Sheets sheets;

  /** The pages that each stage of the last analysis reported. */
  final Map<String, List<Long>> progress = new HashMap<>();

  private final World world = new World();
  private final App app = world.app();

  DamagedFileFixture(String schema) throws IOException {
    sheets = Tables.of(schema).sheets();
  }

  /**
   * Notes 1 to 12 on three leaves. An index has 5 and 9 in its root, and the rest on three leaves.
   */
  static DamagedFileFixture twelveNotes(String more) throws IOException {
    DamagedFileFixture file = new DamagedFileFixture(NOTES + more).fill("notes", notes(1, 12));
    if (more.contains("by_body")) {
      file.fill("by_body", bodies(1, 12));
    }
    if (more.contains("by_size")) {
      file.fill("by_size", sizes(1, 12));
    }
    return file;
  }

  static Entry note(int id) {
    return Entry.of(id, null, text(id), id * 10);
  }

  /** The note with another body and size. */
  static Entry edited(int id) {
    return Entry.of(id, null, "edited", 1);
  }

  static List<Entry> notes(int from, int to) {
    return range(from, to, DamagedFileFixture::note);
  }

  static List<Entry> bodies(int from, int to) {
    return range(from, to, id -> Entry.of(0, text(id), id));
  }

  static List<Entry> sizes(int from, int to) {
    return range(from, to, id -> Entry.of(0, id * 10, id));
  }

  static List<Entry> words(int from, int to) {
    return range(from, to, id -> Entry.of(0, text(id), id * 10));
  }

  static List<Entry> lengths(int from, int to) {
    return range(from, to, id -> Entry.of(0, id * 10, text(id)));
  }

  static List<Entry> range(int from, int to, IntFunction<Entry> entry) {
    return IntStream.rangeClosed(from, to).mapToObj(entry).toList();
  }

  static String text(int id) {
    return "n" + String.valueOf(1000 + id).substring(1);
  }

  DamagedFileFixture fill(String name, List<Entry> entries) {
    sheets.build(sheets.root(name), entries.get(0).rowid() != 0, entries);
    return this;
  }

  int leaf(String name, int nth) {
    return sheets.leaves(name).get(nth);
  }

  /** A leaf that nothing points to. */
  int orphan(List<Entry> entries) {
    return sheets.add(Sheet.leaf(entries.get(0).rowid() != 0, entries));
  }

  int orphan(Entry... entries) {
    return orphan(List.of(entries));
  }

  /** Adds a leaf that is on the freelist, and so is ignored by a scan. */
  int freed(List<Entry> entries) {
    int page = orphan(entries);
    sheets.free(List.of(page));
    return page;
  }

  int zero(int page) {
    sheets.set(page, Sheet.ZEROED);
    return page;
  }

  int zeroLeaf(String name, int nth) {
    return zero(leaf(name, nth));
  }

  int zeroRoot(String name) {
    return zero(sheets.root(name));
  }

  void rewrite(int page, Entry... entries) {
    sheets.set(page, sheets.tree(page).with(List.of(entries)));
  }

  void edit(int page, int cell, UnaryOperator<Entry> change) {
    List<Entry> entries = new ArrayList<>(sheets.tree(page).entries());
    entries.set(cell, change.apply(entries.get(cell)));
    sheets.set(page, sheets.tree(page).with(entries));
  }

  void untidy(int page, int damagedCells) {
    sheets.set(page, sheets.tree(page).untidy(damagedCells));
  }

  /** Points one of a root's dividers elsewhere. */
  void point(String name, int divider, int target) {
    edit(sheets.root(name), divider, entry -> entry.withChild(target));
  }

  void editSchema(int row, int column, Object value) {
    edit(
        1,
        row,
        entry -> {
          List<SqlValue> values = new ArrayList<>(entry.values());
          values.set(column, Entry.sqlValue(value));
          return Entry.of(entry.rowid(), values);
        });
  }

  /** Adds a garbage schema row, so that it is no longer certain that all tables are known. */
  void damageSchema() {
    List<Entry> rows = new ArrayList<>(sheets.tree(1).entries());
    rows.add(Entry.of(99, "garbage"));
    sheets.set(1, sheets.tree(1).with(rows));
  }

  /** Has the header count free pages that the freelist does not name. */
  void countFree(int pages) {
    sheets.header = sheets.header.toBuilder().freePages(pages).build();
  }

  /** Has the header count so many more pages than there are. */
  void declare(int more) {
    sheets.header = sheets.header.toBuilder().pageCount(sheets.count() + more).build();
  }

  Pages pages() throws IOException {
    world.save(sheets);
    return app.get(PageFiles.class).open(world.db.main()).pages(sheets.header.geometry());
  }

  FileAnalysis analysis() throws Exception {
    world.save(sheets);
    progress.clear();
    Progress watch =
        (stage, done, total) ->
            progress.computeIfAbsent(stage, unused -> new ArrayList<>()).add(done);
    return app.get(FileAnalyzer.class)
        .analyze(
            new Workspace(app.get(ScratchSpace.class).in(FakeScratchSpace.TEMPORARY), watch),
            world.db.main(),
            RecoverySources.NONE);
  }

  PageScan pageScan() throws Exception {
    return analysis().pageScan();
  }

  BtreeScan tree(String name) throws Exception {
    return pageScan().tree(name).orElseThrow();
  }

  TableAccount account(String name) throws Exception {
    return account(analysis(), name);
  }

  static TableAccount account(FileAnalysis analysis, String name) {
    return analysis.damageReporter().tableAccounts(Map.of(), Map.of()).stream()
        .filter(account -> account.table().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** The numbers of the rows that the table keeps, in order. */
  String kept(String name) throws Exception {
    PageScan pageScan = pageScan();
    StringJoiner kept = new StringJoiner(" ");
    for (CellRange range : pageScan.tree(name).orElseThrow().cellRanges()) {
      for (Cell cell : range.cells(pageScan.pages)) {
        kept.add(number(cell));
      }
    }
    return kept.toString();
  }

  /** Each row that is set aside, as its number and the reason. */
  List<String> setAside(String name) throws Exception {
    PageScan pageScan = pageScan();
    List<String> rows = new ArrayList<>();
    for (SetAsideCells aside : pageScan.tree(name).orElseThrow().setAside) {
      for (Cell cell : aside.cells(pageScan.pages)) {
        rows.add(number(cell) + " " + aside.reason());
      }
    }
    return rows;
  }

  /** Each gap of a table with rowids, as its bounds and its kind. */
  List<String> gaps(String name) throws Exception {
    return tree(name).gaps.stream()
        .map(gap -> bound(gap.after()) + ".." + bound(gap.upTo()) + " " + gap.kind())
        .toList();
  }

  /** What the account lists, as each table's name and its rows set aside. */
  List<String> accounts() throws Exception {
    return analysis().damageReporter().tableAccounts(Map.of(), Map.of()).stream()
        .map(account -> account.table() + " " + account.rowsSetAside())
        .toList();
  }

  static String numbers(int from, int to) {
    return IntStream.rangeClosed(from, to)
        .mapToObj(String::valueOf)
        .collect(Collectors.joining(" "));
  }

  private static String bound(RecordKey key) {
    return key == null ? "" : String.valueOf(key.rowid());
  }

  private static String number(Cell cell) throws IOException {
    return String.valueOf(
        cell.rowid() != 0
            ? cell.rowid()
            : Long.parseLong(
                new String(cell.values(0).get(0).bytes(), StandardCharsets.UTF_8).substring(1)));
  }
}
