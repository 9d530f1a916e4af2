package dev.walguard.domain.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.Ports;
import dev.walguard.domain.Tools;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.BackupRecords;
import dev.walguard.ports.store.BackupRecords.Entry;
import dev.walguard.ports.store.BackupRecords.Hold;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Lists, saves and removes the backups in one database's side folder, and keeps the index of their
 * row counts and holds.
 *
 * <p>A backup is <em>doubtful</em> if it was saved with findings against it, and <em>verified</em>
 * otherwise. It is <em>held</em> if {@link BackupRotation} keeps it because of a large loss of
 * rows, and <em>released</em> once the user has accepted that loss.
 */
public final class BackupCatalog {
  /** The file in a backup's folder that marks it as doubtful, and says why. */
  private static final String DOUBTFUL_MARKER = "doubtful";

  private final CopyStore copies;
  private final BackupRecords records;
  private final FileLookup lookup;
  private final TableCounter counter;
  private final DatabaseFiles db;

  public BackupCatalog(
      CopyStore copies,
      BackupRecords records,
      FileLookup lookup,
      TableCounter counter,
      DatabaseFiles db) {
    this.copies = copies;
    this.records = records;
    this.lookup = lookup;
    this.counter = counter;
    this.db = db;
  }

  public static BackupCatalog of(Ports ports, DatabaseFiles db) {
    Tools tools = ports.tools();
    return new BackupCatalog(
        tools.copies(),
        tools.backups(),
        ports.lookup(),
        new TableCounter(tools.rowCounter(), tools.schemaReader()),
        db);
  }

  public static String nameOf(Path backup) {
    return String.valueOf(backup.getFileName());
  }

  /** Whether a backup's folder, or the main file in it, is marked as doubtful. */
  public static boolean isDoubtful(FileLookup lookup, Path backup) throws IOException {
    return lookup.stat(backup.resolve(DOUBTFUL_MARKER)).isPresent()
        || (backup.endsWith(CopyStore.MAIN)
            && lookup.stat(backup.resolveSibling(DOUBTFUL_MARKER)).isPresent());
  }

  public TableCounter counter() {
    return counter;
  }

  /** Returns the backups' folders, oldest first. */
  public List<Path> list() throws IOException {
    return copies.list(db.sideFolder(), CopyStore.CopyKind.BACKUPS);
  }

  public Optional<Path> find(String name) throws IOException {
    return list().stream().filter(backup -> nameOf(backup).equals(name)).findFirst();
  }

  public Optional<Path> newestVerified() throws IOException {
    Set<String> doubtful = doubtfulNames();
    return list().stream()
        .filter(backup -> !doubtful.contains(nameOf(backup)))
        .reduce((older, newer) -> newer);
  }

  /** Returns the newest backup that has tables and has not been released. */
  public Optional<Path> newestWithTables() throws IOException {
    List<Path> backups = list();
    for (int i = backups.size() - 1; i >= 0; i--) {
      Path backup = backups.get(i);
      if (!isReleased(backup) && !tablesOf(backup).isEmpty()) {
        return Optional.of(backup);
      }
    }
    return Optional.empty();
  }

  /**
   * Like {@link #newestWithTables}, but if that backup has no rows, it prefers the newest one that
   * has.
   */
  public Optional<Path> newestWithData() throws IOException {
    Optional<Path> newest = newestWithTables();
    if (newest.flatMap(this::entry).filter(entry -> !hasRows(entry)).isEmpty()) {
      return newest;
    }
    Optional<Entry> older =
        storedIndex().stream()
            .filter(entry -> entry.hold() != Hold.RELEASED && hasRows(entry))
            .reduce((first, second) -> second);
    return older.isPresent() ? find(older.get().name()) : newest;
  }

  /** Whether there is a backup that the user has not released. */
  public boolean hasUnreleasedBackup() throws IOException {
    return list().stream().anyMatch(backup -> !isReleased(backup));
  }

  /**
   * Lists the application's tables in a backup. The list is empty if SQLite cannot read the backup.
   */
  public List<String> tablesOf(Path backup) throws IOException {
    return counter.tablesOf(backup.resolve(CopyStore.MAIN)).orElse(List.of());
  }

  /**
   * Returns a backup's row counts from the index. A backup that an earlier release made is not in
   * the index, and is counted now.
   */
  public Optional<RowCounts> rowsOf(Path backup, Progress progress) throws IOException {
    Optional<Entry> entry = entry(backup);
    return entry.isPresent()
        ? entry.get().rows().map(RowCounts::new)
        : counter.countCopy(backup.resolve(CopyStore.MAIN), progress);
  }

  /**
   * Saves a backup, and marks it as doubtful if there are doubts. The marker is one of the backup's
   * files, so the backup never appears without it.
   */
  public Path save(
      Bytes main, List<Finding> doubts, Ownership ownership, Instant time, Progress progress)
      throws IOException {
    Map<String, Bytes> files = new HashMap<>(Map.of(CopyStore.MAIN, main));
    if (!doubts.isEmpty()) {
      files.put(DOUBTFUL_MARKER, textOf(doubts));
    }
    return copies.save(
        new CopyStore.Place(db.sideFolder(), CopyStore.CopyKind.BACKUPS, ownership),
        time,
        files,
        progress);
  }

  /** Returns the stored index, without the backups that no longer exist. No rows are counted. */
  public List<Entry> storedIndex() throws IOException {
    Set<String> names = list().stream().map(BackupCatalog::nameOf).collect(Collectors.toSet());
    return records.index(db).stream().filter(entry -> names.contains(entry.name())).toList();
  }

  /**
   * Returns the index with every backup in it. The backups that it lacked are counted now, which
   * may put others on hold.
   */
  public List<Entry> completeIndex(Progress progress) throws IOException {
    List<Entry> index = storedIndex();
    for (Path backup : list()) {
      if (index.stream().noneMatch(entry -> entry.name().equals(nameOf(backup)))) {
        index =
            BackupRotation.add(
                index, nameOf(backup), counter.countCopy(backup.resolve(CopyStore.MAIN), progress));
      }
    }
    return index;
  }

  public void setIndex(List<Entry> index, Ownership ownership) throws IOException {
    records.setIndex(db, ownership, index);
  }

  /**
   * Removes the backups beyond the newest {@code keep}, except those that are held or named in
   * {@code spared}.
   */
  public void rotate(List<Entry> index, int keep, Set<String> spared) throws IOException {
    Set<String> surplus = new HashSet<>(BackupRotation.surplus(index, doubtfulNames(), keep));
    surplus.removeAll(spared);
    for (Path backup : list()) {
      if (surplus.contains(nameOf(backup))) {
        copies.remove(backup);
      }
    }
  }

  /** Returns a note for each held backup. */
  public List<Finding> listHolds(List<Entry> index) throws IOException {
    List<Finding> notes = new ArrayList<>();
    for (Entry entry : index) {
      Optional<Path> backup = entry.hold() == Hold.HELD ? find(entry.name()) : Optional.empty();
      backup.ifPresent(
          folder -> notes.add(Finding.note(Finding.Kind.BACKUP, describeHold(entry, folder))));
    }
    return notes;
  }

  /**
   * Returns the notes of {@link #listHolds}, followed by one that says how to release the backups.
   */
  public List<Finding> describeHolds(List<Entry> index) throws IOException {
    List<Finding> notes = listHolds(index);
    if (!notes.isEmpty()) {
      notes.add(
          Finding.note(
              Finding.Kind.BACKUP,
              "If the rows were removed on purpose, let rotation go on: "
                  + MessageText.command("accept-reset", db.main())));
    }
    return notes;
  }

  public String describeHold(Entry entry, Path backup) {
    return "The backup %s is kept out of rotation, because it is the last from before a collapse in the number of rows: %s. To go back to it, stop the application and run: %s"
        .formatted(
            entry.name(),
            entry.reason(),
            MessageText.command("restore", db.main(), "--from", backup));
  }

  private static boolean hasRows(Entry entry) {
    return entry.rows().filter(rows -> new RowCounts(rows).total() > 0).isPresent();
  }

  private boolean isReleased(Path backup) {
    return entry(backup).filter(entry -> entry.hold() == Hold.RELEASED).isPresent();
  }

  private Optional<Entry> entry(Path backup) {
    return records.index(db).stream()
        .filter(entry -> entry.name().equals(nameOf(backup)))
        .findFirst();
  }

  private Set<String> doubtfulNames() throws IOException {
    Set<String> names = new HashSet<>();
    for (Path backup : list()) {
      if (isDoubtful(lookup, backup)) {
        names.add(nameOf(backup));
      }
    }
    return names;
  }

  private static Bytes textOf(List<Finding> doubts) {
    byte[] text =
        doubts.stream()
            .map(doubt -> doubt.message() + "\n")
            .collect(Collectors.joining())
            .getBytes(UTF_8);
    return new Bytes() {
      @Override
      public long size() {
        return text.length;
      }

      @Override
      public int read(long offset, byte[] into, int length) {
        int start = (int) Math.min(offset, text.length);
        int count = Math.min(length, text.length - start);
        System.arraycopy(text, start, into, 0, count);
        return count;
      }
    };
  }

  /**
   * Returns the newest backup. The result is empty if there is none, or if the side folder cannot
   * be read.
   */
  public static Optional<Path> newest(Ports ports, DatabaseFiles db) {
    try {
      return ports.tools().copies().list(db.sideFolder(), CopyStore.CopyKind.BACKUPS).stream()
          .reduce((older, newer) -> newer);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Refuses a backup or forensic copy whose files do not match their checksums. */
  public static void requireWhole(Ports ports, Path copy) throws Refusal {
    try {
      ports.tools().copies().verify(copy);
    } catch (IOException e) {
      throw RepairErrors.damagedCopy(copy, e);
    }
  }

  /** Whether the files of a backup or forensic copy can be read and match their checksums. */
  public static boolean isWhole(Ports ports, Path copy) {
    try {
      ports.tools().copies().verify(copy);
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
