package dev.walguard.domain.rescue;

import dev.walguard.domain.Quietly;
import dev.walguard.domain.Words;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.repair.Custody;
import dev.walguard.domain.repair.Job;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableRescueReport;
import dev.walguard.ports.Captures;
import dev.walguard.ports.pages.FileHeader;
import dev.walguard.ports.pages.Images;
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
  private final Job job;
  private final Custody locked;
  private final Settlement resolver;
  private final ImmutableRescueReport.Builder report;

  MergeInstallation(
      Job job, Custody locked, Settlement resolver, ImmutableRescueReport.Builder report) {
    this.job = job;
    this.locked = locked;
    this.resolver = resolver;
    this.report = report;
  }

  /** Returns the copy of what the merge has replaced, if it has changed anything. */
  Optional<Path> run(Backlog retiredGenerations, List<Retired> chosen, Assembly.Result result)
      throws Refusal, IOException {
    Map<Retired, List<Path>> captures = new LinkedHashMap<>();
    for (Retired retired : chosen) {
      captures.put(retired, resolver.capture(retired));
    }
    Optional<Path> replaced =
        result.changed() ? Optional.of(locked.forensicCopy(job.watch)) : Optional.empty();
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
    Function<Retired, Optional<Path>> ancestor =
        retired ->
            replaced
                .filter(unused -> isOverMain(retiredGenerations, retired))
                .or(retired::ancestorCopy);
    if (replaced.isPresent()) {
      forgetOtherAttempts(retiredGenerations, chosen);
      for (Map.Entry<Retired, List<Path>> entry : captures.entrySet()) {
        Captures.Mark begun =
            new Captures.Mark(Captures.State.NEW, replaced, ancestor.apply(entry.getKey()));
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
    Images images = job.ports.tools().images();
    try (Images.Image image = images.open(file)) {
      FileHeader header = images.header(image);
      // The stamp has raised the cookie by one.
      int cookie = header.schemaCookie() - 1 + MergeAttempts.COOKIE_STEP;
      images.writeHeader(file, header.toBuilder().schemaCookie(cookie).build());
    }
    locked.install(file, replaced, true, job.watch);
    job.forgetDamage(locked.ownership());
  }

  /** A generation whose merge was undone must not take this merge's cookie for its own. */
  private void forgetOtherAttempts(Backlog retiredGenerations, List<Retired> chosen)
      throws IOException {
    for (Retired other : retiredGenerations.waiting()) {
      for (Captures.Stored capture : other.captures()) {
        Captures.Mark mark = capture.status();
        if (!chosen.contains(other) && mark.replaced().isPresent()) {
          job.ports
              .captures()
              .setStatus(
                  capture.folder(),
                  locked.ownership(),
                  new Captures.Mark(mark.state(), Optional.empty(), mark.ancestor()));
        }
      }
    }
  }

  private void markMerged(
      Retired retired,
      List<Path> captures,
      Assembly.Result result,
      Optional<Path> replaced,
      Optional<Path> ancestor) {
    Captures.State state =
        result.inPart().contains(retired) ? Captures.State.MERGED_IN_PART : Captures.State.MERGED;
    // Not before: their times tell whether a checkpoint was cut short.
    Quietly.run(() -> resolver.dropLinks(retired));
    captures.forEach(capture -> markMerged(capture, new Captures.Mark(state, replaced, ancestor)));
  }

  /** Half a checkpoint has changed the file, but its frames still belong on it. */
  private static boolean isOverMain(Backlog retiredGenerations, Retired retired) {
    return retired.belongsOn(retiredGenerations.main()) || retired.replayStatus().blocksUse();
  }

  /** The rows are in, so this must not fail the job. */
  private void markMerged(Path capture, Captures.Mark mark) {
    try {
      job.ports.captures().setStatus(capture, locked.ownership(), mark);
    } catch (IOException e) {
      report.addFindings(
          Finding.note(
              Finding.Kind.CAPTURE_WAITING,
              "The commits in %s are in the database now, but that could not be recorded (%s). Nothing is lost, and they will not be merged twice. To record it, run: %s"
                  .formatted(capture, Words.reason(e), Words.command("rescue", job.db.main()))));
    }
  }
}
