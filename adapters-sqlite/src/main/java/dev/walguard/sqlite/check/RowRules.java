package dev.walguard.sqlite.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Proves that a table's rows meet its NOT NULL constraints and its columns' types. */
final class RowRules {
  private final TreeRules.Column[] columns;
  private final Charset encoding;
  private final boolean[] indexed;

  /** The columns that have any rule, so that the others cost nothing. */
  private final int[] restricted;

  /** The fewest fields that a row may have. Its other columns then take their defaults. */
  private final int minFields;

  RowRules(TreeRules rules, Charset encoding) {
    this.columns = rules.columns().toArray(new TreeRules.Column[0]);
    this.encoding = encoding;
    this.indexed = new boolean[columns.length];
    for (TreeRules.Index index : rules.indexes()) {
      for (int source : index.sources()) {
        if (source != TreeRules.ROWID) {
          indexed[source] = true;
        }
      }
    }
    int[] found = new int[columns.length];
    int count = 0;
    int needed = rules.order().size();
    for (int i = 0; i < columns.length; i++) {
      if (columns[i].notNull() || columns[i].accepts() != TreeRules.Accepts.ANYTHING) {
        found[count++] = i;
      }
      needed = mayBeMissing(i) ? needed : Math.max(needed, i + 1);
    }
    this.restricted = Arrays.copyOf(found, count);
    this.minFields = needed;
  }

  private boolean mayBeMissing(int field) {
    TreeRules.Column column = columns[field];
    return switch (column.missingValue()) {
      case NULL -> !column.notNull();
      case VALID -> !indexed[field];
      case UNKNOWN -> false;
    };
  }

  int fieldCount() {
    return columns.length;
  }

  /** Returns the offset up to which the values are needed for these rules and for the indexes. */
  int neededUpTo(RecordView row) {
    for (int field = row.count - 1; field >= 0; field--) {
      int type = row.types[field];
      if (indexed[field]
          || type == RecordView.REAL
          || (RecordView.isText(type)
              && columns[field].accepts() == TreeRules.Accepts.NO_NUMERIC_TEXT)) {
        return row.offsets[field + 1];
      }
    }
    return 0;
  }

  void check(RecordView row) throws Doubt {
    Doubt.unless(row.count >= minFields);
    for (int field : restricted) {
      if (field >= row.count) {
        return;
      }
      TreeRules.Column column = columns[field];
      int type = row.types[field];
      Doubt.unless(
          type == RecordView.NULL ? !column.notNull() : isAccepted(row, field, column.accepts()));
      if (type == RecordView.REAL) {
        row.real(field);
      }
    }
  }

  private boolean isAccepted(RecordView row, int field, TreeRules.Accepts accepts) {
    int type = row.types[field];
    return switch (accepts) {
      case ANYTHING -> true;
      case NO_NUMBERS -> type >= RecordView.FIRST_VARIABLE;
      case NO_NUMERIC_TEXT ->
          !RecordView.isText(type)
              || !mayBeNumber(row.bytes, row.offsets[field], row.offsets[field + 1]);
      case INTEGERS -> RecordView.isInteger(type);
      case NUMBERS -> type < RecordView.FIRST_VARIABLE;
      case TEXT -> RecordView.isText(type);
      case BLOBS -> type >= RecordView.FIRST_VARIABLE && !RecordView.isText(type);
    };
  }

  /**
   * Returns false only for text that no version of SQLite takes for a number, such as a word or a
   * date. Some versions stop reading at a NUL, or at a wide UTF-16 character.
   */
  private boolean mayBeNumber(byte[] bytes, int start, int end) {
    int width = encoding.equals(UTF_8) ? 1 : 2;
    int low = encoding.equals(StandardCharsets.UTF_16BE) ? 1 : 0;
    boolean hasDigit = false;
    int previous = ' ';
    for (int at = start; at + width <= end; at += width) {
      int c = bytes[at + low];
      if (c == 0 || (width == 2 && bytes[at + 1 - low] != 0)) {
        break;
      }
      boolean digit = c >= '0' && c <= '9';
      boolean sign = (c == '+' || c == '-') && (!hasDigit || previous == 'e' || previous == 'E');
      if (!digit && !sign && c != '.' && c != 'e' && c != 'E' && (c < 0 || c > ' ')) {
        return false;
      }
      hasDigit |= digit;
      previous = c;
    }
    return hasDigit;
  }
}
