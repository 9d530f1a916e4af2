package dev.walguard.domain.backup;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.install.DatabaseReplacer;
import dev.walguard.domain.install.LockedDatabase;
import dev.walguard.domain.install.UndoPoints;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.RepairRecords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Puts back the content that the last repair, restore, merge or undo replaced. It first saves the
 * current content, so a second undo reverses the first.
 */
public final class Undo {
  private final JobFiles jobFiles;
  private final UndoPoints undoPoints;
  private final DatabaseReplacer databaseReplacer;
  private final CaptureLocator captureLocator;
  private final DatabaseFileSet.Factory databaseFileSetFactory;
  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;
  private final BackupCatalog backupCatalog;

  public Undo(
      JobFiles jobFiles,
      UndoPoints undoPoints,
      DatabaseReplacer databaseReplacer,
      CaptureLocator captureLocator,
      DatabaseFileSet.Factory databaseFileSetFactory,
      LiveDatabaseReader.Factory liveDatabaseReaderFactory,
      BackupCatalog backupCatalog) {
    this.jobFiles = jobFiles;
    this.undoPoints = undoPoints;
    this.databaseReplacer = databaseReplacer;
    this.captureLocator = captureLocator;
    this.databaseFileSetFactory = databaseFileSetFactory;
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
    this.backupCatalog = backupCatalog;
  }

  public CopyReport run(JobRequest job) throws Refusal, IOException {
    Ownership ownership = jobFiles.mainFile(job.db()).ownership();
    RepairRecords.UndoPoint point =
        undoPoints.recorded(job.db()).orElseThrow(() -> RepairErrors.nothingToUndo(job.db()));
    if (job.dryRun()) {
      return dryRun(job, point);
    }
    try (LockedDatabase locked = databaseReplacer.lock(job, ownership, undoPoints.sizeOf(point))) {
      Path copy =
          requireUsable(
              undoPoints
                  .find(job.db(), locked.fileSet())
                  .orElseThrow(() -> RepairErrors.nothingToUndo(job.db())));
      return undoPoints.read(copy, original -> putBack(job, locked, copy, original));
    }
  }

  private CopyReport putBack(
      JobRequest job, LockedDatabase locked, Path copy, DatabaseFileSet original)
      throws Refusal, IOException {
    Path replaced = databaseReplacer.forensicCopy(locked);
    List<Finding> notes = new ArrayList<>(locked.notes());
    // Do this before installing. Otherwise a kill in between would leave the rows only in a capture
    // that is marked as merged.
    List<CaptureStore.Stored> reopened =
        markCapturesWaitingAgain(job, copy, locked.ownership(), notes);
    try {
      databaseReplacer
          .installExactly(locked, original)
          .ifPresent(
              failure ->
                  notes.add(
                      Finding.note(
                          Finding.Kind.UNCHECKED,
                          "The content is back, but not as the very same files: "
                              + MessageText.reason(failure)
                              + ".")));
    } catch (Refusal | IOException e) {
      reopened.forEach(
          capture ->
              BestEffort.run(
                  () ->
                      captureLocator.setStatus(
                          capture.folder(), locked.ownership(), capture.status())));
      throw e;
    }
    job.events()
        .announce(
            Event.Type.RESTORED,
            "Put " + copy + " back as " + job.db().main() + ".",
            Optional.of(replaced));
    return new CopyReport(job.db().main(), copy, Optional.of(replaced), /* dryRun= */ false, notes);
  }

  private CopyReport dryRun(JobRequest job, RepairRecords.UndoPoint point)
      throws Refusal, IOException {
    Path copy =
        point.earlier().isEmpty()
            ? point.copy()
            : liveDatabaseReaderFactory
                .create(job.db())
                .read(
                    job.progress(),
                    /* raw= */ true,
                    (main, live) -> {
                      try (DatabaseFileSet now =
                          databaseFileSetFactory.create(main, job.db().wal(), job.db().journal())) {
                        return undoPoints.chosen(point, now);
                      }
                    });
    return new CopyReport(
        job.db().main(), requireUsable(copy), Optional.empty(), /* dryRun= */ true, List.of());
  }

  /**
   * Marks the captures of the merge that is being undone as waiting again, because their rows will
   * exist only in them. Returns those captures with their previous status.
   */
  private List<CaptureStore.Stored> markCapturesWaitingAgain(
      JobRequest job, Path undone, Ownership ownership, List<Finding> notes) {
    List<CaptureStore.Stored> reopened = new ArrayList<>();
    try {
      for (CaptureStore.Stored capture : captureLocator.list(job.db(), /* verify= */ false)) {
        if (capture.status().replaced().equals(Optional.of(undone))) {
          captureLocator.setStatus(
              capture.folder(), ownership, capture.status().with(CaptureStore.State.NEW));
          reopened.add(capture);
        }
      }
    } catch (IOException e) {
      notes.add(
          Finding.note(
              Finding.Kind.CAPTURE_WAITING,
              "The saved WAL of that merge could not be marked for another rescue: "
                  + MessageText.reason(e)
                  + "."));
    }
    return reopened;
  }

  private Path requireUsable(Path copy) throws Refusal, IOException {
    backupCatalog.requireWhole(copy);
    if (undoPoints.read(copy, files -> files.content(/* withSidecars= */ true).size()) == 0) {
      throw RepairErrors.empty(copy.resolve(CopyStore.MAIN));
    }
    return copy;
  }
}
