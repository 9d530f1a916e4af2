package dev.walguard.domain.changes;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.history.CommitPairs;
import dev.walguard.domain.history.FoundHistory;
import dev.walguard.domain.history.HistoryLocator;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.DiffOptions;
import dev.walguard.model.Finding;
import dev.walguard.model.RevertOptions;
import dev.walguard.model.RevertReport;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Takes changes back in one ordinary transaction, for {@code walguard revert}. The application may
 * be running.
 */
public final class Revert {
  private final HistoryLocator locator;
  private final RecordedStates recordedStates;
  private final CopiedStates copiedStates;
  private final RevertTransaction transaction;
  private final WorkspaceOpener workspaceOpener;
  private final JobFiles jobFiles;
  private final ContentSaver contentSaver;

  public Revert(
      HistoryLocator locator,
      RecordedStates recordedStates,
      CopiedStates copiedStates,
      RevertTransaction transaction,
      WorkspaceOpener workspaceOpener,
      JobFiles jobFiles,
      ContentSaver contentSaver) {
    this.locator = locator;
    this.recordedStates = recordedStates;
    this.copiedStates = copiedStates;
    this.transaction = transaction;
    this.workspaceOpener = workspaceOpener;
    this.jobFiles = jobFiles;
    this.contentSaver = contentSaver;
  }

  public RevertReport run(JobRequest job, RevertOptions options) throws Refusal, IOException {
    Ownership ownership = jobFiles.mainFile(job.db()).ownership();
    transaction.requireWritable(job.db());
    try (Workspace workspace =
        workspaceOpener.open(workspaceOpener.temporaryFolder(job.db().workDir()), job.progress())) {
      return options.changes().file().isPresent()
          ? fromFile(job, options, workspace, ownership)
          : fromHistory(job, options, workspace);
    }
  }

  /**
   * Saves the present content first, because there may be no history from which it could be
   * restored.
   */
  private RevertReport fromFile(
      JobRequest job, RevertOptions options, Workspace workspace, Ownership ownership)
      throws Refusal, IOException {
    Path source = options.changes().file().orElseThrow();
    if (jobFiles.isMainFile(job.db(), source)) {
      throw RepairErrors.isTheDatabaseItself(source);
    }
    Path present = copiedStates.copyOf(workspace, job.db().main());
    ComparedStates states =
        copiedStates.compare(workspace, source, present, options.changes().tables());
    List<Path> saved = new ArrayList<>();
    RevertReport report =
        transaction.run(
            job,
            workspace,
            states,
            new RevertRun.Settings(options, source.toString(), /* damage= */ false),
            List.of(),
            () -> saved.add(contentSaver.save(job, present, ownership)));
    return new RevertReport(
        report.database(),
        report.outcome(),
        report.dryRun(),
        report.tables(),
        report.conflicts(),
        saved.stream().findFirst(),
        report.findings());
  }

  private RevertReport fromHistory(JobRequest job, RevertOptions options, Workspace workspace)
      throws Refusal, IOException {
    DiffOptions changes = options.changes();
    try (FoundHistory found = locator.open(job.db(), changes.history())) {
      List<Finding> findings = new ArrayList<>();
      CommitPairs.Span span = RecordedStates.spanOf(found, changes, findings);
      boolean damage = changes.commit().isPresent() && span.after().origin().damage();
      String source =
          changes.commit().isPresent()
              ? "commit " + span.after().number()
              : "the commits after " + span.before().number();
      RevertReport report;
      try {
        ComparedStates states =
            recordedStates.extract(
                workspace,
                job.db(),
                span,
                changes.tables(),
                OptionalInt.of(transaction.schemaCookie(job)));
        report =
            transaction.run(
                job,
                workspace,
                states,
                new RevertRun.Settings(options, source, damage),
                findings,
                () -> {});
      } catch (TreeOutline.Unreadable e) {
        if (!damage) {
          throw e;
        }
        report = unreadableDamage(job);
      }
      if (damage
          && !job.dryRun()
          && changes.tables().isEmpty()
          && report.outcome() != RevertReport.Outcome.NEEDS_CONSENT) {
        found.damageNotes().removeCommit(span.after().number());
      }
      return report;
    }
  }

  private static RevertReport unreadableDamage(JobRequest job) {
    return new RevertReport(
        job.db().main(),
        RevertReport.Outcome.NOTHING_TO_REVERT,
        job.dryRun(),
        List.of(),
        List.of(),
        Optional.empty(),
        List.of(
            Finding.note(
                Finding.Kind.ROT,
                "That damage broke the structure of a page, and changed no value that can be read. To see whether any of it is left, run: "
                    + MessageText.command("doctor", job.db().main()))));
  }
}
