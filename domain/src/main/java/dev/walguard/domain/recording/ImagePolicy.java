package dev.walguard.domain.recording;

import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.runtime.Time;
import java.time.Duration;

/**
 * Decides when a history gets a full image. Images bound the time of a restore, and let retention
 * remove what is older.
 */
final class ImagePolicy {
  private static final long MIN_BYTES_BETWEEN = 4 << 20;
  private static final long MAX_SEGMENTS_BETWEEN = 10_000;
  private static final Duration MAX_TIME_BETWEEN = Duration.ofDays(1);
  private static final long ALWAYS_IN_SEGMENT_BYTES = 16 << 20;
  private static final long QUICK_BYTES = 128 << 20;
  private static final Duration WAIT_FOR_STORE = Duration.ofSeconds(10);
  private static final Duration PAUSE = Duration.ofMillis(20);

  private final RecordingSettings settings;

  ImagePolicy(RecordingSettings settings) {
    this.settings = settings;
  }

  static HistoryRecords.ImageAge afterSegment(HistoryRecords.ImageAge age, long size) {
    return new HistoryRecords.ImageAge(
        age.commit(),
        age.time(),
        age.imageBytes(),
        age.bytesSince() + size,
        age.segmentsSince() + 1);
  }

  /** The age is measured between commits, so an idle database never gets an image. */
  boolean isDue(HistoryRecords.ImageAge age, CommitRecord head) {
    Duration since = Duration.between(age.time(), head.time());
    return age.commit() == 0
        || (head.number() > age.commit()
            && (age.bytesSince() >= Math.max(MIN_BYTES_BETWEEN, 2 * age.imageBytes())
                || age.segmentsSince() >= MAX_SEGMENTS_BETWEEN
                || since.compareTo(MAX_TIME_BETWEEN) >= 0
                || since.compareTo(settings.retention()) >= 0));
  }

  /**
   * A commit such as a VACUUM is stored as an image, because that comes in parts which the spool
   * can pass on one by one.
   */
  boolean isTooLargeForSegment(Change change) {
    long bytes = (long) change.pages().length * change.pageSize();
    return bytes > settings.spoolLimit() / 2
        || (bytes > ALWAYS_IN_SEGMENT_BYTES && change.pages().length > change.pageCount() / 2);
  }

  /** An image leaves most of the spool to the commits. */
  boolean hasRoomToContinue(Outbox outbox) {
    return outbox.bytes() <= settings.spoolLimit() / 4;
  }

  /** Without its image, a commit that has no other pages could never be restored. */
  boolean isWorthFinishing(HistoryRecords.ImageAge age, long bytesLeft) {
    return age.commit() == 0 || bytesLeft <= QUICK_BYTES;
  }

  /**
   * Waits a while for the store to take something from a full spool. Returns whether there is room.
   */
  boolean awaitRoom(Outbox outbox, Time time) {
    for (long start = time.nanos(); outbox.bytes() > settings.spoolLimit(); time.pause(PAUSE)) {
      if (time.nanos() - start > WAIT_FOR_STORE.toNanos()
          || outbox.age().compareTo(WAIT_FOR_STORE.multipliedBy(6)) > 0) {
        return false;
      }
    }
    return true;
  }
}
