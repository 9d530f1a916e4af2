package dev.walguard.ports.pages;

import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A stored value. Text keeps its bytes, in the database's encoding, valid or not. */
public final class Datum {
  /** SQLite's storage classes. */
  public enum Storage {
    NULL,
    INTEGER,
    REAL,
    TEXT,
    BLOB
  }

  private static final byte[] NO_BYTES = new byte[0];
  public static final Datum NULL = new Datum(Storage.NULL, 0, NO_BYTES);

  private final Storage storage;
  private final long bits;
  private final byte[] bytes;

  private Datum(Storage storage, long bits, byte[] bytes) {
    this.storage = storage;
    this.bits = bits;
    this.bytes = bytes;
  }

  public static Datum integer(long value) {
    return new Datum(Storage.INTEGER, value, NO_BYTES);
  }

  public static Datum real(double value) {
    return new Datum(Storage.REAL, Double.doubleToRawLongBits(value), NO_BYTES);
  }

  /** Takes the array over. */
  public static Datum text(byte[] bytes) {
    return new Datum(Storage.TEXT, 0, bytes);
  }

  public static Datum text(String text, Charset encoding) {
    return text(text.getBytes(encoding));
  }

  /** Takes the array over. */
  public static Datum blob(byte[] bytes) {
    return new Datum(Storage.BLOB, 0, bytes);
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
    return other instanceof Datum that
        && storage == that.storage
        && bits == that.bits
        && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return Objects.hash(storage, bits, Arrays.hashCode(bytes));
  }
}
