package dev.walguard.sqlite.check;

import java.util.List;

/**
 * What the schema demands of one b-tree.
 *
 * @param table the table that the b-tree holds, or is an index on
 * @param rowids whether it is a table b-tree, as opposed to an index or a WITHOUT ROWID table
 * @param checksRecords false if only its pages are checked, because its table needs SQL
 * @param columns the rules for the stored columns, in the order of the record; none for an index
 * @param order how the leading fields of its records are sorted; none for a table with rowids
 * @param uniqueFields how many leading fields must be unique together; zero if none
 * @param indexes a table's indexes
 */
public record TreeRules(
    String table,
    int root,
    boolean rowids,
    boolean checksRecords,
    List<Column> columns,
    List<KeyField> order,
    int uniqueFields,
    List<Index> indexes) {
  /** The source of an index field that holds the rowid. */
  public static final int ROWID = -1;

  /** The kinds of value that a column may hold, apart from NULL. */
  public enum Accepts {
    ANYTHING,
    /** A column with TEXT affinity. */
    NO_NUMBERS,
    /** A column with a numeric affinity, which would have converted text that is a number. */
    NO_NUMERIC_TEXT,
    INTEGERS,
    NUMBERS,
    TEXT,
    BLOBS
  }

  /** What a column's value is in a row that was written before the column was added. */
  public enum Default {
    NULL,
    /** A constant that is known to meet the column's rules. */
    VALID,
    UNKNOWN
  }

  /** The collations that the checker can compute. */
  public enum Collation {
    BINARY,
    NOCASE,
    RTRIM
  }

  /** The rules of one stored column. */
  public record Column(boolean notNull, Accepts accepts, Default missingValue) {}

  /** How one field of a key is sorted. */
  public record KeyField(Collation collation, boolean descending) {}

  /**
   * An index, as its table sees it.
   *
   * @param sources for each field of an entry, its position in the table's record, or {@link
   *     #ROWID}
   */
  public record Index(int root, List<Integer> sources) {}

  /** Returns the rules for a b-tree of which only the pages are checked. */
  public static TreeRules pagesOnly(String table, int root, boolean rowids) {
    return new TreeRules(
        table, root, rowids, /* checksRecords= */ false, List.of(), List.of(), 0, List.of());
  }
}
