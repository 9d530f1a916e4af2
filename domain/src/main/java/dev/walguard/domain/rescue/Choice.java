package dev.walguard.domain.rescue;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableRescueReport;
import dev.walguard.model.ImmutableRescuedGeneration;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.ports.Captures;
import dev.walguard.ports.DatabaseFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Which generations a rescue takes up. What it leaves, or drops, goes into its report. */
final class Choice {
  private final DatabaseFiles db;
  private final RescueOptions options;
  private final ImmutableRescueReport.Builder report;
  private Optional<Retired> putBack = Optional.empty();

  Choice(DatabaseFiles db, RescueOptions options, ImmutableRescueReport.Builder report) {
    this.db = db;
    this.options = options;
    this.report = report;
  }

  /** The saved database to put at an empty path: the one that is named, or else the newest. */
  Optional<Retired> toPutBack(Backlog backlog) throws Refusal {
    requireNames(backlog);
    Optional<Retired> chosen =
        backlog
            .toPutBack()
            .map(
                newest ->
                    backlog.waiting().stream()
                        .filter(retired -> retired.main().isPresent() && isNamed(retired))
                        .reduce((older, newer) -> newer)
                        .orElse(newest));
    putBack = chosen;
    chosen.flatMap(backlog::damageOf).ifPresent(report::addFindings);
    chosen.filter(retired -> retired.manifest().stillHeld()).ifPresent(this::noteStillHeld);
    return chosen;
  }

  /** Those that are due or named. The others go into the report. */
  List<Retired> toBringBack(Backlog backlog) throws Refusal {
    requireNames(backlog);
    report.addAllFindings(backlog.notes());
    for (Captures.Stored capture : backlog.untrusted()) {
      if (isNamed(capture)) {
        throw RescueWords.spoiled(capture);
      }
      report.addFindings(
          Finding.problem(Finding.Kind.CAPTURE_WAITING, RescueWords.untrusted(capture)));
    }
    report.addAllFindings(backlog.doubtsAboutApplied());
    List<Retired> chosen = new ArrayList<>();
    for (Retired retired : backlog.waiting()) {
      if (putBack.equals(Optional.of(retired))) {
        continue;
      }
      if (backlog.isDue(retired) || isNamed(retired)) {
        chosen.add(retired);
        backlog.damageOf(retired).ifPresent(report::addFindings);
        if (retired.manifest().stillHeld() && !backlog.stoppedUnobserved(retired)) {
          noteStillHeld(retired);
        }
      } else {
        backlog.damageOf(retired).ifPresent(report::addFindings);
        report.addGenerations(
            entry(retired, RescuedGeneration.Action.LEFT)
                .location(retired.folder())
                .addDoubts(backlog.describeWithAdvice(retired))
                .build());
      }
    }
    return chosen;
  }

  List<Retired> toDiscard(Backlog backlog) throws Refusal {
    requireNames(backlog);
    List<Retired> doomed =
        backlog.waiting().stream()
            .filter(retired -> options.generations().isEmpty() || isNamed(retired))
            .toList();
    for (Retired retired : doomed) {
      if (retired.fate().blocksUse() && !isNamed(retired)) {
        throw RescueWords.discardsTheOnlyCure(backlog, retired);
      }
      report.addGenerations(entry(retired, RescuedGeneration.Action.DISCARDED).build());
    }
    backlog.untrusted().stream()
        .filter(capture -> options.generations().isEmpty() || isNamed(capture))
        .forEach(
            capture ->
                report.addGenerations(
                    RescuedGeneration.of(
                            String.valueOf(capture.folder().getFileName()),
                            0,
                            RescuedGeneration.Action.DISCARDED)
                        .build()));
    return doomed;
  }

  private void noteStillHeld(Retired retired) {
    if (!options.job().dryRun()) {
      report.addFindings(
          Finding.note(
              Finding.Kind.DELETED_WAL,
              "Generation %s was last saved at %s, while its holder ran. If that was killed, what it committed later is gone."
                  .formatted(retired.name(), retired.manifest().time())));
    }
  }

  private void requireNames(Backlog backlog) throws Refusal {
    for (String name : options.generations()) {
      if (Stream.concat(backlog.waiting().stream(), backlog.applied().stream())
              .noneMatch(retired -> retired.isCalled(name))
          && putBack.filter(retired -> retired.isCalled(name)).isEmpty()
          && backlog.untrusted().stream().noneMatch(capture -> Retired.isCalled(capture, name))) {
        throw RescueWords.noSuchGeneration(db, name);
      }
    }
  }

  private boolean isNamed(Retired retired) {
    return options.generations().stream().anyMatch(retired::isCalled);
  }

  boolean isNamed(Captures.Stored capture) {
    return options.generations().stream().anyMatch(name -> Retired.isCalled(capture, name));
  }

  static ImmutableRescuedGeneration.Builder entry(
      Retired retired, RescuedGeneration.Action action) {
    return RescuedGeneration.of(retired.name(), retired.manifest().commits(), action);
  }
}
