package dev.walguard.sqlite.format;

/**
 * Reads and writes SQLite's integers: fixed-size big-endian ones, and varints, which have seven
 * bits in each byte and eight in a ninth.
 */
final class Varints {
  private Varints() {}

  /** How many bytes the varint at this offset has; -1 if it runs past {@code limit}. */
  static int lengthAt(byte[] bytes, int offset, int limit) {
    for (int length = 1; offset + length <= limit; length++) {
      if (bytes[offset + length - 1] >= 0 || length == 9) {
        return length;
      }
    }
    return -1;
  }

  static long read(byte[] bytes, int offset, int length) {
    long value = 0;
    for (int i = 0; i < length; i++) {
      value =
          i == 8
              ? (value << 8) | (bytes[offset + i] & 0xff)
              : (value << 7) | (bytes[offset + i] & 0x7f);
    }
    return value;
  }

  static int lengthOf(long value) {
    return Math.min(9, Math.max(1, (Long.SIZE - Long.numberOfLeadingZeros(value) + 6) / 7));
  }

  /** Writes a varint, and returns the offset after it. */
  static int write(byte[] bytes, int offset, long value) {
    int length = lengthOf(value);
    long rest = length == 9 ? value >>> 8 : value >>> 7;
    bytes[offset + length - 1] = (byte) (length == 9 ? value : value & 0x7f);
    for (int i = length - 2; i >= 0; i--, rest >>>= 7) {
      bytes[offset + i] = (byte) (rest | 0x80);
    }
    return offset + length;
  }

  /** A big-endian signed integer of up to eight bytes. */
  static long fixed(byte[] bytes, int offset, int length) {
    long value = bytes[offset];
    for (int i = 1; i < length; i++) {
      value = (value << 8) | (bytes[offset + i] & 0xff);
    }
    return value;
  }

  static int unsignedShort(byte[] bytes, int offset) {
    return ((bytes[offset] & 0xff) << 8) | (bytes[offset + 1] & 0xff);
  }

  static void putFixed(byte[] bytes, int offset, int length, long value) {
    for (int i = 0; i < length; i++) {
      bytes[offset + i] = (byte) (value >>> (8 * (length - 1 - i)));
    }
  }
}
