package dev.walguard.domain.watch;

import dev.walguard.domain.Ports;
import dev.walguard.domain.follow.DamagedLiveWal;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Saves the database and warns the user when the watcher finds that a program's live WAL was
 * truncated or overwritten in place.
 */
final class WalDamageResponse {
  /**
   * The pause after verifying a WAL's checksums, as a multiple of the time that it took. This
   * limits verification of a busy WAL to about 1% of the time.
   */
  private static final int VERIFICATION_PAUSE_FACTOR = 100;

  private final Ports ports;
  private final DatabaseFiles db;
  private final WatchEvents events;
  private final DamagedLiveWal damage;
  private final HolderSearch search;
  private Optional<FileFacts> lastCheckedWal = Optional.empty();
  private Optional<FileFacts> lastVerifiedWal = Optional.empty();
  private long nextVerification;

  WalDamageResponse(
      Ports ports, DescriptorCache descriptorCache, DatabaseFiles db, WatchEvents events) {
    this.ports = ports;
    this.db = db;
    this.events = events;
    this.damage = new DamagedLiveWal(ports, descriptorCache, db);
    this.search = new HolderSearch(ports, descriptorCache);
    this.nextVerification = ports.time().nanos();
  }

  /**
   * Runs one round. Returns whether a damaged WAL has just gone out of use, in which case the
   * database needs a check.
   */
  boolean respond() throws IOException {
    Optional<FileFacts> wal = ports.lookup().stat(db.wal());
    boolean alreadyReported = events.holds("damaged_wal");
    long start = ports.time().nanos();
    boolean verify = !wal.equals(lastVerifiedWal) && start - nextVerification >= 0;
    if (!alreadyReported && !verify && wal.equals(lastCheckedWal)) {
      return false;
    }
    boolean damaged = damage.exists(verify || alreadyReported);
    if (verify) {
      long end = ports.time().nanos();
      nextVerification = end + VERIFICATION_PAUSE_FACTOR * (end - start);
    }
    if (damaged && !alreadyReported) {
      Optional<Path> capture = damage.save();
      List<Holder> holders = search.scanOnce(db);
      events.condition(
          "damaged_wal",
          capture.isPresent(),
          () ->
              damage.saved(capture.orElseThrow(), holders)
                  + " Then run: "
                  + ports.captures().rescueCommand(db, capture.orElseThrow()));
    } else if (!damaged) {
      events.condition("damaged_wal", false, String::new);
    }
    lastCheckedWal = wal;
    lastVerifiedWal = verify ? wal : lastVerifiedWal;
    return alreadyReported && !damaged;
  }

  boolean isDamaged() {
    return events.holds("damaged_wal");
  }
}
