package dev.walguard.domain.guard;

import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.GenerationStatus;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * Notices that a live {@code -wal} or {@code -shm} was truncated or overwritten in place. The files
 * keep their identities then, and SQLite would checkpoint whatever the WAL now holds, zeros
 * included.
 *
 * <p>Each check compares the wal-index with the WAL's header and last commit. The checksums of all
 * frames are verified if the WAL has changed in a way that no commit of this process explains, and
 * before the last connection closes.
 */
final class WalIntegrityCheck implements AutoCloseable {
  /**
   * While other writers are active, verifying checksums takes at most one part in so many of the
   * time.
   */
  private static final int PAUSE_TO_VERIFY_RATIO = 100;

  /** Calling stat after every commit of a busy writer would slow it down. */
  private static final long NOTE_COMMIT_INTERVAL_NANOS = Duration.ofMillis(5).toNanos();

  private record WalState(long size, long modified) {
    static WalState of(FileFacts facts) {
      return new WalState(facts.size(), facts.modified());
    }
  }

  private final Ports ports;
  private final OpenSidecars sidecars;

  private final ExclusiveWalCheck exclusiveCheck;
  private final SidecarOverwrites sidecarOverwrites;
  private Optional<WalReader.WalIndex> lastIndex = Optional.empty();

  /** The wal-index at the last check. Unlike {@code lastIndex}, it is never taken on trust. */
  private Optional<WalReader.WalIndex> lastCheckedIndex = Optional.empty();

  private Optional<WalState> lastWalState = Optional.empty();

  /** The newest state of the WAL that was verified, or that this process's commit produced. */
  private Optional<WalState> trustedWalState = Optional.empty();

  private Optional<GenerationStatus> damage = Optional.empty();

  private boolean exclusiveCommitPending;
  private long shmSize;
  private long nextVerification;
  private long nextNotedCommit;

  WalIntegrityCheck(Ports ports, OpenFile main, OpenSidecars sidecars) {
    this.exclusiveCheck = new ExclusiveWalCheck(ports.frames(), main, sidecars.wal());
    this.sidecarOverwrites = new SidecarOverwrites(ports.frames(), sidecars);
    this.ports = ports;
    this.sidecars = sidecars;
    this.nextVerification = ports.time().nanos();
    this.nextNotedCommit = nextVerification;
  }

  /** Returns the damage, now and in every later call. {@code thorough} verifies all checksums. */
  Optional<GenerationStatus> check(FileFacts wal, Optional<FileFacts> shm, boolean thorough)
      throws IOException {
    if (damage.isEmpty()) {
      damage =
          shm.filter(facts -> facts.size() < shmSize).isPresent()
              ? Optional.of(new GenerationStatus.IndexDamaged(shmSize))
              : checkWal(WalState.of(wal), thorough);
      shmSize = shm.map(FileFacts::size).orElse(0L);
    }
    return damage;
  }

  /** Spares the next check from verifying what this process has just written. */
  void noteOwnCommit() throws IOException {
    long now = ports.time().nanos();
    if (!sidecars.isIndexInUse()) {
      // In exclusive locking mode, a check follows every commit.
      exclusiveCommitPending = true;
    } else if (now - nextNotedCommit >= 0 && trustedWalState.equals(lastWalState)) {
      nextNotedCommit = now + NOTE_COMMIT_INTERVAL_NANOS;
      trustedWalState = Optional.of(WalState.of(sidecars.wal().facts()));
      lastWalState = Optional.empty();
      lastIndex = sidecars.index().or(() -> lastIndex);
    }
  }

  /** Once the main file has been replaced: whether another WAL was copied over this one too. */
  boolean wasOverwrittenByCopy() throws IOException {
    return sidecarOverwrites.walWasOverwritten(lastCheckedIndex);
  }

  /** After the guard has reset a damaged {@code -shm}. */
  void noteIndexReset() {
    sidecarOverwrites.markShm();
  }

  @Override
  public void close() {
    sidecarOverwrites.close();
  }

  private Optional<GenerationStatus> checkWal(WalState now, boolean thorough) throws IOException {
    Optional<WalReader.WalIndex> index = sidecars.index();
    boolean committed = exclusiveCommitPending;
    exclusiveCommitPending = false;
    if (trustedWalState.isEmpty() || (committed && trustedWalState.equals(lastWalState))) {
      trustedWalState = Optional.of(now);
    }
    boolean changed = !trustedWalState.get().equals(now);
    if (!changed
        && !thorough
        && !committed
        && lastWalState.equals(trustedWalState)
        && index.equals(lastIndex)) {
      return Optional.empty();
    }
    boolean unexplained =
        changed
            && index.isPresent()
            && index.equals(lastIndex)
            && !lastWalState.equals(Optional.of(now))
            && !sidecars.writerRunning();
    long start = ports.time().nanos();
    boolean verify = thorough || unexplained || (changed && start - nextVerification >= 0);
    Optional<GenerationStatus> found =
        sidecars.isIndexInUse()
            ? checkShared(index, verify)
            : checkExclusive(now, committed, verify);
    if (verify) {
      long end = ports.time().nanos();
      nextVerification = end + PAUSE_TO_VERIFY_RATIO * (end - start);
      trustedWalState = Optional.of(now);
    }
    lastWalState = Optional.of(now);
    lastIndex = index.or(() -> lastIndex);
    return found;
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

  private Optional<GenerationStatus> checkExclusive(WalState now, boolean committed, boolean verify)
      throws IOException {
    Optional<GenerationStatus> found = exclusiveCheck.check(verify);
    if (found.isEmpty() && (committed || exclusiveCheck.salts().isEmpty())) {
      exclusiveCheck.followCommits(now.modified);
      if (exclusiveCheck.salts().isPresent()) {
        sidecarOverwrites.noteIntact(exclusiveCheck.salts().get());
      }
    }
    return found;
  }

  private Optional<GenerationStatus> compareWith(WalReader.WalIndex index, boolean verify)
      throws IOException {
    boolean wentBack =
        lastIndex
            .filter(last -> last.salts() == index.salts() && last.frames() > index.frames())
            .isPresent();
    if (!wentBack && (index.frames() == index.backfilled() || hasAllCommits(index, verify))) {
      return Optional.empty();
    }
    // SQLite changes the wal-index before it reuses the WAL.
    if (sidecars.index().filter(again -> again.salts() == index.salts()).isEmpty()) {
      return Optional.empty();
    }
    boolean indexIsForeign =
        wentBack
            || lastIndex
                .filter(last -> last.salts() != index.salts() && last.frames() > 0)
                .isPresent();
    if (indexIsForeign && walHasFramesOf(lastIndex.orElseThrow(), true)) {
      return Optional.of(new GenerationStatus.IndexDamaged(shmSize));
    }
    WalReader.WalIndex expected = wentBack ? lastIndex.orElseThrow() : index;
    return Optional.of(new GenerationStatus.WalDamaged(expected.salts(), expected.frames()));
  }

  /**
   * A busy writer extends a truncated WAL before the next check. Its newest commit is then in
   * place, and the one that was checked last is in the hole.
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
        && (earlier.isEmpty() || walHasFramesOf(earlier.get(), false));
  }

  private boolean walHasFramesOf(WalReader.WalIndex index, boolean verify) throws IOException {
    if (!verify) {
      return ports.frames().hasCommitAt(sidecars.wal(), index.salts(), index.frames());
    }
    WalReader.Log log = ports.frames().read(sidecars.wal());
    return log.salts() == index.salts() && log.committed().size() >= index.frames();
  }
}
