package dev.walguard.domain.rescue;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.install.LockedDatabase;
import dev.walguard.domain.job.JobContext;
import dev.walguard.domain.merge.MergeAttempts;
import dev.walguard.domain.merge.MergedDatabaseBuilder;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableRescueReport;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Installs a merge. Its captures name the forensic copy before the commit, and are marked as merged
 * after it. After a crash in between, {@link MergeAttempts} tells whether the commit took place.
 */
final class MergeInstallation {
  private final JobContext job;
  private final LockedDatabase locked;
  private final RetiredWalResolver resolver;
  private final ImmutableRescueReport.Builder report;

  MergeInstallation(
      JobContext job,
      LockedDatabase locked,
      RetiredWalResolver resolver,
      ImmutableRescueReport.Builder report) {
    this.job = job;
    this.locked = locked;
    this.resolver = resolver;
    this.report = report;
  }

  /** Returns the copy of what the merge has replaced, if it has changed anything. */
  Optional<Path> run(
      RetiredGenerations retiredGenerations,
      List<RetiredGeneration> chosen,
      MergedDatabaseBuilder.Result result)
      throws Refusal, IOException {
    Map<RetiredGeneration, List<Path>> captures = new LinkedHashMap<>();
    for (RetiredGeneration retired : chosen) {
      captures.put(retired, resolver.capture(retired));
    }
    Optional<Path> replaced =
        result.changed() ? Optional.of(locked.forensicCopy(job.progress)) : Optional.empty();
    // First, because another step of the cookie would hide the step that proves them installed.
    result
        .installedEarlier()
        .forEach(
            (retired, copy) ->
                markMerged(
                    retired,
                    captures.getOrDefault(retired, List.of()),
                    result,
                    Optional.of(copy),
                    retired.ancestorCopy()));
    captures.keySet().removeAll(result.installedEarlier().keySet());
    Function<RetiredGeneration, Optional<Path>> ancestor =
        retired ->
            replaced
                .filter(unused -> isOverMain(retiredGenerations, retired))
                .or(retired::ancestorCopy);
    if (replaced.isPresent()) {
      forgetOtherAttempts(retiredGenerations, chosen);
      for (Map.Entry<RetiredGeneration, List<Path>> entry : captures.entrySet()) {
        CaptureStore.CaptureStatus begun =
            new CaptureStore.CaptureStatus(
                CaptureStore.State.NEW, replaced, ancestor.apply(entry.getKey()));
        for (Path capture : entry.getValue()) {
          job.ports.captures().setStatus(capture, locked.ownership(), begun);
        }
      }
      install(result.file(), replaced.get());
    }
    captures.forEach(
        (retired, folders) ->
            markMerged(retired, folders, result, replaced, ancestor.apply(retired)));
    return replaced.or(() -> result.installedEarlier().values().stream().findFirst());
  }

  private void install(Path file, Path replaced) throws Refusal, IOException {
    locked.raiseHeaderCounters(file);
    PageFiles images = job.ports.tools().images();
    try (PageFiles.PageFile image = images.open(file)) {
      FileHeader header = images.header(image);
      // The stamp has raised the cookie by one.
      int cookie = header.schemaCookie() - 1 + MergeAttempts.COOKIE_STEP;
      images.writeHeader(file, header.toBuilder().schemaCookie(cookie).build());
    }
    locked.install(file, replaced, true, job.progress);
    job.forgetDamage(locked.ownership());
  }

  /** A generation whose merge was undone must not take this merge's cookie for its own. */
  private void forgetOtherAttempts(
      RetiredGenerations retiredGenerations, List<RetiredGeneration> chosen) throws IOException {
    for (RetiredGeneration other : retiredGenerations.waiting()) {
      for (CaptureStore.Stored capture : other.captures()) {
        CaptureStore.CaptureStatus mark = capture.status();
        if (!chosen.contains(other) && mark.replaced().isPresent()) {
          job.ports
              .captures()
              .setStatus(
                  capture.folder(),
                  locked.ownership(),
                  new CaptureStore.CaptureStatus(mark.state(), Optional.empty(), mark.ancestor()));
        }
      }
    }
  }

  private void markMerged(
      RetiredGeneration retired,
      List<Path> captures,
      MergedDatabaseBuilder.Result result,
      Optional<Path> replaced,
      Optional<Path> ancestor) {
    CaptureStore.State state =
        result.inPart().contains(retired)
            ? CaptureStore.State.MERGED_IN_PART
            : CaptureStore.State.MERGED;
    // Not before: their times tell whether a checkpoint was cut short.
    BestEffort.run(() -> resolver.dropLinks(retired));
    captures.forEach(
        capture -> markMerged(capture, new CaptureStore.CaptureStatus(state, replaced, ancestor)));
  }

  /** Half a checkpoint has changed the file, but its frames still belong on it. */
  private static boolean isOverMain(
      RetiredGenerations retiredGenerations, RetiredGeneration retired) {
    return retired.belongsOn(retiredGenerations.main()) || retired.replayStatus().blocksUse();
  }

  /** The rows are in, so this must not fail the job. */
  private void markMerged(Path capture, CaptureStore.CaptureStatus mark) {
    try {
      job.ports.captures().setStatus(capture, locked.ownership(), mark);
    } catch (IOException e) {
      report.addFindings(
          Finding.note(
              Finding.Kind.CAPTURE_WAITING,
              "The commits in %s are in the database now, but that could not be recorded (%s). Nothing is lost, and they will not be merged twice. To record it, run: %s"
                  .formatted(
                      capture,
                      MessageText.reason(e),
                      MessageText.command("rescue", job.db.main()))));
    }
  }
}
