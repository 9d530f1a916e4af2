package dev.walguard.domain.catalog;

import dev.walguard.domain.MessageText;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RowCounter;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.BackupRecords;
import dev.walguard.ports.store.BackupRecords.Emptied;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.RepairRecords;
import dev.walguard.ports.store.SchemaMaps;
import java.io.IOException;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Detects that a database has lost the data that its side folder shows it had, and keeps a record
 * of that until the data is restored or the user accepts the loss.
 *
 * <p>The record is needed because an application usually creates its tables again at once, after
 * which the database looks normal.
 */
public final class EmptiedDatabase {
  /** Counts the database's rows on demand. The result is empty if the database cannot be read. */
  public interface CurrentRows {
    Optional<RowCounts> count() throws IOException;
  }

  private final BackupCatalog backupCatalog;
  private final TableCounter tableCounter;
  private final Time time;
  private final SchemaMaps schemaMaps;
  private final BackupRecords backupRecords;
  private final RepairRecords repairRecords;

  public EmptiedDatabase(
      BackupCatalog backupCatalog,
      TableCounter tableCounter,
      Time time,
      SchemaMaps schemaMaps,
      BackupRecords backupRecords,
      RepairRecords repairRecords) {
    this.backupCatalog = backupCatalog;
    this.tableCounter = tableCounter;
    this.time = time;
    this.schemaMaps = schemaMaps;
    this.backupRecords = backupRecords;
    this.repairRecords = repairRecords;
  }

  /** Returns the loss that was recorded earlier, and has been neither restored nor accepted. */
  public Optional<Emptied> recorded(DatabaseFiles db) throws IOException {
    return backupRecords.emptied(db);
  }

  /**
   * Returns what the database has lost, on the assumption that it has no tables now. The result is
   * empty unless the side folder shows that it had some.
   */
  public Optional<Emptied> lossIfEmpty(DatabaseFiles db) throws IOException {
    Optional<Path> backup = backupCatalog.newestWithData(db);
    List<String> tables =
        schemaMaps.read(db).map(map -> RowCounts.tablesIn(map.rows())).orElse(List.of());
    if (tables.isEmpty() && backup.isPresent()) {
      tables = backupCatalog.tablesOf(backup.get());
    }
    return tables.isEmpty()
        ? Optional.empty()
        : Optional.of(new Emptied(time.now(), tables, backup.map(BackupCatalog::nameOf)));
  }

  /**
   * Returns what a database with tables has lost, if a program without walguard has created it
   * again since the newest backup.
   *
   * <p>Without auto-vacuum, only VACUUM shrinks a file, and VACUUM raises the schema cookie. So a
   * file that is smaller than its backup and has no higher cookie is a different file, and not the
   * result of a DELETE. The exception is content that walguard has installed since the backup.
   */
  public Optional<Emptied> lossIfRecreated(
      DatabaseFiles db, RowCounter.Outline now, CurrentRows rows, Progress progress)
      throws IOException {
    Optional<Path> newest = backupCatalog.newestWithTables(db);
    if (newest.isEmpty() || now.autoVacuum() || installedSince(db, newest.get())) {
      return Optional.empty();
    }
    Path backup = newest.get();
    RowCounter.Outline then =
        tableCounter.outline(
            backup.resolve(CopyStore.MAIN), IntegrityChecker.Reading.MAIN_FILE_ONLY);
    if (now.bytes() >= then.bytes() || now.schemaCookie() > then.schemaCookie()) {
      return Optional.empty();
    }
    Optional<RowCounts> current = rows.count();
    return current.isPresent()
            && backupCatalog
                .rowsOf(db, backup, progress)
                .filter(old -> !old.collapsedBy(current.get()).isEmpty())
                .isPresent()
        ? Optional.of(
            new Emptied(
                time.now(),
                RowCounts.tablesIn(then.schema()),
                Optional.of(BackupCatalog.nameOf(backup))))
        : Optional.empty();
  }

  /**
   * Chooses between a loss that was just noticed and the recorded one. The recorded loss stays,
   * unless the new one has a different backup with at least as many rows.
   */
  public Optional<Emptied> chooseLoss(
      DatabaseFiles db, Optional<Emptied> noticed, Progress progress) throws IOException {
    Optional<Emptied> recorded = recorded(db);
    if (noticed.isEmpty() || recorded.isEmpty()) {
      return noticed.or(() -> recorded);
    }
    return !noticed.get().backup().equals(recorded.get().backup())
            && totalRows(db, noticed.get(), progress) >= totalRows(db, recorded.get(), progress)
        ? noticed
        : recorded;
  }

  /** Records the loss, and returns whether that changed the record. */
  public boolean remember(DatabaseFiles db, Emptied loss, Ownership ownership) throws IOException {
    boolean isNew = !recorded(db).equals(Optional.of(loss));
    if (isNew) {
      backupRecords.setEmptied(db, ownership, Optional.of(loss));
    }
    return isNew;
  }

  /** Returns a loss of which nothing is known, to stand for a record that cannot be read. */
  public Emptied unknownLoss() {
    return new Emptied(time.now(), List.of(), Optional.empty());
  }

  /** Removes the schema map, so that a database without tables no longer counts as emptied. */
  public void forgetTables(DatabaseFiles db) throws IOException {
    schemaMaps.remove(db);
  }

  public void forget(DatabaseFiles db, Ownership ownership) throws IOException {
    if (isRecorded(db)) {
      backupRecords.setEmptied(db, ownership, Optional.empty());
    }
  }

  /**
   * Whether a database with these row counts has the lost data again, as far as counts can show.
   */
  public boolean isRestored(DatabaseFiles db, Emptied loss, RowCounts now, Progress progress)
      throws IOException {
    return RowCounts.shareATable(loss.tables(), now.byTable().keySet())
        && rowsOf(db, loss, progress).map(then -> then.collapsedBy(now).isEmpty()).orElse(true);
  }

  /** The backup that has the lost data, if it still exists. */
  public Optional<Path> backupOf(DatabaseFiles db, Emptied loss) throws IOException {
    return loss.backup().isPresent()
        ? backupCatalog.find(db, loss.backup().get())
        : Optional.empty();
  }

  /** The command that restores the lost data, if there is a backup of it. */
  public Optional<String> restoreCommand(DatabaseFiles db, Emptied loss) throws IOException {
    return backupOf(db, loss)
        .map(backup -> MessageText.command("restore", db.main(), "--from", backup));
  }

  /** Returns a warning for the application's log, which ends with the command to run. */
  public String warning(DatabaseFiles db, Emptied loss) throws IOException {
    return whatHappened(db, loss)
        + " If you emptied it on purpose, the command accept-reset ends this warning. "
        + restoreCommand(db, loss)
            .map(
                command ->
                    "Otherwise stop the application, and restore the last backup from before: "
                        + command)
            .orElse(
                "walguard has no backup from before that. To see whether another copy was saved, run: "
                    + MessageText.command("doctor", db.main()));
  }

  /**
   * Returns the loss as a problem, followed by a note on how to accept it.
   *
   * @param rescue the command that brings back a saved copy, if there is one. Such a copy is newer
   *     than any backup.
   */
  public List<Finding> findings(DatabaseFiles db, Emptied loss, Optional<String> rescue)
      throws IOException {
    String advice =
        rescue.isPresent()
            ? "Data from before that can still be rescued. Run: " + rescue.get()
            : restoreCommand(db, loss)
                .map(
                    command ->
                        "There is a backup from before, and a restore first saves what is there now. Stop the application, and run: "
                            + command)
                .orElse(
                    "walguard has no backup from before that. If you have a copy elsewhere, stop the application and restore that copy with the command restore and its flag --from.");
    return List.of(
        Finding.problem(Finding.Kind.EMPTIED, whatHappened(db, loss) + " " + advice),
        Finding.note(
            Finding.Kind.BACKUP,
            "Only if you emptied the database on purpose, or have put its data back, end this warning with the following command. Later backups may then remove the backups from before. Run: "
                + MessageText.command("accept-reset", db.main())));
  }

  private String whatHappened(DatabaseFiles db, Emptied loss) {
    return "%s was found empty, missing or newly created at %s, although it had %s before (%s%s)."
        .formatted(
            db.main(),
            loss.noticed().truncatedTo(ChronoUnit.SECONDS),
            MessageText.count(loss.tables().size(), "table"),
            loss.tables().stream().limit(3).collect(Collectors.joining(", ")),
            loss.tables().size() > 3 ? ", and others" : "");
  }

  /** Whether a record exists, even one that cannot be read. */
  private boolean isRecorded(DatabaseFiles db) {
    try {
      return recorded(db).isPresent();
    } catch (IOException e) {
      return true;
    }
  }

  /**
   * Whether walguard has replaced the database's content since the backup. The names of forensic
   * copies and backups both start with their time, so they can be compared.
   */
  private boolean installedSince(DatabaseFiles db, Path backup) throws IOException {
    return repairRecords
        .undoPoint(db)
        .filter(
            point -> BackupCatalog.nameOf(point.copy()).compareTo(BackupCatalog.nameOf(backup)) > 0)
        .isPresent();
  }

  private Optional<RowCounts> rowsOf(DatabaseFiles db, Emptied loss, Progress progress)
      throws IOException {
    Optional<Path> backup = backupOf(db, loss);
    return backup.isPresent() ? backupCatalog.rowsOf(db, backup.get(), progress) : Optional.empty();
  }

  private long totalRows(DatabaseFiles db, Emptied loss, Progress progress) throws IOException {
    return rowsOf(db, loss, progress).map(RowCounts::total).orElse(0L);
  }
}
