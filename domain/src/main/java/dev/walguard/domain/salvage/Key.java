package dev.walguard.domain.salvage;

import dev.walguard.ports.format.SqlValue;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/** Where a record stands in its tree: a rowid, or else the key's values. */
record Key(long rowid, List<SqlValue> values) {
  static final Key NONE = ofRowid(0);

  static Key ofRowid(long rowid) {
    return new Key(rowid, List.of());
  }

  String describe(Charset encoding) {
    if (values.isEmpty()) {
      return Long.toString(rowid);
    }
    return values.stream()
        .map(value -> describe(value, encoding))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private static String describe(SqlValue value, Charset encoding) {
    byte[] start = Arrays.copyOf(value.bytes(), Math.min(value.bytes().length, 200));
    return switch (value.storage()) {
      case NULL -> "NULL";
      case INTEGER -> Long.toString(value.bits());
      case REAL -> Double.toString(value.asReal());
      case TEXT -> "'" + new String(start, encoding).replace("'", "''") + "'";
      case BLOB -> "x'" + HexFormat.of().formatHex(start) + "'";
    };
  }
}
