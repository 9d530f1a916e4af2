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
 * Decides which backups are held, and which are removed. Every list has the oldest backup first.
 */
public final class Rotation {
  /** A table that is filled and drained every day must not fill the disk with held backups. */
  static final int MAX_HELD = 5;

  private Rotation() {}

  /**
   * Adds a backup to the index. If it shows a collapse that the backup before it did not, the last
   * backup from before that collapse is held.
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
   * The backups that are not held and have {@code keep} newer ones in their place. A doubtful
   * backup takes the place of doubtful ones only.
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

  /** The tables that collapsed between a backup and these counts. */
  public static List<RowCounts.Loss> collapse(Entry entry, RowCounts later) {
    return entry.rows().map(rows -> new RowCounts(rows).collapsedBy(later)).orElse(List.of());
  }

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
      List<RowCounts.Loss> losses = collapse(entry, now);
      if (entry.hold() == Hold.NONE
          && losses.stream().anyMatch(loss -> !alreadyNoticed.contains(loss.table()))) {
        long rowsLost = losses.stream().mapToLong(RowCounts.Loss::rows).sum();
        entries.set(
            i,
            new Entry(entry.name(), entry.rows(), Hold.HELD, rowsLost, RowCounts.describe(losses)));
      }
      losses.forEach(loss -> lostSinceNewerBackups.add(loss.table()));
    }
  }

  /** The newest hold stays, and so do those whose collapses took the most rows. */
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
