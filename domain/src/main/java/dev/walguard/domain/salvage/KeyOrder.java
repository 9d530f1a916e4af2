package dev.walguard.domain.salvage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Compares the keys of one table or index as SQLite does, under its built-in collations BINARY,
 * NOCASE and RTRIM.
 */
final class KeyOrder implements Comparator<RecordKey> {
  /** The longest record whose values are read into memory. */
  static final int MAX_BYTES = 32 << 20;

  private enum Collation {
    BINARY,
    NOCASE,
    RTRIM,
    UNKNOWN
  }

  private final List<RecordLayout.Field> fields;
  private final List<Collation> collations;
  private final Charset encoding;

  KeyOrder(RecordLayout shape, Charset encoding) {
    this.fields = shape.fields().subList(0, shape.keyFields());
    this.collations =
        fields.stream()
            .map(
                field ->
                    Arrays.stream(Collation.values())
                        .filter(known -> known.name().equalsIgnoreCase(field.collation()))
                        .findFirst()
                        .orElse(Collation.UNKNOWN))
            .toList();
    this.encoding = encoding;
  }

  /**
   * Whether every key column has a built-in collation. If not, {@link #compare} can only tell equal
   * keys from unequal ones.
   */
  boolean isKnown() {
    return !collations.contains(Collation.UNKNOWN);
  }

  /** Reads a cell's key. Returns empty if part of the key cannot be read. */
  Optional<RecordKey> keyOf(Cell cell) throws IOException {
    if (fields.isEmpty()) {
      return Optional.of(RecordKey.ofRowid(cell.rowid()));
    }
    List<SqlValue> values = cell.values(0);
    // The last value that is stored on the page may continue in the overflow chain.
    if (values.size() <= fields.size() && cell.overflowPages() > 0) {
      values = cell.values(MAX_BYTES);
    }
    return values.size() < fields.size()
        ? Optional.empty()
        : Optional.of(new RecordKey(0, List.copyOf(values.subList(0, fields.size()))));
  }

  @Override
  public int compare(RecordKey left, RecordKey right) {
    for (int i = 0; i < fields.size(); i++) {
      int order = compare(left.values().get(i), right.values().get(i), collations.get(i));
      if (order != 0) {
        return fields.get(i).descending() ? -order : order;
      }
    }
    return Long.compare(left.rowid(), right.rowid());
  }

  private int compare(SqlValue left, SqlValue right, Collation collation) {
    if (storageClassRank(left) != storageClassRank(right)) {
      return Integer.compare(storageClassRank(left), storageClassRank(right));
    }
    return switch (left.storage()) {
      case NULL -> 0;
      case INTEGER, REAL -> compareNumbers(left, right);
      case BLOB -> Arrays.compareUnsigned(left.bytes(), right.bytes());
      case TEXT -> compareText(left.bytes(), right.bytes(), collation);
    };
  }

  private static int storageClassRank(SqlValue value) {
    return switch (value.storage()) {
      case NULL -> 0;
      case INTEGER, REAL -> 1;
      case TEXT -> 2;
      case BLOB -> 3;
    };
  }

  private static int compareNumbers(SqlValue left, SqlValue right) {
    // Adding zero makes -0.0 equal to 0.0.
    int asDoubles = Double.compare(left.asReal() + 0.0, right.asReal() + 0.0);
    return asDoubles != 0 || !Double.isFinite(left.asReal())
        ? asDoubles
        : exact(left).compareTo(exact(right));
  }

  private static BigDecimal exact(SqlValue number) {
    return number.storage() == SqlValue.Storage.INTEGER
        ? BigDecimal.valueOf(number.bits())
        : new BigDecimal(number.asReal());
  }

  private int compareText(byte[] left, byte[] right, Collation collation) {
    return switch (collation) {
      case BINARY, UNKNOWN -> Arrays.compareUnsigned(left, right);
      case RTRIM -> Arrays.compareUnsigned(trimmed(utf8(left)), trimmed(utf8(right)));
      case NOCASE -> compareFolded(utf8(left), utf8(right));
    };
  }

  /**
   * Compares as SQLite's NOCASE does. Only ASCII letters are folded, and after a NUL in both texts
   * only the lengths are compared.
   */
  private static int compareFolded(byte[] left, byte[] right) {
    for (int i = 0; i < Math.min(left.length, right.length); i++) {
      int order = fold(left[i]) - fold(right[i]);
      if (order != 0 || left[i] == 0) {
        return order != 0 ? order : left.length - right.length;
      }
    }
    return left.length - right.length;
  }

  private static int fold(byte letter) {
    return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter & 0xff;
  }

  private static byte[] trimmed(byte[] text) {
    int length = text.length;
    while (length > 0 && text[length - 1] == ' ') {
      length--;
    }
    return Arrays.copyOf(text, length);
  }

  private byte[] utf8(byte[] text) {
    return encoding.equals(UTF_8) ? text : new String(text, encoding).getBytes(UTF_8);
  }
}
