package dev.walguard.domain.catalog;

import dev.walguard.domain.MessageText;
import dev.walguard.ports.engine.SchemaRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The number of rows in each of an application's tables at one moment, used to detect a large loss
 * of rows between backups.
 */
public record RowCounts(Map<String, Long> byTable) {
  /** The counts of a database without tables. */
  public static final RowCounts NONE = new RowCounts(Map.of());

  /**
   * How many rows a halved table must have lost to count as collapsed. Small tables, such as those
   * of locks and sessions, halve in normal use.
   */
  private static final long MIN_ROWS_IF_HALVED = 100;

  private static final long MIN_ROWS_IF_EMPTIED = 10;
  private static final int MAX_TABLES_NAMED = 3;

  /** A table that has lost at least half of its rows. */
  public record Loss(String table, long before, long after) {
    long rows() {
      return before - after;
    }
  }

  /** The names of the application's tables: not SQLite's own, and not walguard's side tables. */
  public static List<String> tablesIn(List<SchemaRow> schema) {
    return schema.stream()
        .filter(row -> row.type().equals("table"))
        .map(SchemaRow::name)
        .filter(name -> !name.startsWith("sqlite_") && !name.startsWith("walguard_"))
        .toList();
  }

  /** Whether the two lists have a name in common. SQLite ignores the case of names. */
  public static boolean shareATable(Collection<String> some, Collection<String> others) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(some);
    return others.stream().anyMatch(names::contains);
  }

  /** Describes losses for a message, such as "table messages went from 2000 rows to 1". */
  static String describe(List<Loss> missingRows) {
    String named =
        missingRows.stream()
            .limit(MAX_TABLES_NAMED)
            .map(
                loss ->
                    "table %s went from %s to %s"
                        .formatted(
                            loss.table(), MessageText.count(loss.before(), "row"), loss.after()))
            .collect(Collectors.joining(", "));
    return missingRows.size() <= MAX_TABLES_NAMED
        ? named
        : named
            + ", and "
            + MessageText.count(missingRows.size() - MAX_TABLES_NAMED, "more table")
            + " shrank";
  }

  public long total() {
    return byTable.values().stream().mapToLong(Long::longValue).sum();
  }

  /**
   * The tables that collapsed between these counts and later ones, the largest loss first. A table
   * has collapsed if it lost at least half of its rows and is not tiny. If the whole database lost
   * half of its rows, tiny tables count too.
   */
  public List<Loss> collapsedBy(RowCounts later) {
    boolean wholeDatabase = 2 * later.total() <= total();
    return halvedBy(later).stream()
        .filter(
            loss ->
                wholeDatabase
                    || loss.rows()
                        >= (loss.after() == 0 ? MIN_ROWS_IF_EMPTIED : MIN_ROWS_IF_HALVED))
        .toList();
  }

  private List<Loss> halvedBy(RowCounts later) {
    List<Long> newTableSizes = new ArrayList<>();
    later.byTable.forEach(
        (table, rows) -> {
          if (!byTable.containsKey(table)) {
            newTableSizes.add(rows);
          }
        });
    List<Loss> missingRows = new ArrayList<>();
    for (Map.Entry<String, Long> table : new TreeMap<>(byTable).entrySet()) {
      long before = table.getValue();
      long after = later.byTable.getOrDefault(table.getKey(), 0L);
      if (before > 0
          && 2 * after <= before
          && (later.byTable.containsKey(table.getKey())
              || !consumeRenameCandidate(newTableSizes, before))) {
        missingRows.add(new Loss(table.getKey(), before, after));
      }
    }
    missingRows.sort(Comparator.comparingLong(Loss::rows).reversed());
    return missingRows;
  }

  /**
   * Returns whether a table that is gone was probably renamed, because a new table has its row
   * count to within 10%. That new table is removed from the list, so it explains only one rename.
   */
  private static boolean consumeRenameCandidate(List<Long> newTableSizes, long rows) {
    return newTableSizes.stream()
        .filter(count -> Math.abs(count - rows) <= rows / 10)
        .findFirst()
        .map(newTableSizes::remove)
        .orElse(false);
  }
}
