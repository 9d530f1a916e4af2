package dev.walguard.domain.salvage;

import dev.walguard.ports.format.SqlValue;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The key by which a b-tree orders a record: a rowid, or the key columns of an index or a WITHOUT
 * ROWID table.
 *
 * @param rowid the rowid, or zero if the key has values
 * @param values the key columns, or an empty list if the key is a rowid
 */
record RecordKey(long rowid, List<SqlValue> values) {
  /** A placeholder for the keys of an index, whose order is not checked during the walk. */
  static final RecordKey NONE = ofRowid(0);

  static RecordKey ofRowid(long rowid) {
    return new RecordKey(rowid, List.of());
  }

  /** Formats the key as SQL literals. Each value is cut off after 200 bytes. */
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
