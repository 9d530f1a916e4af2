package dev.walguard.domain.watch;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Reports the captures of a watched database that wait for a rescue. */
public final class WaitingCaptureReport {
  private static final Duration BETWEEN_CAPTURE_LISTINGS = Duration.ofSeconds(1);

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    WaitingCaptureReport create(DatabaseFiles db, WatchEvents events);
  }

  private final CaptureLocator captureLocator;
  private final RetiredGenerationReader retiredGenerationReader;
  private final FileLookup lookup;
  private final Time time;
  private final DatabaseFiles db;
  private final WatchEvents events;
  private Optional<List<Path>> knownCaptures = Optional.empty();
  private long nextCaptureListing;

  public WaitingCaptureReport(
      CaptureLocator captureLocator,
      RetiredGenerationReader retiredGenerationReader,
      FileLookup lookup,
      Time time,
      DatabaseFiles db,
      WatchEvents events) {
    this.captureLocator = captureLocator;
    this.retiredGenerationReader = retiredGenerationReader;
    this.lookup = lookup;
    this.time = time;
    this.db = db;
    this.events = events;
    this.nextCaptureListing = time.nanos();
  }

  /**
   * Reports the captures that wait for a rescue. Classifying captures reads them, so it is done
   * only when something has changed.
   */
  void update(boolean afterChange) throws IOException {
    if (!afterChange && time.nanos() - nextCaptureListing < 0) {
      return;
    }
    nextCaptureListing = time.nanos() + BETWEEN_CAPTURE_LISTINGS.toNanos();
    boolean exists = lookup.stat(db.main()).isPresent();
    List<Path> captures =
        captureLocator.list(db, /* verify= */ false).stream()
            .filter(capture -> capture.status().state().waits())
            // Skip a database that was deleted with its folder and has been created again: the old
            // one was not wanted.
            .filter(
                capture ->
                    !exists || capture.manifest().flatMap(CaptureManifest::expires).isEmpty())
            .map(CaptureStore.Stored::folder)
            .toList();
    if (afterChange
        || !knownCaptures.equals(Optional.of(captures))
        || (captures.isEmpty() && events.holds("capture_waiting"))) {
      RetiredGenerations retiredGenerations = retiredGenerationReader.readUnverified(db);
      List<String> waiting =
          retiredGenerations.waiting().stream()
              .filter(retired -> !exists || retired.manifest().expires().isEmpty())
              .map(retiredGenerations::describeWithAdvice)
              .toList();
      events.setCondition("capture_waiting", !waiting.isEmpty(), () -> String.join(" ", waiting));
      knownCaptures = Optional.of(captures);
    }
  }
}
