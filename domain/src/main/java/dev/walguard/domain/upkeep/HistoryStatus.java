package dev.walguard.domain.upkeep;

import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.history.HistoryKeys;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells from a database's side folder how far its history is behind, without asking the store. */
public final class HistoryStatus {
  /** A file may change this long after the last commit, by a checkpoint. */
  private static final Duration CHECKPOINT_DELAY = Duration.ofMinutes(1);

  /** {@code recording} says whether a process records now. */
  record Lag(Duration behind, boolean recording) {}

  private final HistoryRecords records;
  private final HistoryFormat format;
  private final OpenFiles openFiles;
  private final FileLookup lookup;
  private final Time time;

  public HistoryStatus(
      HistoryRecords records,
      HistoryFormat format,
      OpenFiles openFiles,
      FileLookup lookup,
      Time time) {
    this.records = records;
    this.format = format;
    this.openFiles = openFiles;
    this.lookup = lookup;
    this.time = time;
  }

  /** Empty if the database has no history. */
  Optional<Lag> of(DatabaseFiles db) throws IOException {
    HistoryRecords.Link link = records.link(db).orElse(null);
    if (link == null) {
      return Optional.empty();
    }
    HistoryRecords.Local local = records.open(db, Ownership.PRIVATE, link.id());
    boolean recording = isRecorded(db);
    Optional<Instant> since = oldestWaiting(local, link.id());
    if (since.isEmpty() && !recording) {
      Optional<HistoryRecords.State> state = local.load();
      since =
          state.isPresent() && wasWrittenAfter(db, state.get())
              ? Optional.of(state.get().head().time())
              : Optional.empty();
    }
    return Optional.of(
        new Lag(
            since.map(start -> Duration.between(start, time.now())).orElse(Duration.ZERO),
            recording));
  }

  private Optional<Instant> oldestWaiting(HistoryRecords.Local local, String id)
      throws IOException {
    List<HistoryStore.Entry> waiting = local.spool().list(new HistoryKeys(id).logFolder());
    try {
      return waiting.isEmpty()
          ? Optional.empty()
          : Optional.of(format.index(local.spool(), waiting.get(0)).first().time());
    } catch (NoSuchFileException storedMeanwhile) {
      return Optional.empty();
    }
  }

  private boolean wasWrittenAfter(DatabaseFiles db, HistoryRecords.State state) throws IOException {
    Optional<FileFacts> main = lookup.stat(db.main());
    if (state.checkpointedMain().isPresent() && lookup.size(db.wal()) == 0) {
      return main.filter(facts -> facts.modified() != state.checkpointedMain().get().modified())
          .isPresent();
    }
    return Stream.concat(main.stream(), lookup.stat(db.wal()).stream())
        .anyMatch(
            file ->
                Instant.EPOCH
                    .plusNanos(file.modified())
                    .isAfter(state.head().time().plus(CHECKPOINT_DELAY)));
  }

  private boolean isRecorded(DatabaseFiles db) throws IOException {
    try (OpenFile lock = openFiles.open(db.sideFolder().resolve("lock"), /* writable= */ false)) {
      return lock.lockedByAnother(JobLock.Kind.RECORDER.range()).isPresent();
    } catch (NoSuchFileException e) {
      return false;
    }
  }
}
