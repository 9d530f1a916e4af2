package dev.walguard.domain.salvage;

import dev.walguard.ports.format.Cell;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Remembers which rows should give way if two rows of a table turn out to have the same unique key.
 *
 * <p>A damaged unique index is evidence of which row is the right one, but one repair step discards
 * that index before a later step has to choose. This class carries the evidence between them.
 */
public final class DoubtedRows {
  private final Map<String, Set<RecordKey>> byTable = new HashMap<>();

  /**
   * Remembers the rows that are absent from the index, and the rows that were taken from a backup.
   */
  public void remember(FileAnalysis analysis, String indexName) throws IOException {
    PageScan pageScan = analysis.pageScan();
    BtreeScan index = pageScan.tree(indexName).orElseThrow();
    BtreeScan table = Objects.requireNonNull(index.table);
    Set<RecordKey> doubted = byTable.computeIfAbsent(table.shape.name(), unused -> new HashSet<>());
    doubted.addAll(analysis.keysFromBackup(table));
    IndexCrossCheck crossCheck = new IndexCrossCheck(pageScan.pages, pageScan.ownership);
    for (CellRange range : index.reached.isEmpty() ? List.<CellRange>of() : table.cellRanges()) {
      for (Cell row : range.cells(pageScan.pages)) {
        if (crossCheck.lookUp(table, index, row) == IndexCrossCheck.Answer.ABSENT) {
          table.order.keyOf(row).ifPresent(doubted::add);
        }
      }
    }
  }

  /** Returns the positions of the remembered rows in a later copy of the table, counted from 1. */
  public Set<Long> positionsIn(FileAnalysis analysis, String tableName) throws IOException {
    Set<RecordKey> doubted = byTable.getOrDefault(tableName, Set.of());
    Set<Long> positions = new HashSet<>();
    BtreeScan table = analysis.pageScan().tree(tableName).orElseThrow();
    long position = 0;
    for (CellRange range : doubted.isEmpty() ? List.<CellRange>of() : table.cellRanges()) {
      for (Cell row : range.cells(analysis.pageScan().pages)) {
        position++;
        if (table.order.keyOf(row).filter(doubted::contains).isPresent()) {
          positions.add(position);
        }
      }
    }
    return positions;
  }
}
