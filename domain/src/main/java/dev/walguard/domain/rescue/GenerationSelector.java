package dev.walguard.domain.rescue;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RescueMessages;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableRescueReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.store.CaptureStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Selects the retired generations that a rescue restores or discards, and adds those that it leaves
 * or discards to the rescue's report.
 */
public final class GenerationSelector {
  private final DatabaseFiles db;
  private final RescueOptions options;
  private final ImmutableRescueReport.Builder report;
  private boolean holdersAreRunning;
  private Optional<RetiredGeneration> selectedToPutBack = Optional.empty();

  GenerationSelector(
      DatabaseFiles db, RescueOptions options, ImmutableRescueReport.Builder report) {
    this.db = db;
    this.options = options;
    this.report = report;
  }

  /**
   * Selects the saved database to put at an empty path: the one named by {@code --generation}, or
   * else the newest.
   */
  Optional<RetiredGeneration> toPutBack(RetiredGenerations retiredGenerations) throws Refusal {
    requireNames(retiredGenerations);
    Optional<RetiredGeneration> chosen =
        retiredGenerations
            .deletedDatabaseToRestore()
            .map(
                newest ->
                    retiredGenerations.waiting().stream()
                        .filter(retired -> retired.main().isPresent() && isNamed(retired))
                        .reduce((older, newer) -> newer)
                        .orElse(newest));
    selectedToPutBack = chosen;
    chosen.flatMap(retiredGenerations::damageOf).ifPresent(report::addFindings);
    chosen.filter(retired -> retired.manifest().stillHeld()).ifPresent(this::noteStillHeld);
    return chosen;
  }

  /**
   * Selects the generations to replay or merge: those that are due, or named by {@code
   * --generation}. The others are reported as left.
   */
  List<RetiredGeneration> toBringBack(RetiredGenerations retiredGenerations) throws Refusal {
    requireNames(retiredGenerations);
    report.addAllFindings(retiredGenerations.notes());
    for (CaptureStore.Stored capture : retiredGenerations.untrusted()) {
      if (isNamed(capture)) {
        throw RescueMessages.corruptCapture(capture);
      }
      report.addFindings(
          Finding.problem(Finding.Kind.CAPTURE_WAITING, RescueMessages.untrusted(capture)));
    }
    report.addAllFindings(retiredGenerations.doubtsAboutApplied());
    List<RetiredGeneration> chosen = new ArrayList<>();
    for (RetiredGeneration retired : retiredGenerations.waiting()) {
      if (selectedToPutBack.equals(Optional.of(retired))) {
        continue;
      }
      if (retiredGenerations.isDue(retired) || isNamed(retired)) {
        chosen.add(retired);
        retiredGenerations.damageOf(retired).ifPresent(report::addFindings);
        if (retired.manifest().stillHeld() && !retiredGenerations.stoppedUnobserved(retired)) {
          noteStillHeld(retired);
        }
      } else {
        retiredGenerations.damageOf(retired).ifPresent(report::addFindings);
        report.addGenerations(
            retired
                .reportEntry(RescuedGeneration.Action.LEFT)
                .location(retired.folder())
                .addDoubts(retiredGenerations.describeWithAdvice(retired))
                .build());
      }
    }
    return chosen;
  }

  List<RetiredGeneration> toDiscard(RetiredGenerations retiredGenerations) throws Refusal {
    requireNames(retiredGenerations);
    List<RetiredGeneration> discarded =
        retiredGenerations.waiting().stream()
            .filter(retired -> options.generations().isEmpty() || isNamed(retired))
            .toList();
    for (RetiredGeneration retired : discarded) {
      if (retired.replayStatus().blocksUse() && !isNamed(retired)) {
        throw RescueMessages.discardsNeededWal(retiredGenerations, retired);
      }
      report.addGenerations(retired.reportEntry(RescuedGeneration.Action.DISCARDED).build());
    }
    retiredGenerations.untrusted().stream()
        .filter(capture -> options.generations().isEmpty() || isNamed(capture))
        .forEach(
            capture ->
                report.addGenerations(
                    RescuedGeneration.of(
                            String.valueOf(capture.folder().getFileName()),
                            0,
                            RescuedGeneration.Action.DISCARDED)
                        .build()));
    return discarded;
  }

  /** For a dry run. The real run would wait for these holders, and save all their commits. */
  void assumeHoldersAreFollowed() {
    holdersAreRunning = true;
  }

  /**
   * A clean stop checkpoints a deleted WAL, so only a kill loses its later commits. Those of a
   * deleted database are lost however its program stops.
   */
  private void noteStillHeld(RetiredGeneration retired) {
    if (holdersAreRunning) {
      return;
    }
    String saved =
        "The copy %s was last saved at %s, while its program was still running."
            .formatted(retired.name(), retired.manifest().time());
    report.addFindings(
        retired.main().isPresent() && retired.manifest().cause().equals(Cause.REPLACED.code())
            ? Finding.problem(
                Finding.Kind.DELETED_WAL,
                saved + " If the program committed anything after this time, that is lost.")
            : Finding.note(
                Finding.Kind.DELETED_WAL,
                saved
                    + " If the program ended without closing the database, as after a kill, commits made after this time are lost."));
  }

  private void requireNames(RetiredGenerations retiredGenerations) throws Refusal {
    for (String name : options.generations()) {
      if (Stream.concat(
                  retiredGenerations.waiting().stream(), retiredGenerations.applied().stream())
              .noneMatch(retired -> retired.isCalled(name))
          && selectedToPutBack.filter(retired -> retired.isCalled(name)).isEmpty()
          && retiredGenerations.untrusted().stream()
              .noneMatch(capture -> RetiredGeneration.isCalled(capture, name))) {
        throw RescueMessages.noSuchGeneration(db, name);
      }
    }
  }

  private boolean isNamed(RetiredGeneration retired) {
    return options.generations().stream().anyMatch(retired::isCalled);
  }

  boolean isNamed(CaptureStore.Stored capture) {
    return options.generations().stream()
        .anyMatch(name -> RetiredGeneration.isCalled(capture, name));
  }
}
