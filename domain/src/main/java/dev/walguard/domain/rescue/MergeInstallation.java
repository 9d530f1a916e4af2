package dev.walguard.domain.rescue;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.install.DatabaseReplacer;
import dev.walguard.domain.install.LockedDatabase;
import dev.walguard.domain.merge.MergeAttempts;
import dev.walguard.domain.merge.MergedDatabaseBuilder;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.retired.RetiredGenerationStore;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.model.Finding;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Installs a merged database and records the merge in its captures. The captures record the
 * forensic copy before the commit, and are marked as merged after it. After a crash in between,
 * {@link MergeAttempts} finds out whether the commit took place.
 */
public final class MergeInstallation {
  private final CaptureLocator captureLocator;
  private final RetiredGenerationStore retiredGenerationStore;
  private final DatabaseReplacer databaseReplacer;

  public MergeInstallation(
      CaptureLocator captureLocator,
      RetiredGenerationStore retiredGenerationStore,
      DatabaseReplacer databaseReplacer) {
    this.captureLocator = captureLocator;
    this.retiredGenerationStore = retiredGenerationStore;
    this.databaseReplacer = databaseReplacer;
  }

  /**
   * Installs the result. Returns the forensic copy of the replaced content, if this merge or an
   * interrupted earlier one changed the database.
   */
  Optional<Path> install(
      RescueRun run,
      LockedDatabase locked,
      RetiredGenerations retiredGenerations,
      List<RetiredGeneration> chosen,
      MergedDatabaseBuilder.Result result)
      throws Refusal, IOException {
    Map<RetiredGeneration, List<Path>> captures = new LinkedHashMap<>();
    for (RetiredGeneration retired : chosen) {
      captures.put(retired, retiredGenerationStore.capture(run.db(), retired));
    }
    Optional<Path> replaced =
        result.changed() ? Optional.of(databaseReplacer.forensicCopy(locked)) : Optional.empty();
    // Mark these first. Raising the schema cookie again would hide the earlier increase that proves
    // that they were installed.
    result
        .installedEarlier()
        .forEach(
            (retired, copy) ->
                markMerged(
                    run,
                    locked,
                    retired,
                    captures.getOrDefault(retired, List.of()),
                    result,
                    Optional.of(copy),
                    retired.ancestorCopy()));
    captures.keySet().removeAll(result.installedEarlier().keySet());
    Function<RetiredGeneration, Optional<Path>> ancestor =
        retired ->
            replaced
                .filter(unused -> isBasedOnCurrentMain(retiredGenerations, retired))
                .or(retired::ancestorCopy);
    if (replaced.isPresent()) {
      forgetOtherAttempts(locked, retiredGenerations, chosen);
      for (Map.Entry<RetiredGeneration, List<Path>> entry : captures.entrySet()) {
        CaptureStore.CaptureStatus mergeStarted =
            new CaptureStore.CaptureStatus(
                CaptureStore.State.NEW, replaced, ancestor.apply(entry.getKey()));
        for (Path capture : entry.getValue()) {
          captureLocator.setStatus(capture, locked.ownership(), mergeStarted);
        }
      }
      databaseReplacer.install(locked, result.file(), MergeAttempts.COOKIE_STEP);
    }
    captures.forEach(
        (retired, folders) ->
            markMerged(run, locked, retired, folders, result, replaced, ancestor.apply(retired)));
    return replaced.or(() -> result.installedEarlier().values().stream().findFirst());
  }

  /**
   * Clears the record of earlier merge attempts from the generations that are not being merged.
   * Otherwise a generation whose merge was undone would take this merge's schema cookie as proof of
   * its own.
   */
  private void forgetOtherAttempts(
      LockedDatabase locked, RetiredGenerations retiredGenerations, List<RetiredGeneration> chosen)
      throws IOException {
    for (RetiredGeneration other : retiredGenerations.waiting()) {
      for (CaptureStore.Stored capture : other.captures()) {
        CaptureStore.CaptureStatus status = capture.status();
        if (!chosen.contains(other) && status.replaced().isPresent()) {
          captureLocator.setStatus(
              capture.folder(),
              locked.ownership(),
              new CaptureStore.CaptureStatus(status.state(), Optional.empty(), status.ancestor()));
        }
      }
    }
  }

  private void markMerged(
      RescueRun run,
      LockedDatabase locked,
      RetiredGeneration retired,
      List<Path> captures,
      MergedDatabaseBuilder.Result result,
      Optional<Path> replaced,
      Optional<Path> ancestor) {
    CaptureStore.State state =
        result.inPart().contains(retired)
            ? CaptureStore.State.MERGED_IN_PART
            : CaptureStore.State.MERGED;
    // The links had to stay until now, because their timestamps show whether a checkpoint was
    // interrupted.
    BestEffort.run(() -> retiredGenerationStore.dropLinks(retired));
    captures.forEach(
        capture ->
            markMerged(
                run, locked, capture, new CaptureStore.CaptureStatus(state, replaced, ancestor)));
  }

  /**
   * Whether the current main file is the generation's base. That is still so if the generation's
   * own unfinished checkpoint has changed the file.
   */
  private static boolean isBasedOnCurrentMain(
      RetiredGenerations retiredGenerations, RetiredGeneration retired) {
    return retired.belongsOn(retiredGenerations.main()) || retired.replayStatus().blocksUse();
  }

  /**
   * Stores a capture's status. The rows are already in the database, so a failure is only a note.
   */
  private void markMerged(
      RescueRun run, LockedDatabase locked, Path capture, CaptureStore.CaptureStatus status) {
    try {
      captureLocator.setStatus(capture, locked.ownership(), status);
    } catch (IOException e) {
      run.report()
          .addFindings(
              Finding.note(
                  Finding.Kind.CAPTURE_WAITING,
                  "The commits in %s are in the database now, but that could not be recorded (%s). Nothing is lost, and they will not be merged twice. To record it, run: %s"
                      .formatted(
                          capture,
                          MessageText.reason(e),
                          MessageText.command("rescue", run.db().main()))));
    }
  }
}
