package dev.walguard.sqlite.history;

import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.PageTable;
import dev.walguard.ports.history.WalCommits;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * Encodes a recorder's state as a series of records, so that saving it appends only what has
 * changed. The first record has all pages and the schema. Each ends with its CRC-32.
 */
public final class StateEncoding {
  /** The last complete state in a file, and how many records led to it. */
  private record Reading(Optional<HistoryRecords.State> state, int records, boolean torn) {}

  /** Opens the encoded state from its start. */
  public interface Source {
    InputStream open() throws IOException;
  }

  private StateEncoding() {}

  /** Writes one record. A {@code first} record needs none before it. */
  public static void write(OutputStream target, HistoryRecords.State state, boolean first)
      throws IOException {
    CheckedOutputStream checked = new CheckedOutputStream(target, new CRC32());
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(checked));
    Fields.writeNumber(out, SegmentLayout.FORMAT);
    Fields.writeNumber(out, state.head().number());
    Fields.writeCommit(out, state.head());
    FileStamp main = state.checkpointedMain().orElse(new FileStamp(0, -1, 0, 0));
    HistoryRecords.ImageAge age = state.imageAge();
    for (long number :
        new long[] {
          state.position().salts(),
          state.position().frames(),
          state.position().checksum(),
          main.inode(),
          main.size(),
          main.modified(),
          main.changed(),
          age.commit(),
          age.time().toEpochMilli(),
          age.imageBytes(),
          age.bytesSince(),
          age.segmentsSince()
        }) {
      out.writeLong(number);
    }
    Fields.writeText(out, state.installation());
    if (first) {
      writeSchema(out, state.schema());
    }
    PageTable table = state.pages();
    BitSet pages = table.takeUnsaved();
    if (first) {
      pages.set(1, table.pageCount() + 1);
    }
    Fields.writeNumber(out, table.pageCount());
    Fields.writeNumber(out, pages.cardinality());
    for (int page = pages.nextSetBit(0); page >= 0; page = pages.nextSetBit(page + 1)) {
      out.writeInt(page);
      Fields.writeHash(out, table.hash(page));
      out.writeInt(table.root(page));
    }
    out.flush();
    out.writeInt((int) checked.getChecksum().getValue());
    out.flush();
  }

  /**
   * Returns the state of the last complete record. A torn record has changed the pages already, so
   * the rest is then read again.
   */
  public static Optional<HistoryRecords.State> read(Source source) throws IOException {
    Reading all = read(source, Integer.MAX_VALUE);
    return all.torn ? read(source, all.records).state : all.state;
  }

  private static Reading read(Source source, int maxRecords) throws IOException {
    Optional<HistoryRecords.State> state = Optional.empty();
    int records = 0;
    try (InputStream file = source.open()) {
      CheckedInputStream checked = new CheckedInputStream(new UnlockedInput(file), new CRC32());
      DataInputStream in = new DataInputStream(checked);
      for (int format; records < maxRecords && (format = in.read()) >= 0; records++) {
        Fields.require(format == SegmentLayout.FORMAT, "the state has another format");
        HistoryRecords.State next = readRecord(in, state);
        Fields.require(
            (int) checked.getChecksum().getValue() == in.readInt(),
            "the state does not match its checksum");
        checked.getChecksum().reset();
        next.pages().takeUnsaved();
        state = Optional.of(next);
      }
      return new Reading(state, records, /* torn= */ false);
    } catch (EOFException | HistoryFormat.Damaged e) {
      return new Reading(Optional.empty(), records, /* torn= */ true);
    }
  }

  private static HistoryRecords.State readRecord(
      DataInputStream in, Optional<HistoryRecords.State> before) throws IOException {
    CommitRecord head = Fields.readCommit(in, Fields.readNumber(in, Long.MAX_VALUE), List.of());
    WalCommits.Position position =
        new WalCommits.Position(in.readLong(), in.readLong(), in.readLong());
    FileStamp main = new FileStamp(in.readLong(), in.readLong(), in.readLong(), in.readLong());
    HistoryRecords.ImageAge age =
        new HistoryRecords.ImageAge(
            in.readLong(),
            Instant.ofEpochMilli(in.readLong()),
            in.readLong(),
            in.readLong(),
            in.readLong());
    String installation = Fields.readText(in);
    List<SchemaRow> schema = before.isPresent() ? before.get().schema() : readSchema(in);
    PageTable table = before.map(HistoryRecords.State::pages).orElseGet(PageTable::new);
    int pageCount = Fields.readInt(in, head.pageCount());
    Fields.require(pageCount == 0 || pageCount == head.pageCount(), "the state has two sizes");
    table.resize(pageCount);
    for (int left = Fields.readInt(in, pageCount); left > 0; left--) {
      int page = in.readInt();
      Fields.require(page >= 1 && page <= pageCount, "the state names a page that does not exist");
      table.setHash(page, Fields.readHash(in));
      table.setRoot(page, in.readInt());
    }
    return new HistoryRecords.State(
        head,
        position,
        Optional.of(main).filter(stamp -> stamp.size() >= 0),
        installation,
        age,
        schema,
        table);
  }

  private static void writeSchema(DataOutputStream out, List<SchemaRow> schema) throws IOException {
    Fields.writeNumber(out, schema.size());
    for (SchemaRow row : schema) {
      for (String text : List.of(row.type(), row.name(), row.table(), row.sql().orElse(""))) {
        Fields.writeText(out, text);
      }
      out.writeInt(row.root());
    }
  }

  private static List<SchemaRow> readSchema(DataInputStream in) throws IOException {
    List<SchemaRow> schema = new ArrayList<>();
    for (int left = Fields.readInt(in, Integer.MAX_VALUE); left > 0; left--) {
      String type = Fields.readText(in);
      String name = Fields.readText(in);
      String table = Fields.readText(in);
      Optional<String> sql = Optional.of(Fields.readText(in)).filter(text -> !text.isEmpty());
      schema.add(new SchemaRow(type, name, table, in.readInt(), sql));
    }
    return schema;
  }
}
