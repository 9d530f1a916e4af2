package dev.walguard.domain.backup;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.changes.LossForecast;
import dev.walguard.domain.check.FastCheck;
import dev.walguard.domain.history.CommitChooser;
import dev.walguard.domain.history.FoundHistory;
import dev.walguard.domain.history.HistoryLocator;
import dev.walguard.domain.history.Replays;
import dev.walguard.domain.history.StoredHistory;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.rot.DamageNotes;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Finding;
import dev.walguard.model.HistoryOptions;
import dev.walguard.model.HistoryRestoreReport;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.HistoryFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Restores one commit of a history, over the database or into a new file. */
public final class HistoryRestore {
  private final HistoryLocator locator;
  private final Replays replays;
  private final WorkspaceOpener workspaceOpener;
  private final JobFiles jobFiles;
  private final FastCheck fastCheck;
  private final Restore restore;
  private final FileLookup lookup;

  public HistoryRestore(
      HistoryLocator locator,
      Replays replays,
      WorkspaceOpener workspaceOpener,
      JobFiles jobFiles,
      FastCheck fastCheck,
      Restore restore,
      FileLookup lookup) {
    this.locator = locator;
    this.replays = replays;
    this.workspaceOpener = workspaceOpener;
    this.jobFiles = jobFiles;
    this.fastCheck = fastCheck;
    this.restore = restore;
    this.lookup = lookup;
  }

  public HistoryRestoreReport run(
      JobRequest job, HistoryOptions options, Optional<Path> output, LossForecast lossForecast)
      throws Refusal, IOException {
    DatabaseFiles db = job.db();
    Path target = output.isPresent() ? jobFiles.requireUnusedPath(db, output.get()) : db.main();
    Path folder = new DatabaseFiles(target).folder();
    Ownership folderOwner =
        lookup.stat(folder).orElseThrow(() -> RepairErrors.noSuchFolder(folder)).ownership();
    Path scratch =
        job.dryRun()
            ? workspaceOpener.temporaryFolder(db.workDir())
            : output.isPresent() ? folder : db.workDir().orElse(folder);
    try (FoundHistory found = locator.open(db, options);
        Workspace workspace = workspaceOpener.open(scratch, job.progress())) {
      List<Finding> findings = new ArrayList<>(found.findings());
      CommitRecord commit;
      Path file;
      try {
        commit = CommitChooser.choose(found, options, findings);
        workspaceOpener.requireRoom(scratch, commit.bytes(), job.options().headroom());
        file = replays.rebuild(workspace, found.stored(), commit);
      } catch (HistoryFormat.Damaged damage) {
        throw replays.refusal(found, workspace, damage);
      }
      // The ids of users may differ on this machine, so only the mode is taken from the history.
      int mode = found.descriptor().map(HistoryFormat.Descriptor::mode).orElse(0) & 0666;
      Ownership ownership =
          lookup
              .stat(db.main())
              .map(FileFacts::ownership)
              .orElse(new Ownership(folderOwner.user(), folderOwner.group(), mode | 0600));
      Optional<Path> replaced = Optional.empty();
      if (output.isPresent()) {
        publish(job, workspace, file, target, ownership).ifPresent(findings::add);
      } else {
        CopyReport report = restore.fromFile(job, file, ownership, "commit " + commit.number());
        findings.addAll(report.notes());
        replaced = report.replaced();
        if (job.dryRun()) {
          findings.addAll(lossForecast.ofReplacingWith(job, file));
        } else {
          BestEffort.run(() -> locator.adopt(db, ownership, found));
          BestEffort.run(() -> keepOnlyDamageIn(commit, found.damageNotes()));
        }
      }
      if (commit.origin().firstDamage() != 0) {
        findings.add(
            Finding.problem(
                Finding.Kind.ROT,
                "This state may have wrong values, because the file was damaged at entry %d of the history. To see which, run: %s"
                    .formatted(
                        commit.origin().firstDamage(),
                        MessageText.command(
                            "diff",
                            db.main(),
                            "--commit",
                            commit.origin().firstDamage(),
                            "--rows"))));
      }
      return new HistoryRestoreReport(
          db.main(), StoredHistory.describe(commit), target, replaced, job.dryRun(), findings);
    }
  }

  private static void keepOnlyDamageIn(CommitRecord restored, DamageNotes notes)
      throws IOException {
    long first = restored.origin().firstDamage();
    for (long entry : notes.commits()) {
      if (first == 0 || entry > restored.number()) {
        notes.removeCommit(entry);
      }
    }
    if (first != 0) {
      notes.addCommit(first);
    }
  }

  /** Returns a problem if the database was damaged already when the commit was recorded. */
  private Optional<Finding> publish(
      JobRequest job, Workspace workspace, Path file, Path target, Ownership ownership)
      throws IOException {
    IntegrityChecker.Inspection inspection;
    if (job.dryRun()) {
      inspection = fastCheck.inspectCopy(file, job.progress());
    } else {
      inspection = fastCheck.inspectAndFlush(workspace, file);
      workspace.scratch().publish(file, target, ownership);
    }
    boolean damaged = !inspection.complaints().isEmpty();
    return damaged
        ? Optional.of(
            Finding.problem(
                Finding.Kind.STRUCTURE,
                "The file is exactly as it was recorded, but the database was damaged by then. Restore an earlier commit, or run: "
                    + MessageText.command("doctor", target)))
        : Optional.empty();
  }
}
