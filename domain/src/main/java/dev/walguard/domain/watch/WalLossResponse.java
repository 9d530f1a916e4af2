package dev.walguard.domain.watch;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.guard.ExternalWalHealer;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.HealedWalResolver;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;
import java.util.Optional;

/**
 * Responds when a watched database's {@code -wal} or {@code -shm} has lost its path. It links them
 * back while their program runs, and replays the WAL once that program has gone.
 */
public final class WalLossResponse {
  private final ExternalWalHealer externalWalHealer;
  private final QuietFolderWait quietFolderWait;
  private final RetiredWalResolver retiredWalResolver;
  private final HealedWalResolver healedWalResolver;
  private final FileLookup lookup;

  public WalLossResponse(
      ExternalWalHealer externalWalHealer,
      QuietFolderWait quietFolderWait,
      RetiredWalResolver retiredWalResolver,
      HealedWalResolver healedWalResolver,
      FileLookup lookup) {
    this.externalWalHealer = externalWalHealer;
    this.quietFolderWait = quietFolderWait;
    this.retiredWalResolver = retiredWalResolver;
    this.healedWalResolver = healedWalResolver;
    this.lookup = lookup;
  }

  /**
   * Heals a deleted WAL if possible. Returns whether a lost WAL has just been left without a
   * holder.
   */
  boolean respond(WatchedDatabase watched) throws Refusal, IOException {
    WatchedWal.Status status = updateWal(watched);
    if (status == WatchedWal.Status.LOST_IN_USE && watched.settings().heals()) {
      if (!watched.lostFileSaver().isFollowing()) {
        quietFolderWait.await(watched.db());
      }
      status = updateWal(watched);
      if (status == WatchedWal.Status.LOST_IN_USE) {
        // If this fails, the WAL is saved instead, and a failure of that is reported.
        BestEffort.run(
            () ->
                externalWalHealer
                    .attempt(watched.db())
                    .ifPresent(
                        healed ->
                            watched
                                .events()
                                .announce(
                                    Event.Type.HEALED,
                                    externalWalHealer.message(watched.db(), healed),
                                    Optional.empty())));
      }
    }

    return status == WatchedWal.Status.ORPHANED;
  }

  /**
   * Updates the WAL's links. If the main file has changed during this round, does nothing and
   * leaves the change to the next round.
   */
  private WatchedWal.Status updateWal(WatchedDatabase watched) throws IOException {
    return watched.mainFile().check() == WatchedMainFile.Status.IN_PLACE
            && watched.mainFile().lastSeen().isPresent()
            && !isWalOfAnotherFile(watched)
        ? watched.wal().update(watched.mainFile().lastSeen().get())
        : WatchedWal.Status.IN_PLACE;
  }

  /**
   * Whether the WAL at the path may belong to an earlier main file. The WAL of a replaced database
   * stays at its path, and must never be recorded as belonging to the replacement.
   */
  private boolean isWalOfAnotherFile(WatchedDatabase watched) throws IOException {
    Optional<FileId> atPath = lookup.identity(watched.db().wal());
    return atPath.isPresent()
        && watched.wal().walId().isEmpty()
        && watched.wal().existingLinks().isEmpty()
        && (watched.lostFileSaver().follows(atPath.get())
            || !externalWalHealer.isMainFileInUse(watched.db()));
  }

  void replay(WatchedDatabase watched) throws IOException {
    try {
      retiredWalResolver.replayUnattended(watched.db(), watched.events());
    } catch (Refusal inUse) {
      // Another process is resolving the generation, or it will be reported as waiting.
    }
  }

  /**
   * Checkpoints a healed WAL whose program has died. Returns whether a healed WAL is still at its
   * path.
   */
  boolean resolveHealedWal(WatchedDatabase watched) throws IOException {
    return watched.wal().wasHealed()
        && healedWalResolver.resolveHealedWal(
            watched.db(), watched.events(), /* checkpoint= */ true);
  }
}
