package dev.walguard.domain.guard;

import dev.walguard.domain.generation.GenerationStatus;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * Detects that an open {@code -wal} or {@code -shm} was truncated or overwritten in place. The
 * files keep their inodes in that case, and SQLite would checkpoint whatever the WAL now holds,
 * even zeros.
 *
 * <p>Each check compares the wal-index with the WAL's header and last commit. The checksums of all
 * frames are verified if the WAL has changed in a way that no commit of this process explains, and
 * before the last connection closes. No check writes to a file.
 */
final class WalIntegrityCheck implements AutoCloseable {
  /**
   * While other writers are active, the pause after verifying checksums is this many times as long
   * as the verification took.
   */
  private static final int PAUSE_TO_VERIFY_RATIO = 100;

  /**
   * The least time between two {@code stat} calls in {@link #noteOwnCommit}. Calling it after every
   * commit would slow a busy writer down.
   */
  private static final long NOTE_COMMIT_INTERVAL_NANOS = Duration.ofMillis(5).toNanos();

  private record WalState(long size, long modified) {
    static WalState of(FileFacts facts) {
      return new WalState(facts.size(), facts.modified());
    }
  }

  private final Time time;
  private final OpenSidecars sidecars;
  private final ExclusiveWalCheck exclusiveCheck;
  private final SidecarOverwrites sidecarOverwrites;
  private Optional<WalReader.WalIndex> lastIndex = Optional.empty();

  /**
   * The last wal-index that was compared with the WAL. By contrast, {@code lastIndex} is also
   * updated after this process's commits, without a comparison.
   */
  private Optional<WalReader.WalIndex> lastCheckedIndex = Optional.empty();

  private Optional<WalState> lastWalState = Optional.empty();

  /** The newest state of the WAL that was verified, or that this process's commit produced. */
  private Optional<WalState> trustedWalState = Optional.empty();

  private Optional<GenerationStatus> damage = Optional.empty();

  /**
   * Set when the WAL seems to have been cut, and cleared once a later commit has been verified. The
   * cut may have destroyed only frames that an open transaction has spilled, which nothing counts
   * before its commit.
   */
  private boolean mayHaveLostSpilledFrames;

  private boolean exclusiveCommitPending;
  private long shmSize;
  private long nextVerification;
  private long nextNotedCommit;

  WalIntegrityCheck(Time time, WalReader walReader, OpenFile main, OpenSidecars sidecars) {
    this.time = time;
    this.exclusiveCheck = new ExclusiveWalCheck(walReader, main, sidecars.wal());
    this.sidecarOverwrites = new SidecarOverwrites(sidecars);
    this.sidecars = sidecars;
    this.nextVerification = time.nanos();
    this.nextNotedCommit = nextVerification;
  }

  /**
   * Returns the damage, if any. Once found, it is returned by every later call too. {@code
   * thorough} verifies all checksums.
   */
  Optional<GenerationStatus> check(FileFacts wal, Optional<FileFacts> shm, boolean thorough)
      throws IOException {
    if (damage.isEmpty()) {
      damage =
          shm.filter(facts -> facts.size() < shmSize).isPresent()
                  || (sidecars.isIndexInUse() && sidecarOverwrites.shmWasEmptied())
              ? Optional.of(new GenerationStatus.IndexDamaged(shmSize))
              : checkWal(WalState.of(wal), thorough);
      shmSize = shm.map(FileFacts::size).orElse(0L);
    }
    return damage;
  }

  /** Records a commit of this process, so that the next check need not verify what it wrote. */
  void noteOwnCommit() throws IOException {
    long now = time.nanos();
    if (!sidecars.isIndexInUse()) {
      // In exclusive locking mode, a check follows every commit.
      exclusiveCommitPending = true;
    } else if (now - nextNotedCommit >= 0 && trustedWalState.equals(lastWalState)) {
      nextNotedCommit = now + NOTE_COMMIT_INTERVAL_NANOS;
      trustedWalState = Optional.of(WalState.of(sidecars.wal().facts()));
      // Forget the last state, so that the next check compares the wal-index with the WAL again.
      lastWalState = Optional.empty();
      lastIndex = sidecars.index().or(() -> lastIndex);
    }
  }

  /** Whether the next commit must be followed by a check, however recent the last one is. */
  boolean mustCheckNextCommit() {
    return mayHaveLostSpilledFrames;
  }

  /** Whether another WAL was copied over this one too. Called after the main file was replaced. */
  boolean wasOverwrittenByCopy() throws IOException {
    return sidecarOverwrites.walWasOverwritten(lastCheckedIndex);
  }

  /**
   * Called after the guard has reset a damaged {@code -shm}, so that the damage is not later taken
   * for a restored backup.
   */
  void noteIndexReset() {
    sidecarOverwrites.markShm();
  }

  @Override
  public void close() {
    sidecarOverwrites.close();
  }

  private Optional<GenerationStatus> checkWal(WalState now, boolean thorough) throws IOException {
    Optional<WalReader.WalIndex> index = sidecars.index();
    boolean ownExclusiveCommit = exclusiveCommitPending;
    exclusiveCommitPending = false;
    if (trustedWalState.isEmpty() || (ownExclusiveCommit && trustedWalState.equals(lastWalState))) {
      trustedWalState = Optional.of(now);
    }
    boolean changed = !trustedWalState.get().equals(now);
    if (!changed
        && !thorough
        && !ownExclusiveCommit
        && lastWalState.equals(trustedWalState)
        && index.equals(lastIndex)) {
      return Optional.empty();
    }
    // The WAL has changed although the wal-index has not, and no connection is writing.
    boolean unexplained =
        changed
            && index.isPresent()
            && index.equals(lastIndex)
            && !lastWalState.equals(Optional.of(now))
            && !sidecars.writerRunning();
    long start = time.nanos();
    mayHaveLostSpilledFrames |= changed && index.isPresent() && seemsCut(now, index.get());
    boolean committedSince = !index.equals(lastCheckedIndex);
    boolean verify =
        thorough
            || mayHaveLostSpilledFrames
            || unexplained
            || (changed && start - nextVerification >= 0);
    // No connection uses the -shm in exclusive locking mode.
    Optional<GenerationStatus> found =
        sidecars.isIndexInUse()
            ? checkShared(index, verify)
            : checkExclusive(now, ownExclusiveCommit, verify);
    if (verify) {
      long end = time.nanos();
      nextVerification = end + PAUSE_TO_VERIFY_RATIO * (end - start);
      trustedWalState = Optional.of(now);
    }
    mayHaveLostSpilledFrames &= !committedSince || sidecars.writerRunning();
    lastWalState = Optional.of(now);
    lastIndex = index.or(() -> lastIndex);
    return found;
  }

  /**
   * Whether the WAL was emptied without a restart, or has a new size that SQLite's own writes
   * seldom give it. A wrong guess costs only a verification.
   */
  private boolean seemsCut(WalState now, WalReader.WalIndex index) throws IOException {
    long before = trustedWalState.orElse(now).size;
    return now.size < before
        || (now.size != before && !SidecarOverwrites.endsAtFrameBoundary(now.size))
        || sidecarOverwrites.walWasEmptiedWithin(index.salts());
  }

  private Optional<GenerationStatus> checkShared(Optional<WalReader.WalIndex> index, boolean verify)
      throws IOException {
    if (index.isEmpty()) {
      return Optional.empty();
    }
    Optional<GenerationStatus> found = compareWith(index.get(), verify);
    if (found.isEmpty()) {
      lastCheckedIndex = index;
      if (index.get().frames() > 0) {
        sidecarOverwrites.noteIntact(index.get().salts());
      }
    }
    return found;
  }

  private Optional<GenerationStatus> checkExclusive(
      WalState now, boolean ownExclusiveCommit, boolean verify) throws IOException {
    Optional<GenerationStatus> found = exclusiveCheck.check(verify);
    if (found.isEmpty() && (ownExclusiveCommit || exclusiveCheck.salts().isEmpty())) {
      exclusiveCheck.followCommits(now.modified);
      if (exclusiveCheck.salts().isPresent()) {
        sidecarOverwrites.noteIntact(exclusiveCheck.salts().get());
      }
    }
    return found;
  }

  private Optional<GenerationStatus> compareWith(WalReader.WalIndex index, boolean verify)
      throws IOException {
    boolean frameCountDecreased =
        lastIndex
            .filter(last -> last.salts() == index.salts() && last.frames() > index.frames())
            .isPresent();
    if (!frameCountDecreased
        && (index.frames() == index.backfilled() || hasAllCommits(index, verify))) {
      return Optional.empty();
    }
    // SQLite changes the wal-index before it reuses the WAL, so new salts there mean a normal
    // restart.
    if (sidecars.index().filter(again -> again.salts() == index.salts()).isEmpty()) {
      return Optional.empty();
    }
    boolean indexContradictsLast =
        frameCountDecreased
            || lastIndex
                .filter(last -> last.salts() != index.salts() && last.frames() > 0)
                .isPresent();
    if (indexContradictsLast && walHasFramesOf(lastIndex.orElseThrow(), /* verify= */ true)) {
      return Optional.of(new GenerationStatus.IndexDamaged(shmSize));
    }
    WalReader.WalIndex expected = frameCountDecreased ? lastIndex.orElseThrow() : index;
    return Optional.of(new GenerationStatus.WalDamaged(expected.salts(), expected.frames()));
  }

  /**
   * Whether the WAL has both the newest commit and the one that was checked last. A busy writer can
   * extend a truncated WAL before the next check. The newest commit is then in place, but the
   * earlier one lies in the zero-filled gap.
   */
  private boolean hasAllCommits(WalReader.WalIndex index, boolean verify) throws IOException {
    Optional<WalReader.WalIndex> earlier =
        lastCheckedIndex.filter(
            last ->
                !verify
                    && last.salts() == index.salts()
                    && last.frames() > 0
                    && last.frames() < index.frames());
    return walHasFramesOf(index, verify)
        && (earlier.isEmpty() || walHasFramesOf(earlier.get(), /* verify= */ false));
  }

  private boolean walHasFramesOf(WalReader.WalIndex index, boolean verify) throws IOException {
    if (!verify) {
      return sidecars.hasCommitAt(index.salts(), index.frames());
    }
    return sidecars.salts().orElse(0) == index.salts()
        && sidecars.committedFrames() >= index.frames();
  }
}
