package dev.walguard.domain.history;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.backup.Restore;
import dev.walguard.domain.check.FastCheck;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Cause;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Finding;
import dev.walguard.model.HistoryCheck;
import dev.walguard.model.HistoryOptions;
import dev.walguard.model.HistoryRestoreReport;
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

  public HistoryRestoreReport run(JobRequest job, HistoryOptions options, Optional<Path> output)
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
        throw refusal(found, workspace, damage);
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
        if (!job.dryRun()) {
          BestEffort.run(() -> locator.adopt(db, ownership, found));
        }
      }
      return new HistoryRestoreReport(
          db.main(), StoredHistory.describe(commit), target, replaced, job.dryRun(), findings);
    }
  }

  /** Returns a problem if the database was damaged already when the commit was recorded. */
  private Optional<Finding> publish(
      JobRequest job, Workspace workspace, Path file, Path target, Ownership ownership)
      throws IOException {
    boolean damaged = !fastCheck.inspectCopy(file, job.progress()).complaints().isEmpty();
    if (!job.dryRun()) {
      workspace.scratch().publish(file, target, ownership);
    }
    return damaged
        ? Optional.of(
            Finding.problem(
                Finding.Kind.STRUCTURE,
                "The file is exactly as it was recorded, but the database was damaged by then. Restore an earlier commit, or run: "
                    + MessageText.command("doctor", target)))
        : Optional.empty();
  }

  private Refusal refusal(FoundHistory found, Workspace workspace, HistoryFormat.Damaged damage)
      throws IOException {
    HistoryCheck check = new HistoryVerification(replays, found).run(workspace);
    Finding first =
        check.findings().stream()
            .filter(Finding::isProblem)
            .findFirst()
            .orElse(found.problem(String.valueOf(damage.getMessage())));
    return new Refusal(
        Cause.CORRUPT,
        "That state cannot be restored, so nothing was changed. %s %s"
            .formatted(first.message(), HistoryVerification.describe(check.restorable())));
  }
}
