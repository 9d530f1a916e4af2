package dev.walguard.domain.backup;

import dev.walguard.domain.catalog.EmptiedCheck;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.MissingCommits;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Cause;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Backs up a database that may be in use: takes a snapshot, verifies it, and rotates the older
 * backups.
 */
public final class Backup {
  private static final String CONSEQUENCE = "no backup was made, and the older ones are kept";

  private final JobLock jobLock;
  private final MissingCommits missingCommits;
  private final JobFiles jobFiles;
  private final WorkspaceOpener workspaceOpener;
  private final EmptiedCheck emptiedCheck;
  private final BackupSnapshots backupSnapshots;
  private final BackupSaver backupSaver;

  public Backup(
      JobLock jobLock,
      MissingCommits missingCommits,
      JobFiles jobFiles,
      WorkspaceOpener workspaceOpener,
      EmptiedCheck emptiedCheck,
      BackupSnapshots backupSnapshots,
      BackupSaver backupSaver) {
    this.jobLock = jobLock;
    this.missingCommits = missingCommits;
    this.jobFiles = jobFiles;
    this.workspaceOpener = workspaceOpener;
    this.emptiedCheck = emptiedCheck;
    this.backupSnapshots = backupSnapshots;
    this.backupSaver = backupSaver;
  }

  public CopyReport toSideFolder(JobRequest job) throws Refusal, IOException {
    Ownership ownership = jobFiles.mainFile(job.db()).ownership();
    missingCommits.refuseIfIncomplete(job.db());
    if (job.dryRun()) {
      return dryRun(job);
    }
    return jobLock.run(
        job.db(),
        ownership,
        JobLock.Kind.JOBS,
        job.options().lockWait(),
        job.progress(),
        () -> saveAndRotate(job, ownership));
  }

  public CopyReport toFile(JobRequest job, Path wanted) throws Refusal, IOException {
    Ownership ownership = jobFiles.mainFile(job.db()).ownership();
    Path output = jobFiles.requireUnusedPath(job.db(), wanted);
    missingCommits.refuseIfIncomplete(job.db());
    List<Finding> notes = missingCommitNotes(job);
    notes.addAll(describe(emptiedCheck.warning(job.db(), job.progress())));
    try (Workspace workspace =
        workspaceOpener.open(
            new DatabaseFiles(output).folder(),
            jobFiles.size(job.db()),
            job.options().headroom(),
            job.progress())) {
      BackupSnapshot snapshot =
          backupSnapshots.takeAudited(workspace.replacingNothing(), job.db(), CONSEQUENCE);
      if (!job.dryRun()) {
        workspace.scratch().publish(snapshot.file(), output, ownership);
      }
      return announceAndReport(job, output, snapshot, notes);
    }
  }

  private CopyReport dryRun(JobRequest job) throws Refusal, IOException {
    List<Finding> notes = missingCommitNotes(job);
    Optional<EmptiedCheck.Warning> loss = emptiedCheck.warning(job.db(), job.progress());
    refuseEmptyFile(job, loss);
    try (Workspace workspace =
        workspaceOpener.open(
            workspaceOpener.temporaryFolder(job.options().workDir()),
            jobFiles.size(job.db()),
            job.options().headroom(),
            job.progress())) {
      BackupSnapshot snapshot =
          backupSnapshots.takeAudited(workspace.replacingNothing(), job.db(), CONSEQUENCE);
      notes.addAll(describe(loss));
      notes.addAll(backupSaver.forecastHolds(job, snapshot));
      return announceAndReport(job, backupSaver.rootFor(job), snapshot, notes);
    }
  }

  private CopyReport saveAndRotate(JobRequest job, Ownership ownership)
      throws Refusal, IOException {
    Optional<EmptiedCheck.Warning> loss = recordLoss(job, ownership);
    refuseEmptyFile(job, loss);
    try (Workspace workspace =
        workspaceOpener.openInSideFolder(job.db().sideFolder(), ownership, job.progress())) {
      Path destination = new DatabaseFiles(backupSaver.rootFor(job)).folder();
      if (destination.equals(job.db().folder())) {
        workspaceOpener.requireRoom(
            destination, 2 * jobFiles.size(job.db()), job.options().headroom());
      } else {
        workspaceOpener.requireRoom(
            job.db().folder(), jobFiles.size(job.db()), job.options().headroom());
        workspaceOpener.requireRoom(destination, jobFiles.size(job.db()), job.options().headroom());
      }
      BackupSnapshot snapshot =
          backupSnapshots.takeAudited(workspace.replacingNothing(), job.db(), CONSEQUENCE);
      BackupSaver.Saved saved = backupSaver.save(job, snapshot, ownership);
      List<Finding> notes = missingCommitNotes(job);
      // Rotate only if the snapshot is complete. One that lacks a retired generation's commits may
      // be worse than an older backup.
      if (notes.isEmpty()) {
        backupSaver.rotate(job, saved, loss.flatMap(warning -> warning.loss().backup()));
      }
      notes.addAll(describe(loss));
      notes.addAll(backupSaver.describeHolds(job, saved));
      return announceAndReport(job, saved.folder(), snapshot, notes);
    }
  }

  /**
   * Records whether the database has lost its data. This comes first, because the new backup would
   * hide the loss.
   */
  private Optional<EmptiedCheck.Warning> recordLoss(JobRequest job, Ownership ownership)
      throws IOException {
    Optional<EmptiedCheck.Warning> loss = emptiedCheck.warning(job.db(), job.progress());
    if (loss.isPresent() && emptiedCheck.remember(job.db(), loss.get(), ownership)) {
      job.events().announce(Event.Type.EMPTIED, loss.get().message(), loss.get().backup());
    }
    return loss;
  }

  private void refuseEmptyFile(JobRequest job, Optional<EmptiedCheck.Warning> loss)
      throws Refusal, IOException {
    if (loss.isPresent() && jobFiles.size(job.db()) == 0) {
      throw new Refusal(
          Cause.CORRUPT, "The file is empty, so " + CONSEQUENCE + ". " + loss.get().message());
    }
  }

  private List<Finding> missingCommitNotes(JobRequest job) throws IOException {
    return missingCommits.saved(job.db()).stream()
        .map(what -> Finding.note(Finding.Kind.CAPTURE_WAITING, what))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /**
   * Describes a loss of data. The backup itself is complete, so the loss is only a note here,
   * whereas doctor reports it as a problem.
   */
  private static List<Finding> describe(Optional<EmptiedCheck.Warning> loss) {
    return loss.isPresent()
        ? List.of(Finding.note(Finding.Kind.EMPTIED, loss.get().message()))
        : List.of();
  }

  private CopyReport announceAndReport(
      JobRequest job, Path copy, BackupSnapshot snapshot, List<Finding> notes) {
    boolean doubtful = !snapshot.doubts().isEmpty();
    List<Finding> findings = new ArrayList<>(snapshot.findings());
    if (doubtful) {
      findings.add(
          Finding.note(
              Finding.Kind.BACKUP,
              "The copy has every page of the database, but walguard cannot verify all of it. It counts as doubtful, and never takes the place of a verified backup."));
    }
    findings.addAll(notes);
    if (!job.dryRun()) {
      job.events()
          .announce(
              Event.Type.BACKED_UP,
              "Backed up "
                  + job.db().main()
                  + (doubtful ? ", but could not verify the copy." : "."),
              Optional.of(copy));
    }
    return new CopyReport(
        job.db().main(), copy, Optional.empty(), job.dryRun(), List.copyOf(findings));
  }
}
