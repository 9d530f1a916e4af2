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
import java.util.stream.Stream;

/** Which generations a rescue takes up. What it leaves, or drops, goes into its report. */
final class Choice {
  private final DatabaseFiles db;
  private final RescueOptions options;
  private final ImmutableRescueReport.Builder report;

  Choice(DatabaseFiles db, RescueOptions options, ImmutableRescueReport.Builder report) {
    this.db = db;
    this.options = options;
    this.report = report;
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
    backlog.applied().forEach(retired -> backlog.damageOf(retired).ifPresent(report::addFindings));
    List<Retired> chosen = new ArrayList<>();
    for (Retired retired : backlog.waiting()) {
      if (backlog.isDue(retired) || isNamed(retired)) {
        chosen.add(retired);
        backlog.damageOf(retired).ifPresent(report::addFindings);
        if (retired.manifest().stillHeld() && !options.job().dryRun()) {
          report.addFindings(
              Finding.note(
                  Finding.Kind.DELETED_WAL,
                  "Generation "
                      + retired.name()
                      + " was last saved at "
                      + retired.manifest().time()
                      + ", while its holder ran. If that was killed, what it committed later is gone."));
        }
      } else {
        report.addGenerations(
            entry(retired, RescuedGeneration.Action.LEFT)
                .location(retired.folder())
                .addDoubts(
                    "Nobody saw this WAL being deleted, or its database was replaced, so its rows may be unwanted. To merge it, run: "
                        + backlog.command(retired))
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

  private void requireNames(Backlog backlog) throws Refusal {
    for (String name : options.generations()) {
      if (Stream.concat(backlog.waiting().stream(), backlog.applied().stream())
              .noneMatch(retired -> retired.isCalled(name))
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
