package dev.walguard.domain.salvage;

import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.SqlValue;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Grades how well records match the number and the declared types of the columns of one table or
 * index.
 */
final class ShapeMatcher {
  /** How well a record matches, from worst to best. */
  enum Grade {
    /** SQLite could not have written this record into this table or index. */
    IMPOSSIBLE,
    /**
     * SQLite could have written it, but it lacks columns that were added later, or has values of
     * unusual types.
     */
    POSSIBLE,
    /** The record has every column, each with a value of its declared type. */
    NATURAL
  }

  private enum Affinity {
    INTEGER,
    TEXT,
    BLOB,
    ANY,
    NUMERIC
  }

  private final RecordLayout shape;
  private final Affinity[] affinities;
  private final int minColumns;

  ShapeMatcher(RecordLayout shape) {
    this.shape = shape;
    this.affinities =
        shape.fields().stream()
            .map(field -> affinity(field.declaredType()))
            .toArray(Affinity[]::new);
    int least = Math.max(1, shape.keyFields());
    for (int i = 0; i < affinities.length; i++) {
      RecordLayout.Field field = shape.fields().get(i);
      least = field.required() || field.rowidAlias() ? Math.max(least, i + 1) : least;
    }
    this.minColumns = least;
  }

  /**
   * Returns the grade of more than half of the cells, or {@code POSSIBLE} if no grade has that
   * many.
   */
  Grade grade(List<Cell> cells) {
    int impossible = 0;
    int natural = 0;
    for (Cell cell : cells) {
      Grade grade = grade(cell);
      impossible += grade == Grade.IMPOSSIBLE ? 1 : 0;
      natural += grade == Grade.NATURAL ? 1 : 0;
    }
    if (impossible * 2 > cells.size()) {
      return Grade.IMPOSSIBLE;
    }
    return natural * 2 > cells.size() ? Grade.NATURAL : Grade.POSSIBLE;
  }

  /**
   * Whether any cell could belong here. On a sound page, only the first cell has to be examined.
   */
  boolean anyPossible(List<Cell> cells) {
    return cells.stream().anyMatch(this::isPossible);
  }

  boolean isPossible(Cell cell) {
    return grade(cell) != Grade.IMPOSSIBLE;
  }

  private Grade grade(Cell cell) {
    int columns = cell.columns();
    if (columns == 0) {
      return Grade.POSSIBLE;
    }
    if (columns > affinities.length || columns < minColumns) {
      return Grade.IMPOSSIBLE;
    }
    boolean natural = columns == affinities.length;
    for (int i = 0; i < columns; i++) {
      RecordLayout.Field field = shape.fields().get(i);
      SqlValue.Storage storage = cell.storage(i);
      if (isImpossible(field, affinities[i], storage)) {
        return Grade.IMPOSSIBLE;
      }
      natural &=
          storage == SqlValue.Storage.NULL ? !field.required() : isNatural(affinities[i], storage);
    }
    return natural ? Grade.NATURAL : Grade.POSSIBLE;
  }

  private static boolean isImpossible(
      RecordLayout.Field field, Affinity affinity, SqlValue.Storage storage) {
    return (field.rowidAlias() && storage != SqlValue.Storage.NULL)
        || (field.column() == RecordLayout.ROWID && storage != SqlValue.Storage.INTEGER)
        || (affinity == Affinity.TEXT
            && (storage == SqlValue.Storage.INTEGER || storage == SqlValue.Storage.REAL));
  }

  private static boolean isNatural(Affinity affinity, SqlValue.Storage storage) {
    return switch (affinity) {
      case INTEGER -> storage == SqlValue.Storage.INTEGER;
      case TEXT -> storage == SqlValue.Storage.TEXT;
      case BLOB -> storage == SqlValue.Storage.BLOB;
      case NUMERIC -> storage == SqlValue.Storage.INTEGER || storage == SqlValue.Storage.REAL;
      case ANY -> true;
    };
  }

  /**
   * Applies SQLite's affinity rules, except that types such as DATETIME and POINT, which are used
   * for all kinds of value, accept anything.
   */
  private static Affinity affinity(String declared) {
    String type = declared.toUpperCase(Locale.ROOT);
    if (type.contains("INT")) {
      return type.contains("POINT") ? Affinity.ANY : Affinity.INTEGER;
    }
    if (Stream.of("CHAR", "CLOB", "TEXT").anyMatch(type::contains)) {
      return Affinity.TEXT;
    }
    if (type.contains("BLOB")) {
      return Affinity.BLOB;
    }
    return Stream.of("REAL", "FLOA", "DOUB", "NUMERIC", "DECIMAL").anyMatch(type::contains)
        ? Affinity.NUMERIC
        : Affinity.ANY;
  }
}
