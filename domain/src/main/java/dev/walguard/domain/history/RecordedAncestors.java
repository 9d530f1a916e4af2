package dev.walguard.domain.history;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.HistoryOptions;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.history.CommitRecord;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.Optional;

/** Finds in a database's history the state that its main file had when a WAL was lost. */
public final class RecordedAncestors {
  /** About a day of constant writing. */
  private static final int MAX_SEGMENTS = 100_000;

  private static final int FRAME_HEADER_BYTES = 24;

  private final HistoryLocator locator;
  private final Replays replays;

  public RecordedAncestors(HistoryLocator locator, Replays replays) {
    this.locator = locator;
    this.replays = replays;
  }

  /**
   * Returns a new file with that state. It is empty if the history lacks it or cannot be read.
   *
   * @param backfilled how many of the WAL's frames had been checkpointed
   */
  public Optional<Path> find(
      Workspace workspace, DatabaseFiles db, WalReader.Log wal, long backfilled)
      throws InterruptedIOException {
    if (!locator.isKnown(db)) {
      return Optional.empty();
    }
    try (FoundHistory found = locator.open(db, HistoryOptions.defaults())) {
      Optional<CommitRecord> commit = lastInMainFile(found.stored(), wal, backfilled);
      return commit.isEmpty()
          ? Optional.empty()
          : Optional.of(replays.rebuild(workspace, found.stored(), commit.get()));
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (Refusal | IOException e) {
      return Optional.empty();
    }
  }

  private static Optional<CommitRecord> lastInMainFile(
      StoredHistory history, WalReader.Log wal, long backfilled) throws IOException {
    long salts = wal.salts();
    CommitRecord last =
        history.findLast(commit -> commit.origin().salts() == salts, MAX_SEGMENTS).orElse(null);
    if (last == null) {
      return lastBeforeRestart(history, wal);
    }
    Optional<CommitRecord> candidate =
        history.findLast(
            commit ->
                commit.number() <= last.number()
                    && (commit.origin().salts() != salts || commit.origin().frames() <= backfilled),
            MAX_SEGMENTS);
    // A gap after it may hold commits from before that WAL began.
    boolean reachesWal =
        candidate.isPresent()
            && (candidate.get().origin().salts() == salts
                || history
                    .find(candidate.get().number() + 1)
                    .filter(next -> !next.gap())
                    .isPresent());
    return reachesWal ? candidate : Optional.empty();
  }

  /**
   * A WAL that restarted after its deletion has no recorded commit. A restart adds one to the first
   * salt, and the frames that remain from before it must not go beyond what was recorded.
   */
  private static Optional<CommitRecord> lastBeforeRestart(StoredHistory history, WalReader.Log wal)
      throws IOException {
    int previousSalt = (int) (wal.salts() >> Integer.SIZE) - 1;
    return history
        .findLast(
            commit -> (int) (commit.origin().salts() >> Integer.SIZE) == previousSalt, MAX_SEGMENTS)
        .filter(
            commit ->
                wal.previous().stream()
                    .allMatch(
                        frame ->
                            frame.offset() / (wal.pageSize() + FRAME_HEADER_BYTES)
                                < commit.origin().frames()));
  }
}
