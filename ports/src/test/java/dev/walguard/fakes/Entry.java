package dev.walguard.fakes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.ports.format.Row;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * A cell of a fake page.
 *
 * @param child the page to its left, on an interior page
 * @param chain the first page of its overflow chain, which then stands for its last value
 */
public record Entry(
    long rowid, List<SqlValue> values, int child, int chain, int chainPages, boolean besideDamage)
    implements Row {
  public Entry {
    values = List.copyOf(values);
  }

  /** Values are null, numbers, strings, arrays of bytes or data. */
  public static Entry of(long rowid, Object... values) {
    return of(rowid, Arrays.stream(values).map(Entry::sqlValue).toList());
  }

  public static Entry of(long rowid, List<SqlValue> values) {
    return new Entry(rowid, values, 0, 0, 0, false);
  }

  static Entry copyOf(Row row) throws IOException {
    row.writeTo((bytes, offset, length) -> {});
    return of(row.rowid(), row.values(Integer.MAX_VALUE));
  }

  public static SqlValue sqlValue(Object value) {
    if (value == null || value instanceof SqlValue) {
      return value == null ? SqlValue.NULL : (SqlValue) value;
    }
    if (value instanceof Number number) {
      return value instanceof Double
          ? SqlValue.real(number.doubleValue())
          : SqlValue.integer(number.longValue());
    }
    return value instanceof byte[] blob
        ? SqlValue.blob(blob)
        : SqlValue.text((String) value, UTF_8);
  }

  static String text(SqlValue value) {
    return switch (value.storage()) {
      case NULL -> "null";
      case INTEGER -> Long.toString(value.bits());
      case REAL -> Double.toString(value.asReal());
      case TEXT, BLOB -> new String(value.bytes(), UTF_8);
    };
  }

  public Entry withChild(int page) {
    return new Entry(rowid, values, page, chain, chainPages, besideDamage);
  }

  public Entry withChain(int first, int pages) {
    return new Entry(rowid, values, child, first, pages, besideDamage);
  }

  public Entry nextToDamage() {
    return new Entry(rowid, values, child, chain, chainPages, true);
  }

  @Override
  public long size() {
    return record().length;
  }

  @Override
  public void writeTo(Sink sink) throws IOException {
    byte[] record = record();
    sink.accept(record, 0, record.length);
  }

  @Override
  public List<SqlValue> values(int maxBytes) {
    return values;
  }

  private byte[] record() {
    ByteBuffer record =
        ByteBuffer.allocate(values.stream().mapToInt(value -> 13 + value.bytes().length).sum());
    values.forEach(
        value ->
            record
                .put((byte) value.storage().ordinal())
                .putLong(value.bits())
                .putInt(value.bytes().length)
                .put(value.bytes()));
    return record.array();
  }
}
