package dev.walguard.domain.watch;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.follow.DamagedLiveWal;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Saves the database and warns the user when the watcher finds that a program's live WAL was
 * truncated or overwritten in place.
 */
public final class WalDamageResponse {
  /**
   * The pause after verifying a WAL's checksums, as a multiple of the time that it took. This
   * limits verification of a busy WAL to about 1% of the time.
   */
  private static final int VERIFICATION_PAUSE_FACTOR = 100;

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    WalDamageResponse create(DatabaseFiles db, WatchEvents events);
  }

  private final CaptureLocator captureLocator;
  private final HolderSearch holderSearch;
  private final DamagedLiveWal damagedLiveWal;
  private final FileLookup lookup;
  private final Time time;
  private final DatabaseFiles db;
  private final WatchEvents events;
  private Optional<FileFacts> lastCheckedWal = Optional.empty();
  private Optional<FileFacts> lastVerifiedWal = Optional.empty();
  private long nextVerification;

  public WalDamageResponse(
      CaptureLocator captureLocator,
      HolderSearch holderSearch,
      DamagedLiveWal damagedLiveWal,
      FileLookup lookup,
      Time time,
      DatabaseFiles db,
      WatchEvents events) {
    this.captureLocator = captureLocator;
    this.holderSearch = holderSearch;
    this.damagedLiveWal = damagedLiveWal;
    this.lookup = lookup;
    this.time = time;
    this.db = db;
    this.events = events;
    this.nextVerification = time.nanos();
  }

  /**
   * Runs one round. Returns whether a damaged WAL has just gone out of use, in which case the
   * database needs a check.
   */
  boolean respond() throws IOException {
    Optional<FileFacts> wal = lookup.stat(db.wal());
    boolean alreadyReported = events.holds("damaged_wal");
    long start = time.nanos();
    boolean verify = !wal.equals(lastVerifiedWal) && start - nextVerification >= 0;
    if (!alreadyReported && !verify && wal.equals(lastCheckedWal)) {
      return false;
    }
    boolean damaged = damagedLiveWal.exists(db, verify || alreadyReported);
    if (verify) {
      long end = time.nanos();
      nextVerification = end + VERIFICATION_PAUSE_FACTOR * (end - start);
    }
    if (damaged && !alreadyReported) {
      Optional<Path> capture = damagedLiveWal.save(db);
      List<Holder> holders = holderSearch.scanOnce(db);
      events.setCondition(
          "damaged_wal",
          capture.isPresent(),
          () ->
              damagedLiveWal.saved(db, capture.orElseThrow(), holders)
                  + " Then run: "
                  + captureLocator.rescueCommand(db, capture.orElseThrow()));
    } else if (!damaged) {
      events.setCondition("damaged_wal", /* holds= */ false, String::new);
    }
    lastCheckedWal = wal;
    lastVerifiedWal = verify ? wal : lastVerifiedWal;
    return alreadyReported && !damaged;
  }

  boolean isDamaged() {
    return events.holds("damaged_wal");
  }
}
