package dev.walguard.domain.upkeep;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.changes.Diff;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.install.UndoPoints;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.CleanReport;
import dev.walguard.model.DiffOptions;
import dev.walguard.model.DiffReport;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FolderTrees;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Frees space in a side folder, for {@code walguard clean}. It never removes the only copy of
 * anything.
 */
public final class Cleaning {
  private final JobLock jobLock;
  private final JobFiles jobFiles;
  private final FolderTrees folderTrees;
  private final CopyStore copyStore;
  private final UndoPoints undoPoints;
  private final CaptureLocator captureLocator;
  private final Diff diff;

  public Cleaning(
      JobLock jobLock,
      JobFiles jobFiles,
      FolderTrees folderTrees,
      CopyStore copyStore,
      UndoPoints undoPoints,
      CaptureLocator captureLocator,
      Diff diff) {
    this.jobLock = jobLock;
    this.jobFiles = jobFiles;
    this.folderTrees = folderTrees;
    this.copyStore = copyStore;
    this.undoPoints = undoPoints;
    this.captureLocator = captureLocator;
    this.diff = diff;
  }

  public CleanReport run(JobRequest job) throws Refusal, IOException {
    Ownership ownership = jobFiles.mainFile(job.db()).ownership();
    return job.dryRun() || jobFiles.sideFolder(job.db()).isEmpty()
        ? clean(job)
        : jobLock.run(
            job.db(),
            ownership,
            JobLock.Kind.JOBS,
            job.options().lockWait(),
            job.progress(),
            () -> clean(job));
  }

  private CleanReport clean(JobRequest job) throws IOException {
    DatabaseFiles db = job.db();
    List<CleanReport.Item> removed = new ArrayList<>();
    List<CleanReport.Item> kept = new ArrayList<>();
    for (Path leftover : leftovers(db)) {
      removed.add(item(leftover, "an interrupted job has left it"));
      if (!job.dryRun()) {
        folderTrees.remove(leftover);
      }
    }
    List<CaptureStore.Stored> captures = captureLocator.list(db, /* verify= */ false);
    for (Path copy : copyStore.list(db.sideFolder(), CopyStore.CopyKind.FORENSIC)) {
      Optional<String> reason = reasonToKeep(job, copy, captures);
      (reason.isPresent() ? kept : removed)
          .add(item(copy, reason.orElse("the database has all of its rows")));
      if (reason.isEmpty() && !job.dryRun()) {
        copyStore.remove(copy);
      }
    }
    for (Path copy : copyStore.list(db.sideFolder(), CopyStore.CopyKind.SET_ASIDE)) {
      kept.add(item(copy, "it is a WAL or journal that may have commits which the database lacks"));
    }
    for (CaptureStore.Stored capture : captures) {
      kept.add(
          item(
              capture.folder(),
              capture.status().state().waits()
                  ? "it waits for a rescue"
                  : "undoing its merge needs it"));
    }
    return new CleanReport(db.main(), job.dryRun(), removed, kept);
  }

  /** Only jobs write to these places, and the caller has their lock. */
  private List<Path> leftovers(DatabaseFiles db) throws IOException {
    List<Path> found = new ArrayList<>();
    if (jobFiles.exists(db.sideFolder().resolve("scratch"))) {
      found.add(db.sideFolder().resolve("scratch"));
    }
    folderTrees.list(db.sideFolder().resolve(CopyStore.CopyKind.BACKUPS.code())).stream()
        .filter(entry -> entry.name().startsWith(".draft-"))
        .forEach(entry -> found.add(entry.path()));
    return found;
  }

  private Optional<String> reasonToKeep(
      JobRequest job, Path copy, List<CaptureStore.Stored> captures) throws IOException {
    if (undoPoints
        .recorded(job.db())
        .filter(point -> point.copy().equals(copy) || point.earlier().equals(Optional.of(copy)))
        .isPresent()) {
      return Optional.of("undo needs it");
    }
    if (captures.stream()
        .map(CaptureStore.Stored::status)
        .flatMap(status -> Stream.of(status.replaced(), status.ancestor()))
        .anyMatch(Optional.of(copy)::equals)) {
      return Optional.of("the merge of a saved WAL needs it");
    }
    try {
      DiffReport report = diff.run(job, DiffOptions.builder().file(copy).build(), Optional.empty());
      return report.findings().isEmpty()
              && report.tables().stream().allMatch(table -> table.updated() + table.deleted() == 0)
          ? Optional.empty()
          : Optional.of("it has rows that the database lacks, or another schema");
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (Refusal | IOException e) {
      return Optional.of("it cannot be compared with the database");
    }
  }

  private CleanReport.Item item(Path folder, String reason) throws IOException {
    return new CleanReport.Item(folder, folderTrees.size(folder), reason);
  }
}
