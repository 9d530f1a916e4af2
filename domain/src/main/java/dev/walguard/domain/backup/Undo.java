package dev.walguard.domain.backup;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.Ports;
import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.install.InPlaceInstaller;
import dev.walguard.domain.install.UndoPoints;
import dev.walguard.domain.job.JobContext;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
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
  private final JobContext job;
  private final Ports ports;
  private final DatabaseFiles db;

  public Undo(JobContext job) {
    this.job = job;
    this.ports = job.ports;
    this.db = job.db;
  }

  public CopyReport run() throws Refusal, IOException {
    Ownership ownership = job.mainFile().ownership();
    RepairRecords.UndoPoint point =
        ports.tools().records().undoPoint(db).orElseThrow(this::nothingToUndo);
    if (job.options.dryRun()) {
      return dryRun(point);
    }
    long incoming = Math.max(sizeOf(point.copy()), sizeOf(point.earlier().orElse(point.copy())));
    return job.withLockedDatabase(
        ownership,
        incoming,
        (locked, workspace) -> {
          Path copy = requireUsable(locked.undoPoint().orElseThrow(this::nothingToUndo));
          try (PageFiles.PageFile main =
                  ports.tools().pageFiles().open(copy.resolve(CopyStore.MAIN));
              DatabaseFileSet original = DatabaseFileSet.ofCopy(ports, main, copy)) {
            Path replaced = locked.forensicCopy(job.progress);
            List<Finding> notes = new ArrayList<>(locked.notes());
            // Do this before installing. Otherwise a kill in between would leave the rows only in a
            // capture that is marked as merged.
            List<CaptureStore.Stored> reopened = markCapturesWaitingAgain(copy, ownership, notes);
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

  private CopyReport dryRun(RepairRecords.UndoPoint point) throws Refusal, IOException {
    Path copy =
        point.earlier().isEmpty()
            ? point.copy()
            : job.liveReader()
                .read(
                    job.progress,
                    true,
                    (main, live) -> {
                      try (DatabaseFileSet now =
                          new DatabaseFileSet(ports, main, db.wal(), db.journal())) {
                        return UndoPoints.chosen(ports, point, now);
                      }
                    });
    return new CopyReport(db.main(), requireUsable(copy), Optional.empty(), true, List.of());
  }

  /**
   * Marks the captures of the merge that is being undone as waiting again, because their rows will
   * exist only in them. Returns those captures with their previous status.
   */
  private List<CaptureStore.Stored> markCapturesWaitingAgain(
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

  private long sizeOf(Path copy) throws IOException {
    return ports.lookup().size(copy.resolve(CopyStore.MAIN))
        + ports.lookup().size(copy.resolve(CopyStore.WAL));
  }

  private Refusal nothingToUndo() {
    return RepairErrors.nothingToRestore(db, "repair or restore to undo");
  }

  private Path requireUsable(Path copy) throws Refusal, IOException {
    BackupCatalog.requireWhole(ports, copy);
    try (PageFiles.PageFile main = ports.tools().pageFiles().open(copy.resolve(CopyStore.MAIN));
        DatabaseFileSet fileSet = DatabaseFileSet.ofCopy(ports, main, copy)) {
      if (fileSet.content(true).size() == 0) {
        throw RepairErrors.empty(copy.resolve(CopyStore.MAIN));
      }
    }
    return copy;
  }
}
