package dev.walguard.domain.catalog;

import dev.walguard.ports.store.BackupRecords.Entry;
import dev.walguard.ports.store.BackupRecords.Hold;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Decides which backups to remove, and which to hold beyond the usual number because they are the
 * last from before a large loss of rows.
 *
 * <p>Such a loss is called a collapse, and {@link RowCounts#collapsedBy} defines it. Every list of
 * backups here has the oldest first.
 */
public final class BackupRotation {
  /**
   * Limits the held backups, so that a table that is filled and drained every day cannot fill the
   * disk with them.
   */
  static final int MAX_HELD = 5;

  private BackupRotation() {}

  /**
   * Returns the index with a new backup added. If its row counts show a collapse that the previous
   * backup did not show, the last backup from before that collapse is held.
   */
  public static List<Entry> add(List<Entry> index, String name, Optional<RowCounts> rows) {
    List<Entry> entries = new ArrayList<>(index);
    if (rows.isPresent()) {
      entries.replaceAll(entry -> updateHoldAfterRestore(entry, rows.get()));
      holdLastBackupBeforeCollapse(entries, rows.get());
      limitHolds(entries);
    }
    entries.add(new Entry(name, rows.map(RowCounts::byTable), Hold.NONE, 0, ""));
    return entries;
  }

  /**
   * Returns the names of the backups to remove: those that are not held and have at least {@code
   * keep} newer backups. Only newer verified backups count against a verified one, so a doubtful
   * backup never displaces it.
   */
  public static List<String> surplus(List<Entry> index, Set<String> doubtful, int keep) {
    List<String> surplus = new ArrayList<>();
    int newerVerified = 0;
    for (int i = index.size() - 1; i >= 0; i--) {
      Entry entry = index.get(i);
      boolean verified = !doubtful.contains(entry.name());
      int newer = verified ? newerVerified : index.size() - 1 - i;
      if (newer >= keep && !entry.isHeld()) {
        surplus.add(0, entry.name());
      }
      newerVerified += verified ? 1 : 0;
    }
    return surplus;
  }

  /** Returns the tables that collapsed between a backup and these later counts. */
  public static List<RowCounts.Loss> collapse(Entry entry, RowCounts later) {
    return entry.rows().map(rows -> new RowCounts(rows).collapsedBy(later)).orElse(List.of());
  }

  /**
   * Ends the hold on a restored backup if its rows are still in the database, and renews the hold
   * if they are gone again.
   */
  private static Entry updateHoldAfterRestore(Entry entry, RowCounts now) {
    return entry.hold() == Hold.RESTORED
        ? entry.with(collapse(entry, now).isEmpty() ? Hold.NONE : Hold.HELD)
        : entry;
  }

  private static void holdLastBackupBeforeCollapse(List<Entry> entries, RowCounts now) {
    RowCounts previous =
        entries.stream()
            .flatMap(entry -> entry.rows().stream())
            .reduce((older, newer) -> newer)
            .map(RowCounts::new)
            .orElse(now);
    Set<String> lostSinceNewerBackups = new HashSet<>();
    for (int i = entries.size() - 1; i >= 0; i--) {
      Entry entry = entries.get(i);
      Set<String> alreadyNoticed = new HashSet<>(lostSinceNewerBackups);
      collapse(entry, previous).forEach(loss -> alreadyNoticed.add(loss.table()));
      List<RowCounts.Loss> missingRows = collapse(entry, now);
      if (entry.hold() == Hold.NONE
          && missingRows.stream().anyMatch(loss -> !alreadyNoticed.contains(loss.table()))) {
        long rowsLost = missingRows.stream().mapToLong(RowCounts.Loss::rows).sum();
        entries.set(
            i,
            new Entry(
                entry.name(), entry.rows(), Hold.HELD, rowsLost, RowCounts.describe(missingRows)));
      }
      missingRows.forEach(loss -> lostSinceNewerBackups.add(loss.table()));
    }
  }

  /**
   * Ends the holds beyond {@link #MAX_HELD}. The newest hold stays, and so do those whose collapses
   * lost the most rows.
   */
  private static void limitHolds(List<Entry> entries) {
    List<Entry> held = entries.stream().filter(Entry::isHeld).toList();
    if (held.size() > MAX_HELD) {
      held.subList(0, held.size() - 1).stream()
          .sorted(Comparator.comparingLong(Entry::rowsLost))
          .limit((long) held.size() - MAX_HELD)
          .forEach(entry -> entries.set(entries.indexOf(entry), entry.with(Hold.NONE)));
    }
  }
}
