package dev.walguard.cli;

import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Prints the values of a row, as SQL literals or as JSON. */
final class RowText {
  private static final int MAX_LITERAL_LENGTH = 200;

  private RowText() {}

  /** Lists each column with its value. Long values are shortened. */
  static String text(List<String> columns, List<@Nullable Object> values) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> columns.get(i) + " = " + shortened(literal(values.get(i))))
        .collect(Collectors.joining(", "));
  }

  /** Lists the columns whose values differ, each with both values. */
  static String difference(
      List<String> columns, List<@Nullable Object> before, List<@Nullable Object> after) {
    return differing(before, after)
        .mapToObj(
            i ->
                "%s from %s to %s"
                    .formatted(
                        columns.get(i),
                        shortened(literal(before.get(i))),
                        shortened(literal(after.get(i)))))
        .collect(Collectors.joining(", "));
  }

  /**
   * A blob is an object with its bytes in {@code hex}, and an infinite number one with {@code
   * real}. Empty for a row that does not exist.
   */
  static Optional<Json> json(List<String> columns, List<@Nullable Object> values) {
    Json row = new Json();
    for (int i = 0; i < values.size(); i++) {
      Object value = values.get(i);
      if (value instanceof byte[] blob) {
        value = new Json().put("hex", HexFormat.of().formatHex(blob));
      } else if (value instanceof Double real && real.isInfinite()) {
        value = new Json().put("real", real.toString());
      }
      row.put(columns.get(i), Optional.ofNullable(value));
    }
    return values.isEmpty() ? Optional.empty() : Optional.of(row);
  }

  static List<String> differingColumns(
      List<String> columns, List<@Nullable Object> one, List<@Nullable Object> other) {
    return differing(one, other).mapToObj(columns::get).toList();
  }

  private static IntStream differing(List<@Nullable Object> one, List<@Nullable Object> other) {
    return IntStream.range(0, one.size())
        .filter(i -> !Objects.deepEquals(one.get(i), other.get(i)));
  }

  private static String literal(@Nullable Object value) {
    if (value instanceof byte[] blob) {
      return "x'"
          + HexFormat.of().formatHex(blob, 0, Math.min(blob.length, MAX_LITERAL_LENGTH))
          + "'";
    }
    return value instanceof String text
        ? "'" + text.replace("'", "''") + "'"
        : value == null ? "NULL" : value.toString();
  }

  private static String shortened(String literal) {
    return literal.codePointCount(0, literal.length()) <= MAX_LITERAL_LENGTH
        ? literal
        : literal.substring(0, literal.offsetByCodePoints(0, MAX_LITERAL_LENGTH)) + "...";
  }
}
