package dev.walguard.domain.salvage;

import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Machine;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Builds record layouts, keys and cells for tests that need no whole database. */
final class KeyedRecords {
  static final RecordLayout ROWIDS = shape(RecordLayout.Kind.TABLE, 0, column(""));

  private KeyedRecords() {}

  static RecordLayout.Field column(String type) {
    return new RecordLayout.Field("c", 0, type, false, false, "BINARY", false);
  }

  static RecordLayout.Field keyColumn(String collation, boolean descending) {
    return new RecordLayout.Field("k", 0, "", false, false, collation, descending);
  }

  static RecordLayout shape(RecordLayout.Kind kind, int keyFields, RecordLayout.Field... fields) {
    return new RecordLayout("t", "t", kind, List.of(fields), keyFields, false);
  }

  static RecordKey key(Object... values) {
    return new RecordKey(0, Entry.of(0, values).values());
  }

  /** A leaf of these entries. Page 2 is there for an overflow chain of one page. */
  static TreePage leaf(List<Entry> entries) throws IOException {
    Machine machine = new Machine();
    Sheets sheets =
        new Sheets(Sheets.NEW_HEADER)
            .set(2, new Sheet.Overflow(0))
            .set(3, Sheet.leaf(true, entries));
    Path file = machine.disk.folder(Path.of("/")).resolve("leaf");
    machine.disk.write(file, sheets.bytes());
    return machine
        .start("reader")
        .port(PageFiles.class)
        .open(file)
        .pages(sheets.header.geometry())
        .tree(3)
        .orElseThrow();
  }

  static List<Cell> cells(Entry... entries) throws IOException {
    return leaf(List.of(entries)).cells();
  }
}
