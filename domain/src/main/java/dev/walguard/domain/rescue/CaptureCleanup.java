package dev.walguard.domain.rescue;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerationStore;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Removes the captures that the user discards, that have expired, or that are no longer needed
 * after a merge.
 */
public final class CaptureCleanup {
  private final CaptureLocator captureLocator;
  private final RetiredWalResolver retiredWalResolver;
  private final RetiredGenerationStore retiredGenerationStore;
  private final FileLookup lookup;

  public CaptureCleanup(
      CaptureLocator captureLocator,
      RetiredWalResolver retiredWalResolver,
      RetiredGenerationStore retiredGenerationStore,
      FileLookup lookup) {
    this.captureLocator = captureLocator;
    this.retiredWalResolver = retiredWalResolver;
    this.retiredGenerationStore = retiredGenerationStore;
    this.lookup = lookup;
  }

  void removeExpired(RescueRun run) {
    if (!run.job().dryRun()) {
      BestEffort.run(captureLocator::removeExpired);
    }
  }

  /** Removes the generations that the user has named, or all of them. */
  void discard(RescueRun run) throws Refusal, IOException {
    retiredWalResolver.locked(run.db(), run.job().progress(), () -> discardLocked(run));
  }

  void removeMergedBeyondUndo(RescueRun run) {
    BestEffort.run(() -> removeMerged(run, this::isMergedBeyondUndo));
  }

  private boolean discardLocked(RescueRun run) throws Refusal, IOException {
    RetiredGenerations retiredGenerations =
        retiredWalResolver.removeApplied(run.db(), run.job().events(), /* verify= */ true);
    for (RetiredGeneration retired : run.selector().toDiscard(retiredGenerations)) {
      retiredGenerationStore.remove(retired);
      run.job()
          .events()
          .announce(
              Event.Type.DISCARDED,
              "Discarded the saved copy %s of %s.".formatted(retired.name(), run.db().main()),
              Optional.empty());
    }
    for (CaptureStore.Stored capture : retiredGenerations.untrusted()) {
      if (run.options().generations().isEmpty() || run.selector().isNamed(capture)) {
        captureLocator.remove(capture.folder());
      }
    }
    removeMerged(run, capture -> run.options().generations().isEmpty());
    BestEffort.run(captureLocator::removeExpired);
    return true;
  }

  void removeMerged(RescueRun run, Predicate<CaptureStore.Stored> which) throws IOException {
    for (CaptureStore.Stored capture : captureLocator.list(run.db(), /* verify= */ false)) {
      if (!capture.status().state().waits() && which.test(capture)) {
        captureLocator.remove(capture.folder());
        if (run.options().discard()) {
          run.report()
              .addFindings(
                  Finding.note(
                      Finding.Kind.CAPTURE_WAITING,
                      "Removed the saved copy in " + capture.folder() + "."));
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
          && (replaced.isEmpty() || lookup.stat(replaced.get()).isEmpty());
    } catch (IOException e) {
      return false;
    }
  }
}
