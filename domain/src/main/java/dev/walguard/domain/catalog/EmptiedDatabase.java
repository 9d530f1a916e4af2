package dev.walguard.domain.catalog;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.Ports;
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

  private final SchemaMaps schemas;
  private final BackupRecords records;
  private final RepairRecords repairs;
  private final BackupCatalog backups;
  private final Time time;
  private final DatabaseFiles db;

  public EmptiedDatabase(
      SchemaMaps schemas,
      BackupRecords records,
      RepairRecords repairs,
      BackupCatalog backups,
      Time time,
      DatabaseFiles db) {
    this.schemas = schemas;
    this.records = records;
    this.repairs = repairs;
    this.backups = backups;
    this.time = time;
    this.db = db;
  }

  public static EmptiedDatabase of(Ports ports, DatabaseFiles db) {
    return new EmptiedDatabase(
        ports.schemas(),
        ports.tools().backups(),
        ports.tools().records(),
        BackupCatalog.of(ports, db),
        ports.time(),
        db);
  }

  /** Returns the loss that was recorded earlier, and has been neither restored nor accepted. */
  public Optional<Emptied> recorded() throws IOException {
    return records.emptied(db);
  }

  /**
   * Returns what the database has lost, on the assumption that it has no tables now. The result is
   * empty unless the side folder shows that it had some.
   */
  public Optional<Emptied> lossIfEmpty() throws IOException {
    Optional<Path> backup = backups.newestWithData();
    List<String> tables =
        schemas.read(db).map(map -> RowCounts.tablesIn(map.rows())).orElse(List.of());
    if (tables.isEmpty() && backup.isPresent()) {
      tables = backups.tablesOf(backup.get());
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
      RowCounter.Outline now, CurrentRows rows, Progress progress) throws IOException {
    Optional<Path> newest = backups.newestWithTables();
    if (newest.isEmpty() || now.autoVacuum() || installedSince(newest.get())) {
      return Optional.empty();
    }
    Path backup = newest.get();
    RowCounter.Outline then =
        backups
            .counter()
            .outline(backup.resolve(CopyStore.MAIN), IntegrityChecker.Reading.MAIN_FILE_ONLY);
    if (now.bytes() >= then.bytes() || now.schemaCookie() > then.schemaCookie()) {
      return Optional.empty();
    }
    Optional<RowCounts> current = rows.count();
    return current.isPresent()
            && backups
                .rowsOf(backup, progress)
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
  public Optional<Emptied> chooseLoss(Optional<Emptied> noticed, Progress progress)
      throws IOException {
    Optional<Emptied> recorded = recorded();
    if (noticed.isEmpty() || recorded.isEmpty()) {
      return noticed.or(() -> recorded);
    }
    return !noticed.get().backup().equals(recorded.get().backup())
            && totalRows(noticed.get(), progress) >= totalRows(recorded.get(), progress)
        ? noticed
        : recorded;
  }

  /** Records the loss, and returns whether that changed the record. */
  public boolean remember(Emptied loss, Ownership ownership) throws IOException {
    boolean isNew = !recorded().equals(Optional.of(loss));
    if (isNew) {
      records.setEmptied(db, ownership, Optional.of(loss));
    }
    return isNew;
  }

  public void forget(Ownership ownership) throws IOException {
    if (isRecorded()) {
      records.setEmptied(db, ownership, Optional.empty());
    }
  }

  /**
   * Whether a database with these row counts has the lost data again, as far as counts can show.
   */
  public boolean isRestored(Emptied loss, RowCounts now, Progress progress) throws IOException {
    return RowCounts.shareATable(loss.tables(), now.byTable().keySet())
        && rowsOf(loss, progress).map(then -> then.collapsedBy(now).isEmpty()).orElse(true);
  }

  /** The backup that has the lost data, if it still exists. */
  public Optional<Path> backupOf(Emptied loss) throws IOException {
    return loss.backup().isPresent() ? backups.find(loss.backup().get()) : Optional.empty();
  }

  /** The command that restores the lost data, if there is a backup of it. */
  public Optional<String> restoreCommand(Emptied loss) throws IOException {
    return backupOf(loss)
        .map(backup -> MessageText.command("restore", db.main(), "--from", backup));
  }

  /** Returns a warning for the application's log, which ends with the command to run. */
  public String warning(Emptied loss) throws IOException {
    return whatHappened(loss)
        + " If that was deliberate, say so with the verb accept-reset. "
        + restoreCommand(loss)
            .map(
                command ->
                    "Otherwise stop the application, and restore the last backup from before: "
                        + command)
            .orElse(
                "The side folder has no backup. To see whether another copy was saved, run: "
                    + MessageText.command("doctor", db.main()));
  }

  /**
   * Returns the loss as a problem, followed by a note on how to accept it.
   *
   * @param rescue the command that brings back a saved copy, if there is one. Such a copy is newer
   *     than any backup.
   */
  public List<Finding> findings(Emptied loss, Optional<String> rescue) throws IOException {
    String advice =
        rescue.isPresent()
            ? "Data from before that can still be rescued. Run: " + rescue.get()
            : restoreCommand(loss)
                .map(
                    command ->
                        "There is a backup from before, and a restore first saves what is there now. Stop the application, and run: "
                            + command)
                .orElse(
                    "The side folder has no backup. If you have a copy elsewhere, stop the application and give that copy to restore with --from.");
    return List.of(
        Finding.problem(Finding.Kind.EMPTIED, whatHappened(loss) + " " + advice),
        Finding.note(
            Finding.Kind.BACKUP,
            "If the database was reset on purpose, or you have put its data back, run: "
                + MessageText.command("accept-reset", db.main())));
  }

  private String whatHappened(Emptied loss) {
    return "%s was found empty, missing or newly created at %s, although it had %s before (%s%s)."
        .formatted(
            db.main(),
            loss.noticed().truncatedTo(ChronoUnit.SECONDS),
            MessageText.count(loss.tables().size(), "table"),
            loss.tables().stream().limit(3).collect(Collectors.joining(", ")),
            loss.tables().size() > 3 ? ", and others" : "");
  }

  /** Whether a record exists, even one that cannot be read. */
  private boolean isRecorded() {
    try {
      return recorded().isPresent();
    } catch (IOException e) {
      return true;
    }
  }

  /**
   * Whether walguard has replaced the database's content since the backup. The names of forensic
   * copies and backups both start with their time, so they can be compared.
   */
  private boolean installedSince(Path backup) throws IOException {
    return repairs
        .undoPoint(db)
        .filter(
            point -> BackupCatalog.nameOf(point.copy()).compareTo(BackupCatalog.nameOf(backup)) > 0)
        .isPresent();
  }

  private Optional<RowCounts> rowsOf(Emptied loss, Progress progress) throws IOException {
    Optional<Path> backup = backupOf(loss);
    return backup.isPresent() ? backups.rowsOf(backup.get(), progress) : Optional.empty();
  }

  private long totalRows(Emptied loss, Progress progress) throws IOException {
    return rowsOf(loss, progress).map(RowCounts::total).orElse(0L);
  }
}
