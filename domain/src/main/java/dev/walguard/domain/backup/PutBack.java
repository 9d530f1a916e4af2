package dev.walguard.domain.backup;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.Ports;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.check.RecoverySourceLoader;
import dev.walguard.domain.install.InPlaceInstaller;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.repair.Job;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.RepairRecords;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Restore and undo. Each saves what it replaces, so that undo reverses either. */
public final class PutBack {
  private static final String CONSEQUENCE = "it was not restored";

  private final Job job;
  private final Ports ports;
  private final DatabaseFiles db;

  public PutBack(Job job) {
    this.job = job;
    this.ports = job.ports;
    this.db = job.db;
  }

  public CopyReport restore(Optional<Path> named) throws Refusal, IOException {
    Path source =
        named.isPresent()
            ? ports.lookup().resolve(named.get())
            : Backup.newest(ports, db)
                .orElseThrow(() -> RepairErrors.nothingToPutBack(db, "backup"));
    Path file =
        ports.lookup().stat(source.resolve(CopyStore.MAIN)).isPresent()
            ? source.resolve(CopyStore.MAIN)
            : source;
    FileFacts backup = ports.lookup().stat(file).orElseThrow(() -> GuardErrors.noSuchFile(source));
    if (ports.lookup().names(db.main(), backup.id())) {
      throw Refusal.badInput(source + " is the database itself.");
    }
    if (backup.kind() != FileFacts.Kind.FILE) {
      throw GuardErrors.notAFile(new DatabaseFiles(source));
    }
    if (!file.equals(source)) {
      RecoverySourceLoader.requireWhole(ports, source);
    }
    return restore(source, file, backup, named.isEmpty());
  }

  private CopyReport restore(Path source, Path file, FileFacts backup, boolean byDefault)
      throws Refusal, IOException {
    BackupCatalog backups = BackupCatalog.of(ports, db);
    RestoreSource rules = new RestoreSource(backups, ports.schemas(), ports.lookup(), db);
    List<String> tables = rules.currentTables();
    // The newest backup may be from after the loss that the user wants to reverse.
    List<Finding> held = byDefault ? backups.describeHolds(backups.storedIndex()) : List.of();
    if (job.options.dryRun() || job.isMissing()) {
      // A missing database is created only for a backup that is known to be fit.
      try (ScratchSpace.Scratch scratch =
          job.scratchIn(
              job.options.dryRun() ? job.temporaryFolder() : db.folder(), backup.size())) {
        List<Finding> notes =
            rules.judge(
                source, snapshot(job.bench(scratch), file), tables, job.options.acceptLoss());
        if (job.options.dryRun()) {
          notes.addAll(held);
          return new CopyReport(db.main(), source, Optional.empty(), true, notes);
        }
      }
    }
    return job.inCustodyCreating(
        (job.isMissing() ? backup : job.mainFile()).ownership(),
        backup.size(),
        (locked, workspace) -> {
          BackupSnapshot snapshot = snapshot(workspace, file);
          List<Finding> notes = rules.judge(source, snapshot, tables, job.options.acceptLoss());
          Path replaced = locked.forensicCopy(job.progress);
          job.replace(locked, snapshot.file(), replaced);
          new ResetAcceptance(job).afterRestore(snapshot.file(), locked.ownership());
          job.announce(
              Event.Type.RESTORED,
              "Restored " + db.main() + " from " + source + ".",
              Optional.of(replaced));
          notes.addAll(locked.notes());
          notes.addAll(held);
          return new CopyReport(db.main(), source, Optional.of(replaced), false, notes);
        });
  }

  private BackupSnapshot snapshot(Workspace workspace, Path file) throws Refusal, IOException {
    DatabaseFiles source = new DatabaseFiles(file);
    return BackupSnapshot.take(
        workspace, source, new LiveDatabaseReader(ports, job.descriptorCache, source), CONSEQUENCE);
  }

  public CopyReport undo() throws Refusal, IOException {
    Ownership ownership = job.mainFile().ownership();
    RepairRecords.UndoPoint point =
        ports.tools().records().undoPoint(db).orElseThrow(this::nothingToUndo);
    if (job.options.dryRun()) {
      return dryRunUndo(point);
    }
    long incoming = Math.max(sizeOf(point.copy()), sizeOf(point.earlier().orElse(point.copy())));
    return job.inCustody(
        ownership,
        incoming,
        (locked, workspace) -> {
          Path copy = usable(locked.undoPoint().orElseThrow(this::nothingToUndo));
          try (PageFiles.PageFile main = ports.tools().images().open(copy.resolve(CopyStore.MAIN));
              DatabaseFileSet original = DatabaseFileSet.ofCopy(ports, main, copy)) {
            Path replaced = locked.forensicCopy(job.progress);
            List<Finding> notes = new ArrayList<>(locked.notes());
            // First, or a kill would leave the rows in a capture that counts as merged.
            List<CaptureStore.Stored> reopened = reopenMerged(copy, ownership, notes);
            InPlaceInstaller installer;
            try {
              installer =
                  locked.installContent(original.content(true), replaced, true, job.progress);
            } catch (Refusal | IOException e) {
              reopened.forEach(
                  capture ->
                      BestEffort.run(
                          () ->
                              ports
                                  .captures()
                                  .setStatus(capture.folder(), ownership, capture.status())));
              throw e;
            }
            try {
              installer.restoreSidecars(original);
            } catch (IOException e) {
              notes.add(
                  Finding.note(
                      Finding.Kind.UNCHECKED,
                      "The content is back, but not as the very same files: "
                          + MessageText.reason(e)
                          + "."));
            }
            job.announce(
                Event.Type.RESTORED,
                "Put " + copy + " back as " + db.main() + ".",
                Optional.of(replaced));
            return new CopyReport(db.main(), copy, Optional.of(replaced), false, notes);
          }
        });
  }

  private CopyReport dryRunUndo(RepairRecords.UndoPoint point) throws Refusal, IOException {
    Path copy =
        point.earlier().isEmpty()
            ? point.copy()
            : job.reading()
                .read(
                    job.progress,
                    true,
                    (main, live) -> {
                      try (DatabaseFileSet now =
                          new DatabaseFileSet(ports, main, db.wal(), db.journal())) {
                        return chosen(ports, point, now);
                      }
                    });
    return new CopyReport(db.main(), usable(copy), Optional.empty(), true, List.of());
  }

  /** The rows of a merge that is undone are in its captures alone again. */
  private List<CaptureStore.Stored> reopenMerged(
      Path undone, Ownership ownership, List<Finding> notes) {
    List<CaptureStore.Stored> reopened = new ArrayList<>();
    try {
      for (CaptureStore.Stored capture : ports.captures().list(db, false)) {
        if (capture.status().replaced().equals(Optional.of(undone))) {
          ports
              .captures()
              .setStatus(
                  capture.folder(), ownership, capture.status().with(CaptureStore.State.NEW));
          reopened.add(capture);
        }
      }
    } catch (IOException e) {
      notes.add(
          Finding.note(
              Finding.Kind.CAPTURE_WAITING,
              "A merged capture could not be marked as waiting again: "
                  + MessageText.reason(e)
                  + "."));
    }
    return reopened;
  }

  /**
   * A promotion that was killed does not count, as long as the database holds what it would have
   * replaced.
   */
  public static Path chosen(Ports ports, RepairRecords.UndoPoint point, DatabaseFileSet now)
      throws IOException {
    Path copy = point.copy();
    if (point.earlier().isEmpty() || ports.lookup().stat(copy).isEmpty()) {
      return copy;
    }
    try (PageFiles.PageFile saved = ports.tools().images().open(copy.resolve(CopyStore.MAIN));
        DatabaseFileSet then = DatabaseFileSet.ofCopy(ports, saved, copy)) {
      return now.holds(then.content(true)) ? point.earlier().get() : copy;
    }
  }

  private long sizeOf(Path copy) throws IOException {
    return ports.lookup().size(copy.resolve(CopyStore.MAIN))
        + ports.lookup().size(copy.resolve(CopyStore.WAL));
  }

  private Refusal nothingToUndo() {
    return RepairErrors.nothingToPutBack(db, "repair or restore to undo");
  }

  private Path usable(Path copy) throws Refusal, IOException {
    RecoverySourceLoader.requireWhole(ports, copy);
    try (PageFiles.PageFile main = ports.tools().images().open(copy.resolve(CopyStore.MAIN));
        DatabaseFileSet parts = DatabaseFileSet.ofCopy(ports, main, copy)) {
      if (parts.content(true).size() == 0) {
        throw RepairErrors.empty(copy.resolve(CopyStore.MAIN));
      }
    }
    return copy;
  }
}
