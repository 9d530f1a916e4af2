package dev.walguard.domain.backup;

import dev.walguard.domain.catalog.BackupCatalog;
import dev.walguard.domain.catalog.BackupRotation;
import dev.walguard.domain.catalog.EmptiedCheck;
import dev.walguard.domain.catalog.EmptiedDatabase;
import dev.walguard.domain.catalog.RowCounts;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.job.JobContext;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.domain.snapshot.DiskSpaceCheck;
import dev.walguard.model.Cause;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.BackupRecords.Emptied;
import dev.walguard.ports.store.BackupRecords.Entry;
import dev.walguard.ports.store.BackupRecords.Hold;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Backs up a database that may be in use: takes a snapshot, verifies it, and rotates the older
 * backups.
 */
public final class Backup {
  private static final String CONSEQUENCE = "no backup was made, and the older ones are kept";

  private final JobContext job;
  private final BackupCatalog catalog;
  private final EmptiedDatabase emptied;

  public Backup(JobContext job) {
    this.job = job;
    this.catalog = BackupCatalog.of(job.ports, job.db);
    this.emptied = EmptiedDatabase.of(job.ports, job.db);
  }

  public CopyReport toSideFolder() throws Refusal, IOException {
    Ownership ownership = job.mainFile().ownership();
    refuseIfCommitsAreMissing();
    if (job.options.dryRun()) {
      return dryRun();
    }
    return JobLock.acquire(
            job.ports, job.db, ownership, JobLock.Kind.JOBS, job.options.lockWait(), job.progress)
        .runAndRelease(() -> saveAndRotate(ownership));
  }

  public CopyReport toFile(Path wanted) throws Refusal, IOException {
    Ownership ownership = job.mainFile().ownership();
    Path output = job.requireUnusedPath(wanted);
    refuseIfCommitsAreMissing();
    List<Finding> notes = missingCommits();
    notes.addAll(
        describe(EmptiedCheck.of(job.ports, job.descriptorCache, job.db).find(job.progress)));
    try (ScratchSpace.Scratch scratch =
        job.scratchIn(new DatabaseFiles(output).folder(), job.size())) {
      BackupSnapshot snapshot = snapshot(scratch);
      if (!job.options.dryRun()) {
        scratch.publish(snapshot.file(), output, ownership);
      }
      return announceAndReport(output, snapshot, notes);
    }
  }

  private CopyReport dryRun() throws Refusal, IOException {
    List<Finding> notes = missingCommits();
    Optional<Emptied> loss =
        EmptiedCheck.of(job.ports, job.descriptorCache, job.db).find(job.progress);
    refuseEmptyFile(loss);
    try (ScratchSpace.Scratch scratch = job.scratchIn(job.temporaryFolder(), job.size())) {
      BackupSnapshot snapshot = snapshot(scratch);
      Optional<RowCounts> rows = catalog.counter().countCopy(snapshot.file(), job.progress);
      notes.addAll(describe(loss));
      notes.addAll(
          catalog.describeHolds(BackupRotation.add(catalog.completeIndex(job.progress), "", rows)));
      return announceAndReport(job.db.sideFolder(), snapshot, notes);
    }
  }

  private CopyReport saveAndRotate(Ownership ownership) throws Refusal, IOException {
    Optional<Emptied> loss = recordLoss(ownership);
    refuseEmptyFile(loss);
    try (ScratchSpace.Scratch scratch =
        job.ports.tools().scratchSpace().inSideFolder(job.db.sideFolder(), ownership)) {
      DiskSpaceCheck.require(
          job.ports, Map.of(job.db.folder(), 2 * job.size()), job.options.headroom());
      BackupSnapshot snapshot = snapshot(scratch);
      // Counting can be cancelled, so it comes before the backup is published.
      Optional<RowCounts> rows = catalog.counter().countCopy(snapshot.file(), job.progress);
      List<Entry> index = catalog.completeIndex(job.progress);
      Path copy;
      try (PageFiles.PageFile image = job.ports.tools().pageFiles().open(snapshot.file())) {
        copy =
            catalog.save(image, snapshot.doubts(), ownership, job.ports.time().now(), job.progress);
      }
      String name = BackupCatalog.nameOf(copy);
      // Identical backups are stored only once, so this copy may be in the index already.
      index =
          BackupRotation.add(
              index.stream().filter(entry -> !entry.name().equals(name)).toList(), name, rows);
      storeIndex(index, ownership);
      List<Finding> notes = missingCommits();
      // Rotate only if the snapshot is complete. One that lacks a retired generation's commits may
      // be worse than an older backup.
      if (notes.isEmpty()) {
        Set<String> exemptFromRotation = new HashSet<>(Set.of(name));
        loss.flatMap(Emptied::backup).ifPresent(exemptFromRotation::add);
        catalog.rotate(index, job.options.keepBackups(), exemptFromRotation);
      }
      notes.addAll(describe(loss));
      notes.addAll(catalog.describeHolds(index));
      return announceAndReport(copy, snapshot, notes);
    }
  }

  /**
   * Records whether the database has lost its data. This comes first, because the new backup would
   * hide the loss.
   */
  private Optional<Emptied> recordLoss(Ownership ownership) throws IOException {
    Optional<Emptied> loss =
        EmptiedCheck.of(job.ports, job.descriptorCache, job.db).find(job.progress);
    if (loss.isPresent() && emptied.remember(loss.get(), ownership)) {
      job.announce(Event.Type.EMPTIED, emptied.warning(loss.get()), emptied.backupOf(loss.get()));
    }
    return loss;
  }

  private void refuseEmptyFile(Optional<Emptied> loss) throws Refusal, IOException {
    if (loss.isPresent() && job.size() == 0) {
      throw new Refusal(
          Cause.CORRUPT,
          "The file is empty, so " + CONSEQUENCE + ". " + emptied.warning(loss.get()));
    }
  }

  private void storeIndex(List<Entry> index, Ownership ownership) throws IOException {
    List<Entry> before = catalog.storedIndex();
    catalog.setIndex(index, ownership);
    for (Entry entry : index) {
      Optional<Path> backup =
          entry.hold() == Hold.HELD && !before.contains(entry)
              ? catalog.find(entry.name())
              : Optional.empty();
      if (backup.isPresent()) {
        job.announce(Event.Type.BACKUP_HELD, catalog.describeHold(entry, backup.get()), backup);
      }
    }
  }

  private BackupSnapshot snapshot(ScratchSpace.Scratch scratch) throws Refusal, IOException {
    return BackupSnapshot.take(job.workspace(scratch), job.db, job.liveReader(), CONSEQUENCE);
  }

  private List<Finding> missingCommits() throws IOException {
    return RetiredGenerations.readUnverified(job.ports, job.descriptorCache, job.db)
        .missingCommitWarnings()
        .stream()
        .map(what -> Finding.note(Finding.Kind.CAPTURE_WAITING, what))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /**
   * Describes a loss of data. The backup itself is complete, so the loss is only a note here,
   * whereas doctor reports it as a problem.
   */
  private List<Finding> describe(Optional<Emptied> loss) throws IOException {
    return loss.isPresent()
        ? List.of(Finding.note(Finding.Kind.EMPTIED, emptied.warning(loss.get())))
        : List.of();
  }

  /**
   * Refuses while a process holds a deleted WAL, or after an unfinished checkpoint. The files at
   * the path then lack commits although they look sound.
   */
  private void refuseIfCommitsAreMissing() throws Refusal, IOException {
    new HolderSearch(job.ports, job.descriptorCache).refuseSplit(job.db);
    new RetiredWalResolver(job.ports, job.descriptorCache, job.db, event -> {}).check(false);
  }

  private CopyReport announceAndReport(Path copy, BackupSnapshot snapshot, List<Finding> notes) {
    boolean doubtful = !snapshot.doubts().isEmpty();
    List<Finding> findings = new ArrayList<>(snapshot.findings());
    if (doubtful) {
      findings.add(
          Finding.note(
              Finding.Kind.BACKUP,
              "The copy has every page of the database, but walguard cannot verify all of it. It counts as doubtful, and never takes the place of a verified backup."));
    }
    findings.addAll(notes);
    if (!job.options.dryRun()) {
      job.announce(
          Event.Type.BACKED_UP,
          "Backed up " + job.db.main() + (doubtful ? ", but could not verify the copy." : "."),
          Optional.of(copy));
    }
    return new CopyReport(
        job.db.main(), copy, Optional.empty(), job.options.dryRun(), List.copyOf(findings));
  }
}
