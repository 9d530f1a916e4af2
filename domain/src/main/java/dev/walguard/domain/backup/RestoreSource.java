package dev.walguard.domain.backup;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.catalog.RowCounts;
import dev.walguard.domain.catalog.TableCounter;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.SchemaMaps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds the backup to restore, and decides whether it may be restored and what the user must be
 * told about it.
 */
public final class RestoreSource {
  private final BackupCatalog backupCatalog;
  private final TableCounter tableCounter;
  private final FileLookup lookup;
  private final SchemaMaps schemaMaps;

  public RestoreSource(
      BackupCatalog backupCatalog,
      TableCounter tableCounter,
      FileLookup lookup,
      SchemaMaps schemaMaps) {
    this.backupCatalog = backupCatalog;
    this.tableCounter = tableCounter;
    this.lookup = lookup;
    this.schemaMaps = schemaMaps;
  }

  /**
   * A backup that exists and matches its checksums.
   *
   * @param source the folder or file that the user named, or the newest backup's folder
   * @param file the database file
   */
  record Located(Path source, Path file, FileFacts facts) {}

  /** Finds the named backup, or else the newest one in the side folder. */
  Located locate(DatabaseFiles db, Optional<Path> named) throws Refusal, IOException {
    Path source =
        named.isPresent()
            ? lookup.resolve(named.get())
            : backupCatalog.newest(db).orElseThrow(() -> RepairErrors.noBackup(db));
    Path file =
        lookup.stat(source.resolve(CopyStore.MAIN)).isPresent()
            ? source.resolve(CopyStore.MAIN)
            : source;
    FileFacts backup = lookup.stat(file).orElseThrow(() -> GuardErrors.noSuchFile(source));
    if (lookup.pathRefersTo(db.main(), backup.id())) {
      throw Refusal.badInput(source + " is the database itself.");
    }
    if (backup.kind() != FileFacts.Kind.FILE) {
      throw GuardErrors.notAFile(new DatabaseFiles(source));
    }
    if (!file.equals(source)) {
      requireWhole(db, source);
    }
    return new Located(source, file, backup);
  }

  /** A refusal names the newest other backup that is whole. */
  private void requireWhole(DatabaseFiles db, Path source) throws Refusal, IOException {
    try {
      backupCatalog.requireWhole(source);
    } catch (Refusal damaged) {
      List<Path> backups = backupCatalog.list(db);
      for (int i = backups.size() - 1; i >= 0; i--) {
        if (backupCatalog.isWhole(backups.get(i))) {
          throw new Refusal(
              damaged.kind(),
              damaged.explanation()
                  + " To restore the newest backup that is whole, run: "
                  + MessageText.command("restore", db.main(), "--from", backups.get(i)));
        }
      }
      throw damaged;
    }
  }

  /** Describes a file of a workspace, whose name means nothing to the user. */
  Located ofWorkspace(JobRequest job, Path file, String description) throws Refusal, IOException {
    if (!job.options().acceptLoss()
        && tableCounter.tablesOf(file).filter(List::isEmpty).isPresent()) {
      throw new Refusal(
          Cause.CORRUPT,
          "The database had no tables at %s, so nothing was changed. To empty it all the same, add --accept-loss. To choose another commit, run: %s"
              .formatted(description, MessageText.command("history", job.db().main())));
    }
    return new Located(
        Path.of(description),
        file,
        lookup.stat(file).orElseThrow(() -> GuardErrors.noSuchFile(file)));
  }

  /** The tables in the main file, or else those in the recorded schema map. The WAL is not read. */
  List<String> currentTables(DatabaseFiles db) throws IOException {
    List<String> tables = new ArrayList<>();
    if (lookup.size(db.main()) > 0) {
      tableCounter.tablesOf(db.main()).ifPresent(tables::addAll);
    }
    if (tables.isEmpty()) {
      schemaMaps.read(db).ifPresent(map -> tables.addAll(RowCounts.tablesIn(map.rows())));
    }
    return tables;
  }

  /**
   * Returns the findings to report about the backup. Refuses a backup without tables unless the
   * loss is accepted.
   */
  List<Finding> checkRestorable(
      DatabaseFiles db,
      Path source,
      BackupSnapshot snapshot,
      List<String> currentTables,
      boolean acceptLoss)
      throws Refusal, IOException {
    List<Finding> findings = new ArrayList<>(snapshot.findings());
    if (!snapshot.doubts().isEmpty() || backupCatalog.isDoubtful(source)) {
      findings.add(doubt(db, source, !snapshot.doubts().isEmpty()));
    }
    Path folder = source.resolve("..").normalize();
    if (backupCatalog.list(db).contains(folder) && !backupCatalog.isWhole(folder)) {
      findings.add(
          Finding.problem(
              Finding.Kind.BACKUP,
              source + " has changed since the backup was taken, so some rows may be wrong."));
    }
    Optional<List<String>> tables = tableCounter.tablesOf(snapshot.file());
    if (tables.filter(List::isEmpty).isPresent()) {
      if (!acceptLoss) {
        throw noTables(db, source);
      }
      findings.add(
          Finding.problem(
              Finding.Kind.BACKUP,
              source + " has no tables, so it leaves the database with none."));
      return findings;
    }
    if (acceptLoss) {
      findings.add(
          Finding.note(
              Finding.Kind.NO_EFFECT,
              "--accept-loss has no effect: only a source without tables needs it."));
    }
    if (tables.isPresent()
        && !currentTables.isEmpty()
        && !RowCounts.shareATable(tables.get(), currentTables)) {
      findings.add(
          Finding.note(
              Finding.Kind.BACKUP,
              source
                  + " shares no table with the database, so it may be a backup of another one."));
    }
    return findings;
  }

  /**
   * The finding for a backup that is or was doubtful. A newer walguard, or one with the
   * application's extensions, may verify a backup that was doubtful when it was taken.
   */
  private Finding doubt(DatabaseFiles db, Path source, boolean stillDoubtful) throws IOException {
    if (!stillDoubtful) {
      return Finding.note(
          Finding.Kind.BACKUP,
          source + " was marked as doubtful when it was taken, and has been verified now.");
    }
    return Finding.problem(
        Finding.Kind.BACKUP,
        source
            + " is doubtful: walguard cannot verify all of it. Check the database with the application's own SQLite."
            + backupCatalog
                .newestVerified(db)
                .filter(other -> !source.startsWith(other))
                .map(
                    other ->
                        " To restore the newest verified backup instead, run: "
                            + MessageText.command("restore", db.main(), "--from", other))
                .orElse(""));
  }

  private Refusal noTables(DatabaseFiles db, Path source) throws IOException {
    return new Refusal(
        Cause.CORRUPT,
        source
            + " has no tables, so nothing was changed. A copy that was made without its -wal file can look like that. "
            + backupCatalog
                .newestWithData(db)
                .map(
                    other ->
                        "To use it anyway takes --accept-loss. To restore a backup that has tables, run: "
                            + MessageText.command("restore", db.main(), "--from", other))
                .orElse(
                    "To empty the database all the same, run: "
                        + MessageText.command(
                            "restore", db.main(), "--from", source, "--accept-loss")));
  }
}
