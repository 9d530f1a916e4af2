package dev.walguard.ports.format;

import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A value as SQLite stores it in a record. Text keeps its bytes in the database's encoding, whether
 * or not they are valid in it.
 */
public final class SqlValue {
  /** SQLite's storage classes. */
  public enum Storage {
    NULL,
    INTEGER,
    REAL,
    TEXT,
    BLOB
  }

  private static final byte[] NO_BYTES = new byte[0];
  public static final SqlValue NULL = new SqlValue(Storage.NULL, 0, NO_BYTES);

  private final Storage storage;
  private final long bits;
  private final byte[] bytes;

  private SqlValue(Storage storage, long bits, byte[] bytes) {
    this.storage = storage;
    this.bits = bits;
    this.bytes = bytes;
  }

  public static SqlValue integer(long value) {
    return new SqlValue(Storage.INTEGER, value, NO_BYTES);
  }

  public static SqlValue real(double value) {
    return new SqlValue(Storage.REAL, Double.doubleToRawLongBits(value), NO_BYTES);
  }

  /** Wraps the array without copying it, so the caller must not change it afterwards. */
  public static SqlValue text(byte[] bytes) {
    return new SqlValue(Storage.TEXT, 0, bytes);
  }

  public static SqlValue text(String text, Charset encoding) {
    return text(text.getBytes(encoding));
  }

  /** Wraps the array without copying it, so the caller must not change it afterwards. */
  public static SqlValue blob(byte[] bytes) {
    return new SqlValue(Storage.BLOB, 0, bytes);
  }

  public Storage storage() {
    return storage;
  }

  /** An integer's value, or a real's bits. */
  public long bits() {
    return bits;
  }

  public double asReal() {
    return storage == Storage.REAL ? Double.longBitsToDouble(bits) : (double) bits;
  }

  /** The array itself, which must not be changed. */
  public byte[] bytes() {
    return bytes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SqlValue that
        && storage == that.storage
        && bits == that.bits
        && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return Objects.hash(storage, bits, Arrays.hashCode(bytes));
  }
}
