package dev.walguard.sqlite.engine;

import dev.walguard.sqlite.check.TreeRules;
import java.util.Optional;
import java.util.regex.Pattern;

/** Works out from a column's declaration what SQLite's integrity check demands of its values. */
final class ColumnRules {
  private static final Pattern NUMBER = Pattern.compile("(?i)-?\\d{1,18}|true|false");
  private static final Pattern FRACTION = Pattern.compile("-?\\d{1,18}\\.\\d{1,18}");
  private static final Pattern STRING = Pattern.compile("'[^']*+'");

  private ColumnRules() {}

  /** {@code defaultValue} is the text of the DEFAULT clause, if there is one. */
  static TreeRules.Column of(
      String declaredType, boolean strict, boolean notNull, Optional<String> defaultValue) {
    String type = upperCase(declaredType);
    TreeRules.Accepts accepts = strict ? ofStrictType(type) : ofAffinity(type);
    return new TreeRules.Column(
        notNull,
        accepts,
        defaultValue.isEmpty() ? TreeRules.Default.NULL : ofDefault(defaultValue.get(), accepts));
  }

  /** Changes only ASCII letters, as SQLite does. */
  static String upperCase(String text) {
    char[] letters = text.toCharArray();
    for (int i = 0; i < letters.length; i++) {
      letters[i] = letters[i] < 0x80 ? Character.toUpperCase(letters[i]) : letters[i];
    }
    return new String(letters);
  }

  private static TreeRules.Accepts ofStrictType(String type) {
    return switch (type) {
      case "INT", "INTEGER" -> TreeRules.Accepts.INTEGERS;
      case "REAL" -> TreeRules.Accepts.NUMBERS;
      case "TEXT" -> TreeRules.Accepts.TEXT;
      case "BLOB" -> TreeRules.Accepts.BLOBS;
      default -> TreeRules.Accepts.ANYTHING;
    };
  }

  private static TreeRules.Accepts ofAffinity(String type) {
    if (type.contains("INT")) {
      return TreeRules.Accepts.NO_NUMERIC_TEXT;
    }
    if (type.contains("CHAR") || type.contains("CLOB") || type.contains("TEXT")) {
      return TreeRules.Accepts.NO_NUMBERS;
    }
    return type.isEmpty() || type.contains("BLOB")
        ? TreeRules.Accepts.ANYTHING
        : TreeRules.Accepts.NO_NUMERIC_TEXT;
  }

  /** Accepts only the plain literals that fit the column without any conversion. */
  private static TreeRules.Default ofDefault(String text, TreeRules.Accepts accepts) {
    if (text.equalsIgnoreCase("NULL")) {
      return TreeRules.Default.NULL;
    }
    boolean integer = NUMBER.matcher(text).matches();
    boolean number = integer || FRACTION.matcher(text).matches();
    boolean string = STRING.matcher(text).matches();
    boolean valid =
        switch (accepts) {
          case ANYTHING, NO_NUMERIC_TEXT -> number || string;
          case NO_NUMBERS, TEXT -> string;
          case INTEGERS -> integer;
          case NUMBERS -> number;
          case BLOBS -> false;
        };
    return valid ? TreeRules.Default.VALID : TreeRules.Default.UNKNOWN;
  }
}
