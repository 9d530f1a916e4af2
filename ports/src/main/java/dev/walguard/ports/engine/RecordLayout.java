package dev.walguard.ports.engine;

import java.util.List;

/**
 * How a table's or an index's records are laid out, as SQLite describes it.
 *
 * @param table the table that an index is on; a table's own name
 * @param fields the stored values, in the order of the record
 * @param keyFields how many leading fields order the records; zero for a table with rowids
 * @param partial whether an index leaves some rows out
 */
public record RecordLayout(
    String name, String table, Kind kind, List<Field> fields, int keyFields, boolean partial) {
  /** The three kinds of b-tree: a table with rowids, a WITHOUT ROWID table, and an index. */
  public enum Kind {
    TABLE,
    KEYED_TABLE,
    INDEX
  }

  /**
   * The {@link Field#column} of the rowid in an index. The column of an expression is less than
   * this.
   */
  public static final int ROWID = -1;

  /**
   * One value of a record.
   *
   * @param column its number among the table's columns
   * @param required whether it is NOT NULL and has no default
   */
  public record Field(
      String name,
      int column,
      String declaredType,
      boolean required,
      boolean rowidAlias,
      String collation,
      boolean descending) {}
}
