package dev.walguard.fakes;

import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaRow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Walks a fake file as its SQLite does, and notes where the pages are wrong. */
final class TableReader {
  private final Sheets sheets;
  private final Tables tables = new Tables();
  private final Set<Integer> used = new HashSet<>();

  TableReader(byte[] content) throws IOException {
    this.sheets = Sheets.read(new ArrayBytes(content));
  }

  /** Throws {@link Tables.Malformed} at the first schema row that it cannot load. */
  Tables read() throws IOException {
    if (sheets.count() == 0) {
      return tables;
    }
    for (Entry entry : schema()) {
      tables.load(Tables.schemaRow(entry));
    }
    return withRows();
  }

  /** With {@code writable_schema}, before any row is loaded. */
  List<Entry> schema() throws EngineFailure {
    if (!sheets.header.magic() || !sheets.header.fractions() || sheets.header.readVersion() > 2) {
      throw new EngineFailure(26, "file is not a database", new IOException());
    }
    tables.header = sheets.header;
    List<Entry> rows = new ArrayList<>();
    walk("", 1, true, rows);
    if (!tables.damage.isEmpty()) {
      throw Tables.corrupt("database disk image is malformed");
    }
    return rows;
  }

  Tables tables() {
    return tables;
  }

  Tables withRows() throws EngineFailure {
    for (SchemaRow row : tables.schema.stream().filter(Dialect::hasTree).toList()) {
      RecordLayout shape = tables.shape(row.name());
      List<Entry> entries = new ArrayList<>();
      walk(row.name(), row.root(), shape.kind() == RecordLayout.Kind.TABLE, entries);
      if (shape.kind() == RecordLayout.Kind.TABLE
          && !entries.stream()
              .map(Entry::rowid)
              .toList()
              .equals(entries.stream().map(Entry::rowid).sorted().distinct().toList())) {
        tables.damage.putIfAbsent(row.name(), "Rowid out of order");
      }
      tables.trees.put(row.name(), entries);
    }
    int before = used.size();
    for (int page = sheets.header.firstTrunk();
        sheets.get(page) instanceof Sheet.Trunk trunk && use("", page);
        page = trunk.next()) {
      trunk.leaves().forEach(leaf -> use("", leaf));
    }
    if (used.size() - before != sheets.header.freePages()) {
      tables.damage.putIfAbsent("", "Freelist: size is wrong");
    }
    IntStream.rangeClosed(1, sheets.count())
        .filter(page -> !used.contains(page) && !sheets.header.geometry().isSpecial(page))
        .forEach(page -> tables.damage.putIfAbsent("", "Page " + page + ": never used"));
    return tables;
  }

  private void walk(String tree, int number, boolean rowids, List<Entry> found) {
    if (!(sheets.get(number) instanceof Sheet.Tree page)
        || page.rowids() != rowids
        || !page.tidy()
        || !use(tree, number)) {
      tables.damage.putIfAbsent(tree, "Page " + number + ": cannot be read");
      return;
    }
    for (Entry entry : page.entries()) {
      if (!page.leaf()) {
        walk(tree, entry.child(), rowids, found);
      }
      if (page.leaf() || !rowids) {
        follow(tree, entry);
        found.add(Entry.of(entry.rowid(), entry.values()));
      }
    }
    if (!page.leaf()) {
      walk(tree, page.rightChild(), rowids, found);
    }
  }

  private void follow(String tree, Entry entry) {
    int next = entry.chain();
    for (int left = entry.chainPages(); left > 0; left--) {
      next =
          sheets.get(next) instanceof Sheet.Overflow overflow && use(tree, next)
              ? overflow.next()
              : -1;
    }
    if (next != 0) {
      tables.damage.putIfAbsent(tree, "overflow list length is wrong");
    }
  }

  private boolean use(String tree, int page) {
    boolean first = page >= 1 && page <= sheets.count() && used.add(page);
    if (!first) {
      tables.damage.putIfAbsent(tree, "2nd reference to page " + page);
    }
    return first;
  }
}
