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
 * Carries what a damaged unique index says about its table's rows past the step that discards the
 * index, to the step that must choose between two rows with one key.
 */
public final class DoubtedRows {
  private final Map<String, Set<Key>> byTable = new HashMap<>();

  /** Remembers the rows that the index denies, and those that come from a backup. */
  public void remember(FileAnalysis analysis, String indexName) throws IOException {
    PageScan pageScan = analysis.pageScan();
    BtreeScan index = pageScan.tree(indexName).orElseThrow();
    BtreeScan table = Objects.requireNonNull(index.table);
    Set<Key> doubted = byTable.computeIfAbsent(table.shape.name(), unused -> new HashSet<>());
    doubted.addAll(analysis.keysFromBackup(table));
    IndexCrossCheck crossCheck = new IndexCrossCheck(pageScan.pages, pageScan.claims);
    for (CellRange range : index.reached.isEmpty() ? List.<CellRange>of() : table.runs()) {
      for (Cell row : range.cells(pageScan.pages)) {
        if (crossCheck.lookUp(table, index, row) == IndexCrossCheck.Answer.ABSENT) {
          table.order.keyOf(row).ifPresent(doubted::add);
        }
      }
    }
  }

  /** Where those rows are in a later copy: their positions in the table, from 1. */
  public Set<Long> positionsIn(FileAnalysis analysis, String tableName) throws IOException {
    Set<Key> doubted = byTable.getOrDefault(tableName, Set.of());
    Set<Long> positions = new HashSet<>();
    BtreeScan table = analysis.pageScan().tree(tableName).orElseThrow();
    long position = 0;
    for (CellRange range : doubted.isEmpty() ? List.<CellRange>of() : table.runs()) {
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
