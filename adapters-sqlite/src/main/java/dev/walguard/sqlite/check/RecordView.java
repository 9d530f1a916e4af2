package dev.walguard.sqlite.check;

/** The fields of one record after another, read where they lie. It is for one thread. */
final class RecordView {
  static final int NULL = 0;
  static final int REAL = 7;

  /** Serial types from this one up are blobs if they are even, and text if they are odd. */
  static final int FIRST_VARIABLE = 12;

  private static final byte[] FIXED_LENGTHS = {0, 1, 2, 3, 4, 6, 8, 8, 0, 0};

  byte[] bytes = new byte[0];
  int count;

  /** Each field's serial type. */
  int[] types = new int[0];

  /** Each field's offset in {@link #bytes}, followed by the offset of the record's end. */
  int[] offsets = new int[0];

  static boolean isText(int type) {
    return type >= FIRST_VARIABLE && (type & 1) == 1;
  }

  static boolean isInteger(int type) {
    return type != NULL && type != REAL && type < FIRST_VARIABLE;
  }

  /** Returns the length of the header of the record at this offset, or doubts a very long one. */
  static int headerLength(byte[] buffer, int start) throws Doubt {
    int first = buffer[start];
    if (first >= 0) {
      return first;
    }
    Doubt.unless(first != (byte) 0x80 && buffer[start + 1] >= 0);
    return ((first & 0x7f) << 7) | buffer[start + 1];
  }

  /**
   * Reads the header of a record, which must be in the buffer, and proves that it describes exactly
   * {@code size} bytes in at least one and at most {@code maxFields} fields.
   */
  void read(byte[] buffer, int start, int size, int maxFields) throws Doubt {
    if (types.length < maxFields) {
      types = new int[maxFields];
      offsets = new int[maxFields + 1];
    }
    int[] found = types;
    int[] places = offsets;
    int length = headerLength(buffer, start);
    Doubt.unless(length <= size);
    int headerEnd = start + length;
    int at = start + (buffer[start] < 0 ? 2 : 1);
    int left = size - length;
    int fields = 0;
    while (at < headerEnd && fields < maxFields) {
      int type = buffer[at++];
      if (type < 0) {
        Doubt.unless(type != (byte) 0x80);
        type &= 0x7f;
        for (int next = -1; next < 0; type = (type << 7) | (next & 0x7f)) {
          Doubt.unless(type < 1 << 24);
          next = buffer[at++];
        }
      }
      places[fields] = start + size - left;
      found[fields++] = type;
      if (type >= FIRST_VARIABLE) {
        left -= (type - FIRST_VARIABLE) >>> 1;
      } else {
        Doubt.unless(type < FIXED_LENGTHS.length);
        left -= FIXED_LENGTHS[type];
      }
      Doubt.unless(left >= 0);
    }
    Doubt.unless(at == headerEnd && left == 0 && fields > 0);
    places[fields] = start + size;
    bytes = buffer;
    count = fields;
  }

  long integer(int field) {
    int type = types[field];
    return type > REAL ? type - 8 : bigEndian(field);
  }

  /** SQLite reads a NaN as NULL, and never stores one. */
  double real(int field) throws Doubt {
    double value = Double.longBitsToDouble(bigEndian(field));
    Doubt.unless(!Double.isNaN(value));
    return value;
  }

  private long bigEndian(int field) {
    int end = offsets[field + 1];
    int at = offsets[field];
    long value = bytes[at];
    while (++at < end) {
      value = (value << 8) | (bytes[at] & 0xff);
    }
    return value;
  }
}
