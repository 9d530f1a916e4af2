package dev.walguard.domain.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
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
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Lists, saves and removes the backups in a database's side folder, and keeps the index of their
 * row counts and holds.
 *
 * <p>A backup is <em>doubtful</em> if it was saved with findings against it, and <em>verified</em>
 * otherwise. It is <em>held</em> if {@link BackupRotation} keeps it because of a large loss of
 * rows, and <em>released</em> once the user has accepted that loss.
 */
public final class BackupCatalog {
  /** The file in a backup's folder that marks it as doubtful, and says why. */
  private static final String DOUBTFUL_MARKER = "doubtful";

  private final TableCounter tableCounter;
  private final FileLookup lookup;
  private final CopyStore copyStore;
  private final BackupRecords backupRecords;

  public BackupCatalog(
      TableCounter tableCounter,
      FileLookup lookup,
      CopyStore copyStore,
      BackupRecords backupRecords) {
    this.tableCounter = tableCounter;
    this.lookup = lookup;
    this.copyStore = copyStore;
    this.backupRecords = backupRecords;
  }

  public static String nameOf(Path backup) {
    return String.valueOf(backup.getFileName());
  }

  /** Whether a backup's folder, or the main file in it, is marked as doubtful. */
  public boolean isDoubtful(Path backup) throws IOException {
    return lookup.stat(backup.resolve(DOUBTFUL_MARKER)).isPresent()
        || (backup.endsWith(CopyStore.MAIN)
            && lookup.stat(backup.resolveSibling(DOUBTFUL_MARKER)).isPresent());
  }

  /** Returns the backups' folders, oldest first. */
  public List<Path> list(DatabaseFiles db) throws IOException {
    return listIn(roots(db));
  }

  /** Lists the backups under these roots, oldest first. A backup's name starts with its time. */
  public List<Path> listIn(Collection<Path> roots) throws IOException {
    List<Path> backups = new ArrayList<>();
    for (Path root : roots) {
      backups.addAll(copyStore.list(root, CopyStore.CopyKind.BACKUPS));
    }
    backups.sort(Comparator.comparing(BackupCatalog::nameOf));
    return backups;
  }

  /**
   * The side folder, and the other folders that have been given for backups. New backups go to the
   * last.
   */
  public List<Path> roots(DatabaseFiles db) {
    return Stream.concat(Stream.of(db.sideFolder()), backupRecords.folders(db).stream()).toList();
  }

  /** The database's own folder inside a folder for backups, which must exist. */
  public Path rootIn(DatabaseFiles db, Path folder) throws Refusal, IOException {
    if (lookup.stat(folder).filter(facts -> facts.kind() == FileFacts.Kind.FOLDER).isEmpty()) {
      throw RepairErrors.noSuchFolder(folder);
    }
    return CaptureLocator.rootIn(lookup.resolve(folder), db);
  }

  /** Has all later backups go under this root. */
  public void setRoot(DatabaseFiles db, Ownership ownership, Path root) throws IOException {
    List<Path> folders = new ArrayList<>(backupRecords.folders(db));
    folders.remove(root);
    folders.add(root);
    if (!folders.equals(backupRecords.folders(db))) {
      backupRecords.setFolders(db, ownership, folders);
    }
  }

  public Optional<Path> find(DatabaseFiles db, String name) throws IOException {
    return list(db).stream().filter(backup -> nameOf(backup).equals(name)).findFirst();
  }

  public Optional<Path> newestVerified(DatabaseFiles db) throws IOException {
    Set<String> doubtful = doubtfulNames(db);
    return list(db).stream()
        .filter(backup -> !doubtful.contains(nameOf(backup)))
        .reduce((older, newer) -> newer);
  }

  /** Returns the newest backup that has tables and has not been released. */
  public Optional<Path> newestWithTables(DatabaseFiles db) throws IOException {
    List<Path> backups = list(db);
    for (int i = backups.size() - 1; i >= 0; i--) {
      Path backup = backups.get(i);
      if (!isReleased(db, backup) && !tablesOf(backup).isEmpty()) {
        return Optional.of(backup);
      }
    }
    return Optional.empty();
  }

  /**
   * Like {@link #newestWithTables}, but if that backup has no rows, it prefers the newest one that
   * has.
   */
  public Optional<Path> newestWithData(DatabaseFiles db) throws IOException {
    Optional<Path> newest = newestWithTables(db);
    if (newest.flatMap(each -> entry(db, each)).filter(entry -> !hasRows(entry)).isEmpty()) {
      return newest;
    }
    Optional<Entry> older =
        storedIndex(db).stream()
            .filter(entry -> entry.hold() != Hold.RELEASED && hasRows(entry))
            .reduce((first, second) -> second);
    return older.isPresent() ? find(db, older.get().name()) : newest;
  }

  /** Whether there is a backup that the user has not released. */
  public boolean hasUnreleasedBackup(DatabaseFiles db) throws IOException {
    return list(db).stream().anyMatch(backup -> !isReleased(db, backup));
  }

  /**
   * Lists the application's tables in a backup. The list is empty if SQLite cannot read the backup.
   */
  public List<String> tablesOf(Path backup) throws IOException {
    return tableCounter.tablesOf(backup.resolve(CopyStore.MAIN)).orElse(List.of());
  }

  /**
   * Returns a backup's row counts from the index. A backup that an earlier release made is not in
   * the index, and is counted now.
   */
  public Optional<RowCounts> rowsOf(DatabaseFiles db, Path backup, Progress progress)
      throws IOException {
    Optional<Entry> entry = entry(db, backup);
    return entry.isPresent()
        ? entry.get().rows().map(RowCounts::new)
        : tableCounter.countCopy(backup.resolve(CopyStore.MAIN), progress);
  }

  /**
   * Saves a backup, and marks it as doubtful if there are doubts. The marker is one of the backup's
   * files, so the backup never appears without it.
   */
  public Path save(
      DatabaseFiles db,
      Bytes main,
      List<Finding> doubts,
      Ownership ownership,
      Instant time,
      Progress progress)
      throws IOException {
    Map<String, Bytes> files = new HashMap<>(Map.of(CopyStore.MAIN, main));
    if (!doubts.isEmpty()) {
      files.put(DOUBTFUL_MARKER, textOf(doubts));
    }
    return copyStore.save(
        new CopyStore.Place(
            roots(db).get(roots(db).size() - 1), CopyStore.CopyKind.BACKUPS, ownership),
        time,
        files,
        progress);
  }

  /** Returns the stored index, without the backups that no longer exist. No rows are counted. */
  public List<Entry> storedIndex(DatabaseFiles db) throws IOException {
    Set<String> names = list(db).stream().map(BackupCatalog::nameOf).collect(Collectors.toSet());
    return backupRecords.index(db).stream().filter(entry -> names.contains(entry.name())).toList();
  }

  /**
   * Returns the index with every backup in it. The backups that it lacked are counted now, which
   * may put others on hold.
   */
  public List<Entry> completeIndex(DatabaseFiles db, Progress progress) throws IOException {
    List<Entry> index = storedIndex(db);
    for (Path backup : list(db)) {
      if (index.stream().noneMatch(entry -> entry.name().equals(nameOf(backup)))) {
        index =
            BackupRotation.add(
                index,
                nameOf(backup),
                tableCounter.countCopy(backup.resolve(CopyStore.MAIN), progress));
      }
    }
    return index;
  }

  public void setIndex(DatabaseFiles db, List<Entry> index, Ownership ownership)
      throws IOException {
    backupRecords.setIndex(db, ownership, index);
  }

  /**
   * Removes the backups beyond the newest {@code keep}, except those that are held or named in
   * {@code spared}.
   */
  public void rotate(DatabaseFiles db, List<Entry> index, int keep, Set<String> spared)
      throws IOException {
    Set<String> surplus = new HashSet<>(BackupRotation.surplus(index, doubtfulNames(db), keep));
    surplus.removeAll(spared);
    for (Path backup : list(db)) {
      if (surplus.contains(nameOf(backup))) {
        copyStore.remove(backup);
      }
    }
  }

  /** Returns a note for each held backup. */
  public List<Finding> listHolds(DatabaseFiles db, List<Entry> index) throws IOException {
    List<Finding> notes = new ArrayList<>();
    for (Entry entry : index) {
      Optional<Path> backup = entry.hold() == Hold.HELD ? find(db, entry.name()) : Optional.empty();
      backup.ifPresent(
          folder -> notes.add(Finding.note(Finding.Kind.BACKUP, describeHold(db, entry, folder))));
    }
    return notes;
  }

  /**
   * Returns the notes of {@link #listHolds}, followed by one that says how to release the backups.
   */
  public List<Finding> describeHolds(DatabaseFiles db, List<Entry> index) throws IOException {
    List<Finding> notes = listHolds(db, index);
    if (!notes.isEmpty()) {
      notes.add(
          Finding.note(
              Finding.Kind.BACKUP,
              "Only if the rows were removed on purpose, allow that backup to be deleted like any other old one: "
                  + MessageText.command("accept-reset", db.main())));
    }
    return notes;
  }

  public String describeHold(DatabaseFiles db, Entry entry, Path backup) {
    return "Many rows have disappeared since the backup %s (%s), so that backup is protected from automatic deletion. Restoring it also takes back all later changes, but saves the present database first. To restore it, stop the application and run: %s"
        .formatted(
            entry.name(),
            entry.reason(),
            MessageText.command("restore", db.main(), "--from", backup));
  }

  private static boolean hasRows(Entry entry) {
    return entry.rows().filter(rows -> new RowCounts(rows).total() > 0).isPresent();
  }

  private boolean isReleased(DatabaseFiles db, Path backup) {
    return entry(db, backup).filter(entry -> entry.hold() == Hold.RELEASED).isPresent();
  }

  private Optional<Entry> entry(DatabaseFiles db, Path backup) {
    return backupRecords.index(db).stream()
        .filter(entry -> entry.name().equals(nameOf(backup)))
        .findFirst();
  }

  private Set<String> doubtfulNames(DatabaseFiles db) throws IOException {
    Set<String> names = new HashSet<>();
    for (Path backup : list(db)) {
      if (isDoubtful(backup)) {
        names.add(nameOf(backup));
      }
    }
    return names;
  }

  private static Bytes textOf(List<Finding> doubts) {
    return Bytes.of(
        doubts.stream()
            .map(doubt -> doubt.message() + "\n")
            .collect(Collectors.joining())
            .getBytes(UTF_8));
  }

  /**
   * Returns the newest backup. The result is empty if there is none, or if the side folder cannot
   * be read.
   */
  public Optional<Path> newest(DatabaseFiles db) {
    try {
      return list(db).stream().reduce((older, newer) -> newer);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Refuses a backup or forensic copy whose files do not match their checksums. */
  public void requireWhole(Path copy) throws Refusal {
    try {
      copyStore.verify(copy);
    } catch (IOException e) {
      throw RepairErrors.damagedCopy(copy, e);
    }
  }

  /** Whether the files of a backup or forensic copy can be read and match their checksums. */
  public boolean isWhole(Path copy) {
    try {
      copyStore.verify(copy);
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
