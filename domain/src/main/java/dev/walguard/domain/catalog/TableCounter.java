package dev.walguard.domain.catalog;

import dev.walguard.model.Progress;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RowCounter;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Counts the rows in each of an application's tables. The shadow tables that hold a full-text index
 * are left out, because their rows are not the application's data.
 */
public final class TableCounter {
  private final RowCounter rowCounter;
  private final SchemaReader schemaReader;

  public TableCounter(RowCounter rowCounter, SchemaReader schemaReader) {
    this.rowCounter = rowCounter;
    this.schemaReader = schemaReader;
  }

  public RowCounter.Outline outline(Path file, IntegrityChecker.Reading reading)
      throws IOException {
    return rowCounter.outline(file, reading);
  }

  /**
   * Counts the rows of each table. A table that cannot be counted gets zero. So does a virtual
   * table, whose rows are counted in its shadow tables.
   */
  public RowCounts count(Path file, IntegrityChecker.Reading reading, Progress progress)
      throws IOException {
    List<SchemaRow> schema = rowCounter.outline(file, reading).schema();
    List<SchemaReader.VirtualTable> virtual = schemaReader.virtualTables(schema);
    Map<String, Long> rows = new HashMap<>();
    List<String> stored = new ArrayList<>();
    for (String table : RowCounts.tablesIn(schema)) {
      if (virtual.stream().noneMatch(owner -> owner.fullText() && owner.owns(table))) {
        rows.put(table, 0L);
        if (virtual.stream().noneMatch(each -> each.name().equals(table))) {
          stored.add(table);
        }
      }
    }
    rows.putAll(rowCounter.count(file, reading, stored, progress));
    return new RowCounts(rows);
  }

  /** Counts the rows of a copy that nothing writes to. Returns empty if SQLite cannot read it. */
  public Optional<RowCounts> countCopy(Path file, Progress progress) throws IOException {
    try {
      return Optional.of(count(file, IntegrityChecker.Reading.MAIN_FILE_ONLY, progress));
    } catch (EngineFailure e) {
      return Optional.empty();
    }
  }

  /**
   * Lists the application's tables in a main file, ignoring its WAL. Returns empty if SQLite cannot
   * read it.
   */
  public Optional<List<String>> tablesOf(Path file) throws IOException {
    try {
      return Optional.of(
          RowCounts.tablesIn(outline(file, IntegrityChecker.Reading.MAIN_FILE_ONLY).schema()));
    } catch (EngineFailure e) {
      return Optional.empty();
    }
  }
}
