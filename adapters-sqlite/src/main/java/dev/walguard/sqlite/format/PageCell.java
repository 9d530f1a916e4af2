package dev.walguard.sqlite.format;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.SqlValue;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A cell, decoded from the bytes of a b-tree page. The overflow pages of a long record are read
 * only when they are needed.
 */
final class PageCell implements Cell {
  private static final long[] NO_TYPES = new long[0];

  private final FilePages file;
  private final byte[] page;
  final int start;
  int end;
  boolean besideDamage;
  private int child;
  private long rowid;
  private long size;
  private int record;
  private int local;
  private int header;
  private int columns;
  private long @Nullable [] types;

  private PageCell(FilePages file, byte[] page, int start) {
    this.file = file;
    this.page = page;
    this.start = start;
  }

  /** Null unless a well-formed cell starts there and ends by {@code limit}. */
  static @Nullable PageCell at(
      FilePages file, byte[] page, int start, int limit, boolean rowids, boolean leaf)
      throws IOException {
    PageCell cell = new PageCell(file, page, start);
    return start + 4 <= limit && cell.parse(limit, rowids, leaf) ? cell : null;
  }

  private boolean parse(int limit, boolean rowids, boolean leaf) throws IOException {
    int at = start;
    if (!leaf) {
      child = (int) Varints.fixed(page, at, 4);
      at += 4;
    }
    boolean hasRecord = leaf || !rowids;
    for (int field = hasRecord ? 0 : 1; field < (rowids ? 2 : 1); field++) {
      int length = Varints.lengthAt(page, at, limit);
      if (length < 0) {
        return false;
      }
      if (field == 0) {
        size = Varints.read(page, at, length);
      } else {
        rowid = Varints.read(page, at, length);
      }
      at += length;
    }
    end = at;
    return !hasRecord || parseRecord(limit, rowids);
  }

  private boolean parseRecord(int limit, boolean rowids) throws IOException {
    if (size < 2 || size > Integer.MAX_VALUE) {
      return false;
    }
    record = end;
    local = Records.localBytes(size, file.geometry().usable(), rowids);
    end = Math.max(start + 4, record + local + (local < size ? 4 : 0));
    header = end > limit ? -1 : Records.headerLength(page, record, record + local, size);
    if (header < 0) {
      return false;
    }
    if (header <= local) {
      columns = Records.columns(page, record, header, size);
    } else {
      byte[] head = prefix(header);
      columns = head.length < header ? 0 : Math.max(0, Records.columns(head, 0, header, size));
      types = columns == 0 ? NO_TYPES : Records.types(head, 0, columns);
    }
    return columns >= 0;
  }

  @Override
  public long rowid() {
    return rowid;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public int child() {
    return child;
  }

  @Override
  public int firstOverflowPage() {
    return local < size ? (int) Varints.fixed(page, record + local, 4) : 0;
  }

  @Override
  public int overflowPages() {
    if (local == size) {
      return 0;
    }
    int capacity = file.geometry().usable() - 4;
    return (int) ((size - local + capacity - 1) / capacity);
  }

  @Override
  public int columns() {
    return columns;
  }

  @Override
  public SqlValue.Storage storage(int column) {
    return Records.storage(types()[column]);
  }

  @Override
  public OptionalLong lastInteger() throws IOException {
    if (local == size && page[record + header - 2] >= 0) {
      return Records.lastInteger(page, record, header, record + local);
    }
    List<SqlValue> values = values((int) size);
    SqlValue last =
        values.size() == columns && columns > 0 ? values.get(columns - 1) : SqlValue.NULL;
    return last.storage() == SqlValue.Storage.INTEGER
        ? OptionalLong.of(last.bits())
        : OptionalLong.empty();
  }

  @Override
  public boolean besideDamage() {
    return besideDamage;
  }

  @Override
  public void writeTo(Sink sink) throws IOException {
    if (stream(sink, size) < size) {
      throw new EOFException("an overflow chain ends early");
    }
  }

  @Override
  public List<SqlValue> values(int maxBytes) throws IOException {
    if (local == size || maxBytes <= local) {
      return Records.values(page, record + header, record + local, types());
    }
    byte[] bytes = prefix(maxBytes);
    return Records.values(bytes, header, bytes.length, types());
  }

  private long[] types() {
    if (types == null) {
      types = Records.types(page, record, columns);
    }
    return types;
  }

  private byte[] prefix(int length) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    stream(bytes::write, Math.min(length, size));
    return bytes.toByteArray();
  }

  /**
   * Passes the record's bytes to the sink, and returns how many. It stops before an overflow page
   * whose link is wrong, because that page's content cannot be trusted either.
   */
  private long stream(Sink sink, long wanted) throws IOException {
    sink.accept(page, record, local);
    long done = local;
    int next = firstOverflowPage();
    for (int steps = 0; done < wanted && steps < file.count(); steps++) {
      byte[] overflow = file.completePage(next);
      int length = (int) Math.min(file.geometry().usable() - 4, size - done);
      next = overflow == null ? -1 : (int) Varints.fixed(overflow, 0, 4);
      if (overflow == null
          || next < 0
          || next > file.count()
          || (next == 0) != (done + length == size)) {
        break;
      }
      sink.accept(overflow, 4, length);
      done += length;
    }
    return done;
  }
}
