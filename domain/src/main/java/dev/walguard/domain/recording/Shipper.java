package dev.walguard.domain.recording;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.history.Destinations;
import dev.walguard.domain.history.HistoryKeys;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.history.HistoryStores;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.runtime.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Moves one history's objects from the spool to the store, and applies the retention. It has a
 * thread of its own, so a slow store holds nothing else up. While nothing waits, it makes no
 * request.
 */
public final class Shipper {
  private static final Duration IDLE_PAUSE = Duration.ofMillis(20);
  private static final Duration FIRST_RETRY = Duration.ofMillis(250);
  private static final Duration LAST_RETRY = Duration.ofSeconds(15);
  private static final long BETWEEN_DESCRIPTOR_CHECKS_NANOS = Duration.ofMinutes(1).toNanos();
  private static final Duration BETWEEN_RETENTION_RUNS = Duration.ofHours(1);
  private static final long STOP_TIMEOUT_NANOS = Duration.ofSeconds(10).toNanos();
  private static final int COMPARED_BYTES = 1 << 20;

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    Shipper create(RecordedDatabase database, Ownership ownership, Outbox outbox)
        throws IOException;
  }

  private final HistoryFormat format;
  private final HistoryRecords records;
  private final FileLookup lookup;
  private final Time time;
  private final RecordedDatabase database;
  private final int mode;
  private final Outbox outbox;
  private final HistoryStore store;
  private final AtomicBoolean storeLostHistory = new AtomicBoolean();
  private final AtomicLong attempts = new AtomicLong();
  private volatile long nextAttempt;
  private volatile boolean working;
  private volatile Optional<String> failure = Optional.empty();
  private volatile boolean fenced;
  private volatile boolean stopped;
  private long nextDescriptorCheck;
  private long nextRetention;

  public Shipper(
      HistoryStores stores,
      HistoryFormat format,
      HistoryRecords records,
      Workers workers,
      FileLookup lookup,
      Time time,
      RecordedDatabase database,
      Ownership ownership,
      Outbox outbox)
      throws IOException {
    this.format = format;
    this.records = records;
    this.lookup = lookup;
    this.time = time;
    this.database = database;
    this.mode = ownership.mode();
    this.outbox = outbox;
    this.store = stores.open(database.settings().destination(), ownership);
    this.nextDescriptorCheck = time.nanos();
    this.nextRetention = nextDescriptorCheck;
    this.nextAttempt = nextDescriptorCheck;
    workers.start(this::run);
  }

  /** Why the last attempt to store something failed; empty if it did not. */
  Optional<String> failure() {
    return failure;
  }

  /** Whether another recorder has continued this history. Nothing more is stored then. */
  boolean isFenced() {
    return fenced;
  }

  /** Returns, once, whether the store was found without this history. */
  boolean takeLossOfHistory() {
    return storeLostHistory.getAndSet(false);
  }

  /** Waits until the spool is empty, unless the store fails or takes ten seconds for one object. */
  void drain() {
    long seen = attempts.get();
    long first = seen;
    for (long progressed = time.nanos();
        outbox.next().isPresent() && !fenced;
        time.pause(Duration.ofMillis(2))) {
      nextAttempt = time.nanos();
      if (attempts.get() != seen) {
        seen = attempts.get();
        progressed = time.nanos();
      }
      if ((seen != first && failure.isPresent())
          || time.nanos() - progressed > STOP_TIMEOUT_NANOS) {
        return;
      }
    }
  }

  /**
   * Ends the thread. Work that is under way gets two seconds to finish, and is then left to itself.
   */
  void stop() {
    stopped = true;
    for (int left = 1000; working && outbox.next().isEmpty() && left > 0; left--) {
      time.pause(Duration.ofMillis(2));
    }
  }

  private boolean run() {
    try (store) {
      BestEffort.run(this::warnIfOnSameDevice);
      for (Duration retry = FIRST_RETRY; !stopped && !fenced; ) {
        Optional<Outbox.Waiting> next = outbox.next();
        working = next.isPresent() && time.nanos() - nextAttempt >= 0;
        if (!working) {
          time.pause(IDLE_PAUSE);
        } else if (attempt(next.orElseThrow())) {
          retry = FIRST_RETRY;
          applyRetentionIfDue();
        } else {
          nextAttempt = time.nanos() + retry.toNanos();
          retry = Collections.min(List.of(retry.multipliedBy(2), LAST_RETRY));
        }
      }
      return true;
    } finally {
      working = false;
    }
  }

  private boolean attempt(Outbox.Waiting object) {
    try {
      ensureDescriptor(object);
      // The key is taken by the same bytes if an earlier attempt succeeded, but its answer was
      // lost.
      if (store.create(object.key(), outbox.content(object)) || isStored(object)) {
        outbox.remove(object);
      } else {
        fenced = true;
      }
      failure = Optional.empty();
    } catch (IOException | RuntimeException e) {
      failure = Optional.of(e instanceof IOException io ? MessageText.reason(io) : e.toString());
      nextDescriptorCheck = time.nanos();
    }
    attempts.incrementAndGet();
    return failure.isEmpty();
  }

  private boolean isStored(Outbox.Waiting object) throws IOException {
    Bytes own = outbox.content(object);
    try (InputStream stored = store.read(object.key(), 0)) {
      for (long offset = 0; offset < own.size(); offset += COMPARED_BYTES) {
        if (!Arrays.equals(stored.readNBytes(COMPARED_BYTES), own.read(offset, COMPARED_BYTES))) {
          return false;
        }
      }
      return true;
    }
  }

  /** A history without its descriptor is new, or its store was emptied or is another disk. */
  private void ensureDescriptor(Outbox.Waiting next) throws IOException {
    HistoryKeys keys = outbox.keys();
    if (time.nanos() - nextDescriptorCheck < 0) {
      return;
    }
    if (store.list(keys.id()).stream().noneMatch(entry -> entry.key().equals(keys.descriptor()))) {
      store.create(
          keys.descriptor(),
          format.encode(
              new HistoryFormat.Descriptor(
                  keys.id(),
                  records.hostName(),
                  database.db().main().toString(),
                  mode,
                  time.now())));
      storeLostHistory.compareAndSet(false, !next.key().equals(keys.segment(1)));
    }
    nextDescriptorCheck = time.nanos() + BETWEEN_DESCRIPTOR_CHECKS_NANOS;
  }

  private void applyRetentionIfDue() {
    Duration retention = database.settings().retention();
    if (fenced || outbox.next().isPresent() || time.nanos() - nextRetention < 0) {
      return;
    }
    nextRetention =
        time.nanos()
            + Collections.min(List.of(BETWEEN_RETENTION_RUNS, retention.dividedBy(4))).toNanos();
    try {
      Retention.apply(format, store, outbox.keys(), time.now().minus(retention));
    } catch (IOException | RuntimeException e) {
      database.warn(
          "Old commits could not be removed from %s: %s. The history of %s may be damaged, which the verb history checks with --verify."
              .formatted(database.settings().destination(), e.getMessage(), database.db().main()));
    }
  }

  private void warnIfOnSameDevice() throws IOException {
    Path main = database.db().main();
    Path folder = Destinations.folder(database.settings().destination()).orElse(null);
    if (folder == null) {
      return;
    }
    Path existing = lookup.stat(folder).isPresent() ? folder : new DatabaseFiles(folder).folder();
    Optional<Long> device = lookup.identity(existing).map(FileId::device);
    if (device.isPresent() && device.equals(lookup.identity(main).map(FileId::device))) {
      database.warn(
          "The history in %s is on the same device as %s. It can undo a mistake, but would be lost together with that disk."
              .formatted(folder, main));
    }
  }
}
