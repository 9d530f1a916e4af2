package dev.walguard.domain.rescue;

import dev.walguard.domain.Quietly;
import dev.walguard.domain.Words;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.repair.Custody;
import dev.walguard.domain.repair.Job;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableRescueReport;
import dev.walguard.ports.Captures;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Installs a merge. After a crash before its commit, each generation waits as it did, and knows
 * where its ancestor is. After that, one that still waits adds nothing when it is merged again.
 */
final class MergeInstallation {
  private final Job job;
  private final Custody custody;
  private final Settlement settlement;
  private final ImmutableRescueReport.Builder report;

  MergeInstallation(
      Job job, Custody custody, Settlement settlement, ImmutableRescueReport.Builder report) {
    this.job = job;
    this.custody = custody;
    this.settlement = settlement;
    this.report = report;
  }

  /** Returns the copy of what the merge has replaced, if it has changed anything. */
  Optional<Path> run(Backlog backlog, List<Retired> chosen, Assembly.Result result)
      throws Refusal, IOException {
    Map<Retired, List<Path>> captures = new LinkedHashMap<>();
    for (Retired retired : chosen) {
      captures.put(retired, settlement.capture(retired));
    }
    Optional<Path> replaced =
        result.changed() ? Optional.of(custody.forensicCopy(job.watch)) : Optional.empty();
    Function<Retired, Optional<Path>> ancestor =
        retired ->
            replaced.filter(unused -> isOverMain(backlog, retired)).or(retired::ancestorCopy);
    if (replaced.isPresent()) {
      captures.forEach(
          (retired, folders) -> {
            if (isOverMain(backlog, retired)) {
              folders.forEach(capture -> noteAncestor(capture, replaced));
            }
          });
      job.replace(custody, result.file(), replaced.get());
    }
    captures.forEach(
        (retired, folders) -> {
          Captures.State state =
              result.inPart().contains(retired)
                  ? Captures.State.MERGED_IN_PART
                  : Captures.State.MERGED;
          // Not before: their times tell whether a checkpoint was cut short.
          Quietly.run(() -> settlement.dropLinks(retired));
          folders.forEach(
              capture ->
                  markMerged(capture, new Captures.Mark(state, replaced, ancestor.apply(retired))));
        });
    return replaced;
  }

  /** Half a checkpoint has changed the file, but its frames still belong on it. */
  private static boolean isOverMain(Backlog backlog, Retired retired) {
    return retired.belongsOn(backlog.main()) || retired.fate().blocksUse();
  }

  /** A promotion that is rolled back has still changed the file's times, which were the proof. */
  private void noteAncestor(Path capture, Optional<Path> copy) {
    Captures.Mark mark = new Captures.Mark(Captures.State.NEW, Optional.empty(), copy);
    Quietly.run(() -> job.ports.captures().mark(capture, custody.ownership(), mark));
  }

  /** The rows are in, so this must not fail the job. */
  private void markMerged(Path capture, Captures.Mark mark) {
    try {
      job.ports.captures().mark(capture, custody.ownership(), mark);
    } catch (IOException e) {
      report.addFindings(
          Finding.note(
              Finding.Kind.CAPTURE_WAITING,
              capture
                  + " is merged, but could not be marked so ("
                  + Words.reason(e)
                  + "). Remove it."));
    }
  }
}
