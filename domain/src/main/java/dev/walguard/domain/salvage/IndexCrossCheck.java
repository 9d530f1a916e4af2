package dev.walguard.domain.salvage;

import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Looks a row up in its table's indexes, to find out whether a row from an orphaned or contested
 * page is a current row of that table.
 */
final class IndexCrossCheck {
  /** The result of looking a row up. */
  enum Answer {
    /** An index has an entry with the row's values. */
    PRESENT,
    /** An index that covers every row has no such entry. */
    ABSENT,
    /** No index could be searched for the row, or the answers contradict each other. */
    UNKNOWN
  }

  private static final int MAX_DEPTH = 40;
  private static final int MAX_DISPUTES = 10_000;

  private final Pages pages;
  private final PageOwnership ownership;

  IndexCrossCheck(Pages pages, PageOwnership ownership) {
    this.pages = pages;
    this.ownership = ownership;
  }

  /**
   * Looks the row up in all the table's indexes. The answer is unknown if they contradict each
   * other.
   */
  Answer lookUp(BtreeScan table, Cell row) throws IOException {
    return lookUp(table, table.indexes, row);
  }

  /** Looks the row up in one index. */
  Answer lookUp(BtreeScan table, BtreeScan index, Cell row) throws IOException {
    return lookUp(table, List.of(index), row);
  }

  private Answer lookUp(BtreeScan table, List<BtreeScan> indexes, Cell row) throws IOException {
    Set<Answer> answers = EnumSet.noneOf(Answer.class);
    List<SqlValue> values =
        indexes.isEmpty() || !ownership.isChainIntact(row)
            ? List.of()
            : row.values(KeyOrder.MAX_BYTES);
    for (BtreeScan index : indexes) {
      Optional<RecordKey> entry =
          index.order.isKnown() ? entryFor(table, index, row.rowid(), values) : Optional.empty();
      Answer answer = entry.isPresent() ? search(index, entry.get()) : Answer.UNKNOWN;
      if (answer == Answer.PRESENT || (answer == Answer.ABSENT && !index.shape.partial())) {
        answers.add(answer);
      }
    }
    return answers.size() == 1 ? answers.iterator().next() : Answer.UNKNOWN;
  }

  /**
   * Looks up several rows, ignores the unknown answers, and returns the answer on which the others
   * agree.
   */
  Answer lookUp(BtreeScan table, List<Cell> rows) throws IOException {
    Set<Answer> answers = EnumSet.noneOf(Answer.class);
    for (Cell row : rows) {
      answers.add(lookUp(table, row));
    }
    answers.remove(Answer.UNKNOWN);
    return answers.size() == 1 ? answers.iterator().next() : Answer.UNKNOWN;
  }

  /**
   * Whether an index entry has the same values as the table row that it points to. Returns empty if
   * there is no such row, and true if the values cannot be compared.
   */
  Optional<Boolean> matchesTableRow(BtreeScan table, BtreeScan index, Cell entry)
      throws IOException {
    Optional<RecordKey> key =
        table.isSearchable() ? MissingRows.keyOf(table, index, entry) : Optional.empty();
    Optional<Cell> row = key.isPresent() ? table.findRow(key.get(), pages) : Optional.empty();
    if (row.isEmpty()) {
      return Optional.empty();
    }
    Optional<RecordKey> expected =
        entryFor(table, index, row.get().rowid(), row.get().values(KeyOrder.MAX_BYTES));
    Optional<RecordKey> found = index.order.keyOf(entry);
    return Optional.of(
        expected.isEmpty()
            || found.isEmpty()
            || index.order.compare(expected.get(), found.get()) == 0);
  }

  /** Records in the table the rows for which this index has other values. */
  void recordDisputes(BtreeScan table, BtreeScan index) throws IOException {
    Set<RecordKey> rows = new HashSet<>();
    for (CellRange range : index.reached) {
      for (Cell entry : rows.size() < MAX_DISPUTES ? range.cells(pages) : List.<Cell>of()) {
        if (!matchesTableRow(table, index, entry).orElse(true)) {
          MissingRows.keyOf(table, index, entry).ifPresent(rows::add);
        }
      }
    }
    rows.forEach(row -> table.disputedRows.merge(row, 1, Integer::sum));
  }

  /**
   * Builds the entry that the index should have for a row. Returns empty if it needs a value that
   * the record lacks, such as an expression's.
   */
  private static Optional<RecordKey> entryFor(
      BtreeScan table, BtreeScan index, long rowid, List<SqlValue> values) {
    List<SqlValue> entry = new ArrayList<>();
    for (RecordLayout.Field field : index.shape.fields()) {
      int position = table.positionOf(field.column());
      if (field.column() == RecordLayout.ROWID
          || (position >= 0 && table.shape.fields().get(position).rowidAlias())) {
        entry.add(SqlValue.integer(rowid));
      } else if (position >= 0 && position < values.size()) {
        entry.add(values.get(position));
      } else {
        return Optional.empty();
      }
    }
    return Optional.of(new RecordKey(0, entry));
  }

  /**
   * Searches the index's b-tree from its root. The answer is unknown if the search meets a damaged
   * page.
   */
  private Answer search(BtreeScan index, RecordKey entry) throws IOException {
    int pageNumber = index.root;
    for (int depth = 0; depth < MAX_DEPTH && ownership.owner(pageNumber) == index.id; depth++) {
      TreePage page =
          pages
              .tree(pageNumber)
              .filter(found -> found.damagedCells() == 0 && !found.rowids())
              .orElse(null);
      if (page == null) {
        break;
      }
      int low = 0;
      for (int high = page.cells().size(); low < high; ) {
        int middle = (low + high) >>> 1;
        Optional<RecordKey> key = index.order.keyOf(page.cells().get(middle));
        int comparison = key.isEmpty() ? 0 : index.order.compare(key.get(), entry);
        if (comparison == 0) {
          return key.isEmpty() ? Answer.UNKNOWN : Answer.PRESENT;
        }
        low = comparison < 0 ? middle + 1 : low;
        high = comparison < 0 ? high : middle;
      }
      if (page.leaf()) {
        return Answer.ABSENT;
      }
      pageNumber = low < page.cells().size() ? page.cells().get(low).child() : page.rightChild();
    }
    return Answer.UNKNOWN;
  }
}
