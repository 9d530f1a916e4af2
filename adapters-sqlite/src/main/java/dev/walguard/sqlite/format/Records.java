package dev.walguard.sqlite.format;

import dev.walguard.ports.format.SqlValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;

/** Decodes and encodes SQLite's record format: a header of serial types, followed by the values. */
final class Records {
  /** Three bytes for each of SQLite's 32,767 columns, and the header's own length. */
  static final int MAX_HEADER_LENGTH = 98_307;

  private static final int[] NUMBER_BYTES = {0, 1, 2, 3, 4, 6, 8, 8, 0, 0};
  private static final int REAL = 7;
  private static final int ZERO = 8;
  private static final int FIRST_BLOB = 12;

  private Records() {}

  /** The header's length; -1 if no record of this size can start so. */
  static int headerLength(byte[] bytes, int offset, int limit, long size) {
    boolean oneByte = offset < limit && bytes[offset] >= 0;
    int length = oneByte ? 1 : Varints.lengthAt(bytes, offset, limit);
    long header = oneByte ? bytes[offset] : length < 0 ? -1 : Varints.read(bytes, offset, length);
    return header <= length || header > size || header > MAX_HEADER_LENGTH ? -1 : (int) header;
  }

  /** The number of columns; -1 unless the header and the values make up exactly {@code size}. */
  static int columns(byte[] bytes, int offset, int header, long size) {
    int end = offset + header;
    long total = header;
    int columns = 0;
    for (int at = offset + Varints.lengthAt(bytes, offset, end); at < end; columns++) {
      // Most serial types are one byte, and this loop runs for every value of a file.
      int length = 1;
      long type = bytes[at];
      if (type < 0) {
        length = Varints.lengthAt(bytes, at, end);
        type = length < 0 ? -1 : Varints.read(bytes, at, length);
      }
      long valueBytes = type < 0 || type == 10 || type == 11 ? Long.MAX_VALUE : bytesOf(type);
      if (valueBytes > size) {
        return -1;
      }
      total += valueBytes;
      at += length;
    }
    return total == size ? columns : -1;
  }

  /** The serial types of a header that {@link #columns} accepted. */
  static long[] types(byte[] bytes, int offset, int columns) {
    long[] types = new long[columns];
    int at = offset + Varints.lengthAt(bytes, offset, bytes.length);
    for (int i = 0; i < columns; i++) {
      int length = Varints.lengthAt(bytes, at, bytes.length);
      types[i] = Varints.read(bytes, at, length);
      at += length;
    }
    return types;
  }

  static SqlValue.Storage storage(long type) {
    if (type >= FIRST_BLOB) {
      return type % 2 == 0 ? SqlValue.Storage.BLOB : SqlValue.Storage.TEXT;
    }
    if (type == 0) {
      return SqlValue.Storage.NULL;
    }
    return type == REAL ? SqlValue.Storage.REAL : SqlValue.Storage.INTEGER;
  }

  /** The values that start before {@code limit}. Text or a blob that crosses it is cut there. */
  static List<SqlValue> values(byte[] bytes, int start, int limit, long[] types) {
    List<SqlValue> values = new ArrayList<>(types.length);
    long at = start;
    for (long type : types) {
      long end = at + bytesOf(type);
      if (end > limit && (type < FIRST_BLOB || at >= limit)) {
        break;
      }
      values.add(value(type, bytes, (int) at, (int) (Math.min(end, limit) - at)));
      at = end;
    }
    return values;
  }

  /** The last value of a well-formed record that lies whole in the array, if that is an integer. */
  static OptionalLong lastInteger(byte[] bytes, int record, int header, int end) {
    int type = bytes[record + header - 1];
    // An integer's serial type is one byte, and the byte before it ends the previous one.
    if (bytes[record + header - 2] < 0 || type < 0 || storage(type) != SqlValue.Storage.INTEGER) {
      return OptionalLong.empty();
    }
    int length = NUMBER_BYTES[type];
    return OptionalLong.of(length == 0 ? type - ZERO : Varints.fixed(bytes, end - length, length));
  }

  private static SqlValue value(long type, byte[] bytes, int offset, int length) {
    return switch (storage(type)) {
      case NULL -> SqlValue.NULL;
      case INTEGER ->
          SqlValue.integer(length == 0 ? type - ZERO : Varints.fixed(bytes, offset, length));
      case REAL -> SqlValue.real(Double.longBitsToDouble(Varints.fixed(bytes, offset, length)));
      case TEXT -> SqlValue.text(Arrays.copyOfRange(bytes, offset, offset + length));
      case BLOB -> SqlValue.blob(Arrays.copyOfRange(bytes, offset, offset + length));
    };
  }

  static byte[] encode(List<SqlValue> values) {
    long[] types = values.stream().mapToLong(Records::typeOf).toArray();
    int typeBytes = Arrays.stream(types).mapToInt(Varints::lengthOf).sum();
    int header = typeBytes + Varints.lengthOf(typeBytes + Varints.lengthOf(typeBytes + 1L));
    byte[] record =
        new byte[Math.toIntExact(header + Arrays.stream(types).map(Records::bytesOf).sum())];
    int typeAt = Varints.write(record, 0, header);
    int valueAt = header;
    for (int i = 0; i < types.length; i++) {
      int length = (int) bytesOf(types[i]);
      typeAt = Varints.write(record, typeAt, types[i]);
      if (types[i] < FIRST_BLOB) {
        Varints.putFixed(record, valueAt, length, values.get(i).bits());
      } else {
        System.arraycopy(values.get(i).bytes(), 0, record, valueAt, length);
      }
      valueAt += length;
    }
    return record;
  }

  /**
   * The integers 0 and 1 are stored in one byte, because the serial types 8 and 9 do not exist in
   * every schema format.
   */
  private static long typeOf(SqlValue value) {
    return switch (value.storage()) {
      case NULL -> 0;
      case REAL -> REAL;
      case BLOB -> FIRST_BLOB + 2L * value.bytes().length;
      case TEXT -> FIRST_BLOB + 1 + 2L * value.bytes().length;
      case INTEGER -> {
        int bits =
            Long.SIZE
                + 1
                - Long.numberOfLeadingZeros(value.bits() < 0 ? ~value.bits() : value.bits());
        int type = 1;
        while (NUMBER_BYTES[type] * 8 < bits) {
          type++;
        }
        yield type;
      }
    };
  }

  private static long bytesOf(long type) {
    return type < NUMBER_BYTES.length ? NUMBER_BYTES[(int) type] : (type - FIRST_BLOB) / 2;
  }

  /** How much of a record stays on its b-tree page. */
  static int localBytes(long size, int usable, boolean rowids) {
    int maxLocal = rowids ? usable - 35 : (usable - 12) * 64 / 255 - 23;
    if (size <= maxLocal) {
      return (int) size;
    }
    int minLocal = (usable - 12) * 32 / 255 - 23;
    int filling = minLocal + (int) ((size - minLocal) % (usable - 4));
    return filling <= maxLocal ? filling : minLocal;
  }
}
