package dev.walguard.domain.recording;

import dev.walguard.domain.history.HistoryKeys;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The objects in one history's spool, in the order in which they go to the store. Two threads share
 * it.
 */
public final class Outbox {
  /** An object in the spool, and the value of {@link Time#nanos} at which it got there. */
  record Waiting(String key, long size, long since) {}

  private final Time time;
  private final HistoryRecords.Local local;
  private final HistoryKeys keys;
  private final Deque<Waiting> segments = new ArrayDeque<>();
  private final Deque<Waiting> imageParts = new ArrayDeque<>();
  private long bytes;

  /**
   * Finds what an earlier recorder has left. A segment beyond the saved state was never shipped,
   * and is removed, because its commits will be recorded again.
   */
  Outbox(Time time, HistoryRecords.Local local, HistoryKeys keys, long lastSavedCommit)
      throws IOException {
    this.time = time;
    this.local = local;
    this.keys = keys;
    local.removeDrafts();
    for (HistoryStore.Entry segment : local.spool().list(keys.logFolder())) {
      if (segment.key().compareTo(keys.segment(lastSavedCommit)) > 0) {
        local.spool().delete(segment.key());
      } else {
        add(segment.key(), segment.size());
      }
    }
    local.spool().list(keys.imageFolder()).forEach(part -> add(part.key(), part.size()));
  }

  HistoryRecords.Local local() {
    return local;
  }

  HistoryKeys keys() {
    return keys;
  }

  synchronized void add(String key, long size) {
    (key.startsWith(keys.logFolder()) ? segments : imageParts)
        .add(new Waiting(key, size, time.nanos()));
    bytes += size;
  }

  /**
   * Commits go before images. A recorder that has a rival learns so from the key of a segment,
   * before it stores any image.
   */
  synchronized Optional<Waiting> next() {
    return Optional.ofNullable(segments.isEmpty() ? imageParts.peek() : segments.peek());
  }

  void remove(Waiting shipped) throws IOException {
    local.spool().delete(shipped.key);
    synchronized (this) {
      if (segments.remove(shipped) || imageParts.remove(shipped)) {
        bytes -= shipped.size;
      }
    }
  }

  synchronized long bytes() {
    return bytes;
  }

  /** How long the oldest object has waited. */
  synchronized Duration age() {
    long now = time.nanos();
    return Duration.ofNanos(
        Stream.of(segments.peek(), imageParts.peek())
            .mapToLong(oldest -> oldest == null ? 0 : now - oldest.since)
            .max()
            .orElse(0));
  }

  /** Reads a waiting object. */
  Bytes content(Waiting object) {
    return new Bytes() {
      @Override
      public long size() {
        return object.size;
      }

      @Override
      public int read(long offset, byte[] into, int length) throws IOException {
        try (InputStream in = local.spool().read(object.key, offset)) {
          return in.readNBytes(into, 0, length);
        }
      }
    };
  }
}
