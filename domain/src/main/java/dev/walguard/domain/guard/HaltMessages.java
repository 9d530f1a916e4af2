package dev.walguard.domain.guard;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.generation.GenerationStatus;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Builds the messages of a guard that has halted. Each says what happened, whether the data is
 * safe, and the simplest way to recover.
 */
public final class HaltMessages {
  private final CaptureLocator captureLocator;
  private final ScratchSpace scratchSpace;

  public HaltMessages(CaptureLocator captureLocator, ScratchSpace scratchSpace) {
    this.captureLocator = captureLocator;
    this.scratchSpace = scratchSpace;
  }

  /**
   * The refusal for a deleted or renamed {@code -wal} or {@code -shm}.
   *
   * @param needsNoMerge whether no other program has written to the database since the loss
   * @param hasLinks whether kept links still lead to the sidecars, so that they can be healed
   */
  Refusal sidecarLost(
      DatabaseFiles db,
      Holder.Role role,
      Optional<Path> capture,
      Optional<IOException> failure,
      boolean needsNoMerge,
      boolean hasLinks) {
    String happened = halted(role == Holder.Role.SHM ? db.shm() : db.wal(), "deleted or renamed");
    if (failure.isPresent() && !hasLinks) {
      return new Refusal(Cause.DELETED_WAL, happened + notSaved(db, "Its WAL", failure.get()));
    }
    String safe =
        "No commit is lost"
            + capture.map(folder -> "; the WAL is saved in " + folder).orElse("")
            + ". ";
    String nextStep = "Close its connections (or stop the application), then run: ";
    if (needsNoMerge) {
      nextStep =
          hasLinks
              ? "To carry on, restart the application, or call heal() in its code. To put the file back while the application keeps running, run: "
              : "To carry on, restart the application, or close its connections and run: ";
    }
    return new Refusal(Cause.DELETED_WAL, happened + safe + nextStep + rescue(db, capture));
  }

  Refusal sidecarLostAndDamaged(DatabaseFiles db, Optional<Path> capture) {
    return new Refusal(
        Cause.DELETED_WAL,
        halted(db.wal(), "deleted or renamed")
            + "It was also truncated, or another program has written to a new one, so recent commits may be lost. What is left of the WAL is saved. Close its connections (or stop the application), then run: "
            + rescue(db, capture));
  }

  Refusal walDamaged(DatabaseFiles db, Optional<IOException> failure) {
    return new Refusal(
        Cause.DELETED_WAL,
        halted(db.wal(), "truncated or overwritten")
            + "The commits that were in the destroyed part are lost. Older rows are safe, because walguard keeps the damaged WAL from being written into the database. "
            + failure
                .map(e -> notSaved(db, "The rest of it", e))
                .orElse(
                    "Close its connections (or stop the application), then run: "
                        + rescue(db, Optional.empty())));
  }

  Refusal indexDamaged(DatabaseFiles db) {
    return new Refusal(
        Cause.DELETED_WAL,
        halted(db.shm(), "truncated or overwritten")
            + "No commit is lost, because that file is only an index of the WAL. To carry on, restart the application, or close all its connections and open them again.");
  }

  /**
   * The refusal for a main file that was deleted, moved or replaced.
   *
   * @param mainCopy the capture that has the main file
   * @param capture the newest capture
   */
  Refusal replaced(
      DatabaseFiles db,
      GenerationStatus.How how,
      Optional<Path> movedTo,
      Optional<Path> mainCopy,
      Optional<Path> capture,
      Optional<IOException> failure) {
    String happened =
        halted(db.main(), movedTo.map(path -> "moved to " + path).orElse(how.description));
    if (failure.isPresent()) {
      return new Refusal(Cause.REPLACED, happened + notSaved(db, "What it held", failure.get()));
    }
    String saved =
        mainCopy
            .map(folder -> "The whole database is saved in " + folder + expiry(db, folder) + ". ")
            .or(() -> capture.map(folder -> "The commits in its WAL are saved in " + folder + ". "))
            .orElse("");
    String nextStep =
        mainCopy.isPresent() && how == GenerationStatus.How.REMOVED
            ? "To put it back, close its connections (or stop the application), then run: "
                + rescue(db, mainCopy)
            : "Close its connections (or stop the application), then run: "
                + MessageText.command(
                    "doctor",
                    movedTo
                        .filter(unused -> capture.isEmpty() && how == GenerationStatus.How.REMOVED)
                        .orElse(db.main()));
    return new Refusal(Cause.REPLACED, happened + saved + nextStep);
  }

  String captured(DatabaseFiles db, WalCapturer.Saved saved, Optional<Path> mainCopy) {
    return mainCopy
        .map(
            folder ->
                "Saved the deleted, moved or replaced database %s in %s%s."
                    .formatted(db.main(), folder, expiry(db, folder)))
        .orElse(
            "Saved %s from the deleted WAL of %s."
                .formatted(MessageText.count(saved.commits(), "commit"), db.main()));
  }

  String notSavedByReader(DatabaseFiles db, IOException failure) {
    return "%s was deleted while this process was reading it. ".formatted(db.main())
        + notSaved(db, "It", failure);
  }

  private String notSaved(DatabaseFiles db, String what, IOException failure) {
    return "%s could not be saved (%s), and exists only while this process keeps it open. Do not stop the process. Free some disk space, or save it to a folder on another volume, as in: %s"
        .formatted(
            what,
            MessageText.reason(failure),
            MessageText.command("rescue", db.main(), "--work-dir", scratchSpace.temporaryFolder()));
  }

  private String rescue(DatabaseFiles db, Optional<Path> capture) {
    return captureLocator.rescueCommand(db, capture.orElse(db.sideFolder()));
  }

  private String expiry(DatabaseFiles db, Path capture) {
    return captureLocator.describeExpiry(db, capture);
  }

  private static String halted(Path file, String how) {
    return "%s was %s while this process was using it, so this process now refuses the database. "
        .formatted(file, how);
  }
}
