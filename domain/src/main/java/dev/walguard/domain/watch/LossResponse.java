package dev.walguard.domain.watch;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.util.Optional;

/**
 * Responds, for the watcher, when a database's files are deleted, moved, replaced or copied over.
 * It prefers remedies that need no action from the user: linking a WAL back, or replaying it once
 * its program has exited. Otherwise it saves the files, and reports which command to run.
 */
public final class LossResponse implements AutoCloseable {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    LossResponse create(DatabaseFiles db, Watcher.Settings settings, WatchEvents events);
  }

  private final MainFileResponse mainFileResponse;
  private final WalLossResponse walLossResponse;
  private final WatchedDatabase watched;
  private final WalDamageResponse walDamage;
  private final WaitingCaptureReport waitingCaptures;
  private boolean healedWalAtPath;

  public LossResponse(
      WatchedMainFile.Factory watchedMainFileFactory,
      WatchedWal.Factory watchedWalFactory,
      LostFileSaver.Factory lostFileSaverFactory,
      WalDamageResponse.Factory walDamageResponseFactory,
      WaitingCaptureReport.Factory waitingCaptureReportFactory,
      MainFileResponse mainFileResponse,
      WalLossResponse walLossResponse,
      DatabaseFiles db,
      Watcher.Settings settings,
      WatchEvents events) {
    this.mainFileResponse = mainFileResponse;
    this.walLossResponse = walLossResponse;
    this.watched =
        new WatchedDatabase(
            db,
            settings,
            events,
            watchedMainFileFactory.create(db),
            watchedWalFactory.create(db),
            lostFileSaverFactory.create(db, events, settings.savesDeleted()));
    this.walDamage = walDamageResponseFactory.create(db, events);
    this.waitingCaptures = waitingCaptureReportFactory.create(db, events);
  }

  /**
   * Runs one round. Returns whether the database's content may have changed in a way that calls for
   * a check.
   */
  boolean respond() throws Refusal, IOException {
    boolean mainChanged = mainFileResponse.respond(watched);
    boolean orphaned = walLossResponse.respond(watched);
    healedWalAtPath = walLossResponse.resolveHealedWal(watched);
    if (watched.mainFile().takeTruncation()) {
      mainChanged = true;
      watched
          .events()
          .report(
              "damage_found",
              "%s was truncated. The rows in the part that was cut off may be lost, and a program that goes on writing can leave zeros in their place. Run: %s"
                  .formatted(
                      watched.db().main(), MessageText.command("doctor", watched.db().main())),
              Optional.empty());
    }
    boolean released = watched.lostFileSaver().runRound();
    if (!watched.lostFileSaver().isFollowing() && watched.wal().sharesIndexWithAnotherWal()) {
      // No process holds the linked WAL, although its -shm is in use with another WAL.
      watched.wal().forget();
      orphaned = true;
    }
    if (!watched.lostFileSaver().isFollowing()) {
      released |= walDamage.respond();
    }
    if (!watched.lostFileSaver().isFollowing() && !walDamage.isDamaged()) {
      if (orphaned || released) {
        walLossResponse.replay(watched);
      }
      waitingCaptures.update(mainChanged || orphaned || released);
    }
    return mainChanged || released;
  }

  boolean followsLostFiles() {
    return watched.lostFileSaver().isFollowing();
  }

  boolean followsDeletedSidecar() {
    return watched.lostFileSaver().followsDeletedSidecar();
  }

  /**
   * Whether a WAL that was linked back is still at its path. It has to be checkpointed as soon as
   * its program dies.
   */
  boolean hasHealedWal() {
    return healedWalAtPath;
  }

  @Override
  public void close() throws Refusal, IOException {
    WatchedMainFile mainFile = watched.mainFile();
    WatchedWal wal = watched.wal();
    try (mainFile;
        wal) {
      watched.lostFileSaver().close();
    }
  }
}
