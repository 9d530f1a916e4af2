package dev.walguard.domain.salvage;

import dev.walguard.model.ImmutableTableAccount;
import dev.walguard.model.Progress;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.Row;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that a damaged table has lost, using its indexes. It rebuilds the rows whose
 * columns are all in indexes, can take others from a backup, and counts the rest.
 */
final class MissingRows {
  /**
   * How many missing rows are held in memory with their keys and columns. Further rows are only
   * counted.
   */
  private static final int MAX_ROWS = 200_000;

  private final PageScan pageScan;
  private final BtreeScan table;

  /**
   * The column values of each missing row, in record order. A value is null if no index stores it.
   */
  final NavigableMap<RecordKey, @Nullable SqlValue[]> missing;

  final List<RecordKey> fromBackup = new ArrayList<>();

  /** The number of missing rows that did not fit into {@link #missing}. */
  private long rowsOverLimit;

  private long rowsRebuilt;
  private long rowsInBackup;

  /** Whether an index that covers every row was compared, so that every lost row is known. */
  private boolean countIsExact;

  MissingRows(PageScan pageScan, BtreeScan table) {
    this.pageScan = pageScan;
    this.table = table;
    this.missing = new TreeMap<>(table.order);
  }

  /**
   * Finds the keys that a damaged table has lost, and rebuilds each row whose columns are all
   * stored in indexes.
   */
  void findUsingIndexes(PageFiles pageFiles, Progress progress) throws IOException {
    for (BtreeScan index : table.isSearchable() ? table.indexes : List.<BtreeScan>of()) {
      collectFromIndex(index, /* inGapsOnly= */ true, progress);
      countIsExact |= !index.broken() && !index.shape.partial();
    }
    for (Map.Entry<RecordKey, @Nullable SqlValue[]> row : List.copyOf(missing.entrySet())) {
      if (Arrays.stream(row.getValue()).allMatch(Objects::nonNull)) {
        table.added.put(
            row.getKey(), pageFiles.row(row.getKey().rowid(), Arrays.asList(row.getValue())));
        rowsRebuilt++;
      }
    }
    missing
        .keySet()
        .removeIf(key -> table.added.containsKey(key) || table.setAsideKeys.contains(key));
  }

  /**
   * Handles a table that looks sound, although one of its indexes has more entries than it has
   * rows. Either the index missed a delete or the table missed an insert. The surplus entries count
   * as lost rows, unless another sound index has the table's row count.
   */
  void findSurplusEntries(BtreeScan index, Progress progress) throws IOException {
    boolean otherIndexAgreesWithTable =
        table.indexes.stream()
            .anyMatch(
                other ->
                    !other.shape.partial()
                        && !other.broken()
                        && other.digest.rows() == table.digest.rows());
    if (table.isSearchable()
        && !otherIndexAgreesWithTable
        && !index.shape.partial()
        && index.digest.rows() > table.digest.rows()) {
      collectFromIndex(index, /* inGapsOnly= */ false, progress);
      countIsExact = true;
    }
  }

  /**
   * Counts the missing rows that the backup's table has. If {@code fill} is set, they are added to
   * the table instead.
   */
  void compareWithBackup(BtreeScan backupTable, Pages backupPages, boolean fill)
      throws IOException {
    for (CellRange range : table.isSearchable() ? backupTable.reached : List.<CellRange>of()) {
      if (table.gapIndex.firstOverlapping(range.first(), range.last()).isEmpty()
          && missing.subMap(range.first(), true, range.last(), true).isEmpty()) {
        continue;
      }
      for (Cell cell : range.cells(backupPages)) {
        RecordKey key = backupTable.order.keyOf(cell).orElseThrow();
        boolean knownMissing = missing.containsKey(key) || table.setAsideKeys.contains(key);
        if ((knownMissing || ((!countIsExact || rowsOverLimit > 0) && table.gapIndex.contains(key)))
            && !table.hasRow(key, pageScan.pages)) {
          useBackupRow(key, cell, fill && fromBackup.size() < MAX_ROWS);
        }
      }
    }
  }

  TableAccount account(
      Optional<String> sideTable, long constraintViolations, boolean everyPageIsExplained) {
    long rowsSetAside = table.setAside.stream().mapToLong(range -> range.to() - range.from()).sum();
    return ImmutableTableAccount.builder()
        .table(table.shape.name())
        .rowsBack(table.digest.rows() + table.added.size() - constraintViolations)
        .rowsRebuilt(rowsRebuilt)
        .rowsFromBackup(fromBackup.size())
        .keysFromBackup(describe(fromBackup))
        .rowsSetAside(rowsSetAside + constraintViolations)
        .sideTable(sideTable)
        .rowsLost(missing.size() + rowsOverLimit)
        .lostKeys(describe(missing.keySet()))
        .lostRanges(countIsExact ? List.of() : lostRanges(everyPageIsExplained))
        .rowsInBackup(rowsInBackup)
        .build();
  }

  /**
   * Returns the key of the table row that an index entry points to, or empty if the entry is
   * malformed.
   */
  static Optional<RecordKey> keyOf(BtreeScan table, BtreeScan index, Cell cell) throws IOException {
    if (cell.columns() != index.shape.fields().size()) {
      return Optional.empty();
    }
    if (table.hasRowids()) {
      OptionalLong rowid = cell.lastInteger();
      return rowid.isPresent()
          ? Optional.of(RecordKey.ofRowid(rowid.getAsLong()))
          : Optional.empty();
    }
    List<SqlValue> entry = cell.values(KeyOrder.MAX_BYTES);
    if (entry.size() < cell.columns()) {
      return Optional.empty();
    }
    return Optional.of(
        new RecordKey(
            0,
            table.shape.fields().stream()
                .limit(table.shape.keyFields())
                .map(field -> entry.get(index.positionOf(field.column())))
                .toList()));
  }

  private void useBackupRow(RecordKey key, Row row, boolean fill) {
    if (fill) {
      table.added.put(key, row);
      fromBackup.add(key);
      rowsOverLimit -=
          missing.remove(key) == null && !table.setAsideKeys.contains(key) && rowsOverLimit > 0
              ? 1
              : 0;
    } else {
      rowsInBackup++;
    }
  }

  private void collectFromIndex(BtreeScan index, boolean inGapsOnly, Progress progress)
      throws IOException {
    if (table.hasRowids()
        && index.digest.rows() == table.digest.rows()
        && index.rowidSum == table.rowidSum) {
      return;
    }
    long overLimit = 0;
    for (CellRange range : index.reached) {
      if (inGapsOnly && !index.pagesInGaps.get(range.page())) {
        continue;
      }
      progress.step("comparing indexes", range.page(), pageScan.pages.count());
      for (Cell cell : range.cells(pageScan.pages)) {
        RecordKey key = keyOf(table, index, cell).orElse(null);
        if (key == null
            || (inGapsOnly && !table.gapIndex.contains(key))
            || table.hasRow(key, pageScan.pages)) {
          continue;
        }
        if (missing.size() < MAX_ROWS || missing.containsKey(key)) {
          recordColumns(key, index, cell);
        } else if (!table.setAsideKeys.contains(key)) {
          overLimit++;
        }
      }
    }
    rowsOverLimit = Math.max(rowsOverLimit, overLimit);
  }

  private void recordColumns(RecordKey key, BtreeScan index, Cell cell) throws IOException {
    List<SqlValue> entry =
        cell.size() <= KeyOrder.MAX_BYTES ? cell.values(KeyOrder.MAX_BYTES) : List.of();
    List<RecordLayout.Field> fields = table.shape.fields();
    @Nullable SqlValue[] columns =
        missing.computeIfAbsent(key, unused -> new SqlValue[fields.size()]);
    for (int i = 0; i < columns.length; i++) {
      int position = index.positionOf(fields.get(i).column());
      if (fields.get(i).rowidAlias()) {
        columns[i] = SqlValue.NULL;
      } else if (position >= 0 && position < entry.size()) {
        columns[i] = entry.get(position);
      }
    }
  }

  private List<String> lostRanges(boolean everyPageIsExplained) {
    return table.gapIndex.all().stream()
        .filter(span -> !isFullyAccountedFor(span, everyPageIsExplained))
        .limit(TableAccount.MOST_KEYS)
        .map(this::describe)
        .toList();
  }

  /**
   * Whether the span cannot have held rows that nobody knows of. A reattached page fills a gap only
   * in a table with rowids: in a WITHOUT ROWID table, a lost interior page held rows of its own, so
   * finding its children is not enough.
   */
  private boolean isFullyAccountedFor(KeyGapIndex.Span span, boolean everyPageIsExplained) {
    List<KeyGap.Kind> kinds =
        span.gaps.stream()
            .map(KeyGap::kind)
            .filter(kind -> kind != KeyGap.Kind.DOUBTFUL_ROWS)
            .toList();
    boolean refilled =
        table.hasRowids()
            && kinds.size() == 1
            && !kinds.contains(KeyGap.Kind.DAMAGED_CELLS)
            && span.reattachedPages > 0;
    return kinds.isEmpty()
        || (everyPageIsExplained && (refilled || kinds.equals(List.of(KeyGap.Kind.ROOTLESS))));
  }

  private String describe(KeyGapIndex.Span span) {
    StringJoiner bounds = new StringJoiner(" and ").setEmptyValue("any key");
    if (span.after != null) {
      bounds.add("after " + span.after.describe(pageScan.encoding));
    }
    if (span.upTo != null) {
      bounds.add("up to " + span.upTo.describe(pageScan.encoding));
    }
    return bounds.toString();
  }

  private List<String> describe(Collection<RecordKey> keys) {
    return keys.stream()
        .limit(TableAccount.MOST_KEYS)
        .map(key -> key.describe(pageScan.encoding))
        .toList();
  }
}
