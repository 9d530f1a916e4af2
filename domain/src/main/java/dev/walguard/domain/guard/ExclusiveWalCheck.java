package dev.walguard.domain.guard;

import dev.walguard.domain.generation.GenerationStatus;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Detects damage to the WAL of a connection in exclusive locking mode. SQLite keeps that
 * connection's wal-index in private memory, so this class tracks the commits by reading the WAL.
 */
final class ExclusiveWalCheck {
  /**
   * The newest commit that was seen.
   *
   * @param mainModified the main file's modification time, if no checkpoint had followed the commit
   */
  private record LastCommit(long salts, long frame, OptionalLong mainModified) {}

  private final WalReader walReader;
  private final OpenFile main;
  private final OpenFile wal;
  private Optional<LastCommit> lastCommit = Optional.empty();

  ExclusiveWalCheck(WalReader walReader, OpenFile main, OpenFile wal) {
    this.walReader = walReader;
    this.main = main;
    this.wal = wal;
  }

  /** Records the commits that were added since the last call. */
  void followCommits(long walModified) throws IOException {
    OptionalLong salts = walReader.walSalts(wal);
    if (salts.isEmpty()) {
      return;
    }
    long known =
        lastCommit
            .filter(commit -> commit.salts == salts.getAsLong())
            .map(LastCommit::frame)
            .orElse(0L);
    long frame = walReader.lastCommit(wal, known);
    if (frame > known && walReader.walSalts(wal).equals(salts)) {
      long modified = main.facts().modified();
      OptionalLong beforeCheckpoint =
          modified < walModified ? OptionalLong.of(modified) : OptionalLong.empty();
      lastCommit = Optional.of(new LastCommit(salts.getAsLong(), frame, beforeCheckpoint));
    }
  }

  /** The salts of the newest commit that was seen. */
  Optional<Long> salts() {
    return lastCommit.map(LastCommit::salts);
  }

  /**
   * Returns the damage if the last known commit has gone from the WAL without a checkpoint. {@code
   * verify} also checks the checksums of all frames.
   */
  Optional<GenerationStatus> check(boolean verify) throws IOException {
    if (lastCommit.isEmpty()) {
      return Optional.empty();
    }
    LastCommit commit = lastCommit.get();
    return isInWal(commit, verify) || mayBeCheckpointed(commit)
        ? Optional.empty()
        : Optional.of(new GenerationStatus.WalDamaged(commit.salts, commit.frame));
  }

  private boolean isInWal(LastCommit commit, boolean verify) throws IOException {
    return walReader.hasCommitAt(wal, commit.salts, commit.frame)
        && (!verify || walReader.lastCommit(wal, 0) >= commit.frame);
  }

  /**
   * Whether a checkpoint can explain the commit's absence. After a checkpoint, SQLite either gives
   * the WAL new salts or truncates it to nothing.
   */
  private boolean mayBeCheckpointed(LastCommit commit) throws IOException {
    long size = wal.size();
    OptionalLong salts = walReader.walSalts(wal);
    boolean restarted =
        salts.isPresent() ? salts.getAsLong() != commit.salts : size == 0 || wal.size() != size;
    return restarted && !commit.mainModified.equals(OptionalLong.of(main.facts().modified()));
  }
}
