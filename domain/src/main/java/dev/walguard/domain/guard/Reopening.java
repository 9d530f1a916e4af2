package dev.walguard.domain.guard;

import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.fs.FileId;
import java.time.Duration;
import java.util.Optional;

/**
 * Recognizes a program without a connection pool, which opens and closes its database for each
 * piece of work. Creating the kept links, reading the schema and subscribing to the change notifier
 * would cost it many times as much as the work, so a guard that follows several short-lived ones
 * puts that off.
 */
final class Reopening {
  private static final long SHORT_LIFE_NANOS = Duration.ofMillis(100).toNanos();
  private static final long SHORT_GAP_NANOS = Duration.ofSeconds(1).toNanos();
  private static final int SHORT_LIVES_NEEDED = 3;

  /**
   * Subscribing to the change notifier, and ending that, costs about as much as this many file
   * checks.
   */
  private static final int CHECKS_BEFORE_SUBSCRIBING = 8;

  /**
   * How a guard ended.
   *
   * @param shortLives how many guards in a row, up to this one, were short-lived
   * @param schema the schema map that is in the side folder
   */
  record Ending(long nanos, int shortLives, Optional<FileId> main, Optional<SchemaMap> schema) {}

  private final long began;
  private final Optional<Ending> previous;
  private volatile SidecarLinks.Timing linkTiming;
  private int checksBeforeSubscribing;

  Reopening(long nanos, Optional<Ending> previous) {
    this.began = nanos;
    this.previous = previous.filter(ending -> nanos - ending.nanos < SHORT_GAP_NANOS);
    this.linkTiming = isFrequent() ? SidecarLinks.Timing.WHEN_NEEDED : SidecarLinks.Timing.SYNCED;
    this.checksBeforeSubscribing = isFrequent() ? CHECKS_BEFORE_SUBSCRIBING : 0;
  }

  /**
   * Counts a file check that the change notifier would allow to be skipped. Returns true while
   * there have been too few of those to be worth a subscription.
   */
  boolean postponeSubscription() {
    if (checksBeforeSubscribing == 0) {
      return false;
    }
    checksBeforeSubscribing--;
    return true;
  }

  SidecarLinks.Timing linkTiming() {
    return linkTiming;
  }

  /** Has the next file check create the links. Returns whether they had been put off. */
  boolean requireLinks() {
    boolean putOff = linkTiming == SidecarLinks.Timing.WHEN_NEEDED;
    if (putOff) {
      linkTiming = SidecarLinks.Timing.UNSYNCED;
    }
    return putOff;
  }

  /** The schema map that the previous guard of this file has stored, if that may be relied on. */
  Optional<SchemaMap> storedSchema(Optional<FileId> main) {
    return previous
        .filter(ending -> isFrequent() && ending.main.equals(main))
        .flatMap(Ending::schema);
  }

  Ending end(long nanos, Optional<FileId> main, Optional<SchemaMap> schema) {
    int shortLives =
        nanos - began < SHORT_LIFE_NANOS ? Math.min(shortLivesBefore() + 1, SHORT_LIVES_NEEDED) : 0;
    return new Ending(nanos, shortLives, main, schema);
  }

  private boolean isFrequent() {
    return shortLivesBefore() >= SHORT_LIVES_NEEDED;
  }

  private int shortLivesBefore() {
    return previous.map(Ending::shortLives).orElse(0);
  }
}
