package dev.walguard.domain.rescue;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.Ports;
import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.follow.DamagedLiveWal;
import dev.walguard.domain.follow.DeletedFileFollower;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.guard.ExternalWalHealer;
import dev.walguard.domain.job.JobContext;
import dev.walguard.domain.merge.MergedDatabaseBuilder;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.retired.RescueMessages;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.domain.retired.SidecarsAtPath;
import dev.walguard.domain.snapshot.DiskSpaceCheck;
import dev.walguard.domain.snapshot.MissingDatabaseSource;
import dev.walguard.domain.snapshot.SnapshotSource;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.model.ImmutableRescueReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Brings the commits of a deleted WAL, or a deleted database, back to the database's path. It first
 * tries to link the WAL back while its program runs (a heal). Failing that, it saves the files that
 * the program holds, waits for the program to exit, and replays or merges what was saved.
 */
public final class Rescue {
  private final JobContext job;
  private final Ports ports;
  private final DatabaseFiles db;
  private final RescueOptions options;
  private final RetiredWalResolver resolver;
  private final ImmutableRescueReport.Builder report;
  private final GenerationSelector selector;
  private boolean needsConsent;

  public Rescue(JobContext job, RescueOptions options) {
    this.job = job;
    this.ports = job.ports;
    this.db = job.db;
    this.options = options;
    this.resolver =
        new RetiredWalResolver(
            ports,
            job.descriptorCache,
            db,
            event -> job.announce(event.type(), event.message(), event.location()));
    this.report = ImmutableRescueReport.builder().database(db.main()).dryRun(job.options.dryRun());
    this.selector = new GenerationSelector(db, options, report);
  }

  public RescueReport run() throws Refusal, IOException {
    if (!job.options.dryRun()) {
      BestEffort.run(ports.captures()::removeExpired);
    }
    boolean healed = heal();

    Holders holders = new HolderSearch(ports, job.descriptorCache).find(db);
    holders.notes().forEach(note -> report.addFindings(Finding.note(Finding.Kind.UNCHECKED, note)));
    new HolderWait(job, options, resolver, report).awaitOtherFollower(holders.holders());
    boolean held = holdsLostFile(holders);
    if (healed && job.options.dryRun()) {
      return report.outcome(RescueReport.Outcome.DONE).build();
    } else if (!held && !options.discard() && !saveDamagedWalAndAwaitClose(holders.holders())) {
      return report
          .outcome(
              job.options.dryRun()
                  ? RescueReport.Outcome.DONE_WITH_DOUBT
                  : RescueReport.Outcome.STILL_HELD)
          .build();
    } else if (!held && !resolver.anythingWaits()) {
      reportNothingWaiting(holders);
    } else if (job.options.dryRun()) {
      dryRun(holders.holders());
    } else if (options.discard()) {
      resolver.locked(job.progress, this::discard);
    } else if (!held
        || new HolderWait(job, options, resolver, report).awaitExit(holders.holders())) {
      restoreSavedGenerations();
    }
    RescueReport done = report.outcome(RescueReport.Outcome.NOTHING_WAITS).build();
    return report.outcome(outcome(done)).build();
  }

  /**
   * Links a deleted WAL back while its program runs, if the options allow it and it is safe.
   * Returns whether it did, or in a dry run whether it would.
   */
  private boolean heal() {
    ExternalWalHealer healer = new ExternalWalHealer(ports, job.descriptorCache, db);
    Optional<ExternalWalHealer.Healed> healed = Optional.empty();
    try {
      if (options.heal() && !options.discard()) {
        healed = job.options.dryRun() ? healer.forecast() : healer.attempt();
      }
    } catch (IOException e) {
      // The rescue goes on to save the WAL instead, and that step reports any failure.
      return false;
    }
    healed.ifPresent(
        wal ->
            report.addGenerations(
                RescuedGeneration.of(
                        HexFormat.of().toHexDigits(wal.salts()),
                        wal.commits(),
                        RescuedGeneration.Action.HEALED)
                    .build()));
    if (healed.filter(ExternalWalHealer.Healed::hadSecondIndex).isPresent()) {
      report.addFindings(
          Finding.problem(Finding.Kind.DELETED_WAL, GuardErrors.secondShmWarning(db)));
    }
    if (healed.isPresent() && !job.options.dryRun()) {
      job.announce(Event.Type.HEALED, healer.message(healed.get()), Optional.empty());
    }
    return healed.isPresent();
  }

  /**
   * If the live WAL is damaged, saves the database and waits for the WAL to be closed. Returns
   * false if a damaged WAL is still in use.
   */
  private boolean saveDamagedWalAndAwaitClose(List<Holder> holders) throws IOException {
    DamagedLiveWal damage = new DamagedLiveWal(ports, job.descriptorCache, db);
    if (!damage.exists(true)) {
      return true;
    }
    if (job.options.dryRun()) {
      report.addFindings(damage.finding());
      return false;
    }
    damage
        .save()
        .ifPresent(
            capture ->
                job.announce(
                    Event.Type.SECURED, damage.saved(capture, holders), Optional.of(capture)));
    return new HolderWait(job, options, resolver, report).awaitExit(damage);
  }

  /**
   * Whether a process holds a lost file that must be saved. Even a program that only reads may have
   * the last copy of a deleted database.
   */
  private boolean holdsLostFile(Holders holders) throws IOException {
    boolean missing = job.isMissing();
    return holders.holders().stream()
        .anyMatch(
            holder ->
                holder.retired()
                    && (holder.role() != Holder.Role.MAIN || holder.writable() || missing));
  }

  private void reportNothingWaiting(Holders holders) throws Refusal, IOException {
    new HolderSearch(ports, job.descriptorCache).refuseSplit(db);
    RetiredGenerations retiredGenerations =
        RetiredGenerations.readVerified(ports, job.descriptorCache, db, holders);
    if (retiredGenerations.notes().isEmpty()) {
      job.mainFile();
    }
    if (!options.discard()) {
      selector.toBringBack(retiredGenerations);
    } else if (selector.toDiscard(retiredGenerations).isEmpty() && !job.options.dryRun()) {
      removeMerged(capture -> true);
    }
  }

  /** Puts the newest saved database back if the path has none. */
  private void restoreDeletedDatabase() throws Refusal, IOException {
    Optional<RetiredGeneration> newest =
        RetiredGenerations.readUnverified(ports, job.descriptorCache, db)
            .deletedDatabaseToRestore();
    if (newest.isEmpty()) {
      return;
    }
    DeletedDatabaseRestore restore =
        new DeletedDatabaseRestore(ports, job.descriptorCache, db, job.progress);
    restore.restoreFolders(newest.get());
    job.requireWritable();
    resolver.locked(
        job.progress,
        () -> {
          new HolderSearch(ports, job.descriptorCache).refuseSplit(db);
          // A WAL that was left at the path may have later commits than the capture.
          new SidecarsAtPath(ports, job.descriptorCache, db, event -> {}).saveAndRemove();
          RetiredGenerations retiredGenerations = resolver.removeApplied(true);
          Optional<RetiredGeneration> saved = selector.toPutBack(retiredGenerations);
          if (saved.isPresent()) {
            restore.run(saved.get(), job.options.headroom()).ifPresent(report::addFindings);
            report.addGenerations(
                saved.get().reportEntry(RescuedGeneration.Action.INSTALLED).build());
            job.announce(
                Event.Type.RESTORED,
                "Put the deleted database %s back.".formatted(db.main()),
                Optional.empty());
            resolver.removeOrKeep(retiredGenerations, saved.get());
            BestEffort.run(ports.captures()::removeExpired);
          }
          return true;
        });
  }

  private void restoreSavedGenerations() throws Refusal, IOException {
    restoreDeletedDatabase();
    if (ports.lookup().stat(db.folder()).isPresent()) {
      job.requireWritable();
    }
    resolver.locked(
        job.progress,
        () -> {
          RetiredGenerations retiredGenerations = resolver.removeApplied(true);
          List<RetiredGeneration> chosen = selector.toBringBack(retiredGenerations);
          if (chosen.size() == 1
              && chosen.get(0).replayStatus().replayable()
              && resolver.replay(retiredGenerations, chosen.get(0), true)) {
            report.addGenerations(
                chosen.get(0).reportEntry(RescuedGeneration.Action.REPLAYED).build());
          } else if (!chosen.isEmpty()) {
            merge(retiredGenerations, chosen);
          }
          BestEffort.run(() -> removeMerged(this::isMergedBeyondUndo));
          return true;
        });
  }

  private void merge(RetiredGenerations retiredGenerations, List<RetiredGeneration> chosen)
      throws Refusal, IOException {
    Ownership ownership = ownership(chosen);
    if (job.isMissing()) {
      // Try the merge on a scratch copy first. A real merge creates an empty main file, which a
      // refusal or failure would leave behind.
      MergedDatabaseBuilder.Result trial =
          buildOnScratch(job.options.workDir().orElse(db.folder()), retiredGenerations, chosen);
      if (lacksConsent(trial)) {
        addToReport(trial);
        return;
      }
    }
    Optional<FileStamp> classifiedMain = retiredGenerations.main();
    job.withLockedDatabaseCreating(
        ownership,
        0,
        (locked, workspace) -> {
          if (classifiedMain.isPresent()
              && !classifiedMain.get().equals(FileStamp.of(job.mainFile()))) {
            throw RepairErrors.changedMeanwhile(db);
          }
          DiskSpaceCheck.require(
              ports,
              Map.of(workspace.scratch().folder(), spaceFor(chosen)),
              job.options.headroom());
          MergedDatabaseBuilder.Result result =
              buildMergedDatabase(workspace, locked, retiredGenerations, chosen);
          addToReport(result);
          if (needsConsent) {
            return false;
          }
          Optional<Path> replaced =
              new MergeInstallation(job, locked, resolver, report)
                  .run(retiredGenerations, chosen, result);
          report.forensicCopy(replaced);
          job.announce(
              Event.Type.MERGED,
              "Merged %s into %s."
                  .formatted(MessageText.count(chosen.size(), "retired generation"), db.main()),
              replaced);
          return true;
        });
  }

  /**
   * The ownership of the main file. If the main file is missing, that of a saved copy from which it
   * can be restored; refuses if there is none.
   */
  private Ownership ownership(List<RetiredGeneration> chosen) throws Refusal, IOException {
    Optional<RetiredGeneration.SavedMain> saved =
        chosen.stream().flatMap(retired -> retired.main().stream()).findFirst();
    return saved.isPresent() && job.isMissing()
        ? ports.lookup().stat(saved.get().file()).orElseThrow().ownership()
        : job.mainFile().ownership();
  }

  private void dryRun(List<Holder> holders) throws Refusal, IOException {
    try (DeletedFileFollower follower = new DeletedFileFollower(ports, job.descriptorCache, db)) {
      RetiredGenerations retiredGenerations =
          RetiredGenerations.read(
              ports,
              job.descriptorCache,
              db,
              RetiredGenerations.retiredLinks(ports, db),
              follower.describeWithoutSaving(holders),
              true);
      report.holders(HolderSearch.retiredWriters(holders));
      if (!HolderSearch.retiredWriters(holders).isEmpty()) {
        selector.assumeHoldersAreFollowed();
      }
      if (options.discard()) {
        selector.toDiscard(retiredGenerations);
        return;
      }
      Optional<RetiredGeneration> saved = selector.toPutBack(retiredGenerations);
      saved.ifPresent(
          retired ->
              report.addGenerations(
                  retired.reportEntry(RescuedGeneration.Action.INSTALLED).build()));
      List<RetiredGeneration> chosen = selector.toBringBack(retiredGenerations);
      if (!chosen.isEmpty() && saved.isEmpty()) {
        // As in the real run, a missing file is refused unless one was saved.
        ownership(chosen);
        addToReport(buildOnScratch(job.temporaryFolder(), retiredGenerations, chosen));
      }
    }
  }

  /**
   * Builds the merge in a temporary folder without installing it. The result's file is deleted
   * before this returns.
   */
  private MergedDatabaseBuilder.Result buildOnScratch(
      Path folder, RetiredGenerations retiredGenerations, List<RetiredGeneration> chosen)
      throws Refusal, IOException {
    try (ScratchSpace.Scratch scratch = job.scratchIn(folder, spaceFor(chosen))) {
      return buildMergedDatabase(
          job.workspace(scratch),
          job.isMissing() ? new MissingDatabaseSource(ports, db) : job.liveReader(),
          retiredGenerations,
          chosen);
    }
  }

  private MergedDatabaseBuilder.Result buildMergedDatabase(
      Workspace workspace,
      SnapshotSource snapshots,
      RetiredGenerations retiredGenerations,
      List<RetiredGeneration> chosen)
      throws Refusal, IOException {
    try {
      return new MergedDatabaseBuilder(ports, db, workspace, snapshots, retiredGenerations)
          .build(chosen);
    } catch (IOException e) {
      if (Classifier.ofSystemFailure(e) == Cause.MISSING_EXTENSION) {
        throw RescueMessages.needsExtension(db, e);
      }
      throw e;
    }
  }

  private void addToReport(MergedDatabaseBuilder.Result result) {
    report.addAllGenerations(result.generations()).repair(result.repair());
    needsConsent = lacksConsent(result);
  }

  private boolean lacksConsent(MergedDatabaseBuilder.Result result) {
    return result.repair().filter(account -> !account.lossless()).isPresent()
        && !job.options.acceptLoss();
  }

  /**
   * The bytes that a merge needs: room for the common ancestor, the result, its journal, one
   * retired generation at a time, and the forensic copy.
   */
  private long spaceFor(List<RetiredGeneration> chosen) throws IOException {
    long largest = job.size();
    long wals = 0;
    for (RetiredGeneration retired : chosen) {
      largest = Math.max(largest, retired.main().map(saved -> saved.stamp().size()).orElse(0L));
      wals += ports.lookup().size(retired.wal());
    }
    return 4 * (largest + wals) + (job.options.dryRun() ? 0 : job.size());
  }

  private boolean discard() throws Refusal, IOException {
    RetiredGenerations retiredGenerations = resolver.removeApplied(true);
    for (RetiredGeneration retired : selector.toDiscard(retiredGenerations)) {
      resolver.remove(retired);
      job.announce(
          Event.Type.DISCARDED,
          "Discarded generation %s of %s.".formatted(retired.name(), db.main()),
          Optional.empty());
    }
    for (CaptureStore.Stored capture : retiredGenerations.untrusted()) {
      if (options.generations().isEmpty() || selector.isNamed(capture)) {
        ports.captures().remove(capture.folder());
      }
    }
    removeMerged(capture -> options.generations().isEmpty());
    BestEffort.run(ports.captures()::removeExpired);
    return true;
  }

  private void removeMerged(Predicate<CaptureStore.Stored> which) throws IOException {
    for (CaptureStore.Stored capture : ports.captures().list(db, false)) {
      if (!capture.status().state().waits() && which.test(capture)) {
        ports.captures().remove(capture.folder());
        if (options.discard()) {
          report.addFindings(
              Finding.note(
                  Finding.Kind.CAPTURE_WAITING, "Removed the capture " + capture.folder() + "."));
        }
      }
    }
  }

  /**
   * Whether a capture was merged and the merge can no longer be undone. An undo makes the captures
   * wait again, so they are kept as long as the merge's forensic copy exists.
   */
  private boolean isMergedBeyondUndo(CaptureStore.Stored capture) {
    try {
      Optional<Path> replaced = capture.status().replaced();
      return capture.status().state() == CaptureStore.State.MERGED
          && (replaced.isEmpty() || ports.lookup().stat(replaced.get()).isEmpty());
    } catch (IOException e) {
      return false;
    }
  }

  private RescueReport.Outcome outcome(RescueReport done) {
    if (needsConsent) {
      return RescueReport.Outcome.NEEDS_CONSENT;
    }
    if (!done.holders().isEmpty() && !done.dryRun()) {
      return RescueReport.Outcome.STILL_HELD;
    }
    if (done.findings().stream().anyMatch(Finding::isProblem)
        || done.generations().stream().anyMatch(generation -> !generation.certain())
        || done.repair().filter(account -> !account.lossless()).isPresent()) {
      return RescueReport.Outcome.DONE_WITH_DOUBT;
    }
    return done.generations().isEmpty()
        ? RescueReport.Outcome.NOTHING_WAITS
        : RescueReport.Outcome.DONE;
  }
}
