package dev.walguard.domain.install;

import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.ExclusiveLock;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RefusalPolicy;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Takes SQLite's own exclusive lock on a database that no process has open. It does not use SQLite,
 * so it also works when the header cannot be read.
 */
public final class ExclusiveAccess {
  private static final Duration READER_TIMEOUT = Duration.ofMillis(500);

  /**
   * How long to wait if the only holders are walguard's own readers. A watcher keeps the file open
   * for a moment after the program that it followed has exited.
   */
  private static final Duration WATCHER_TIMEOUT = Duration.ofSeconds(10);

  private final HolderSearch holderSearch;
  private final DescriptorLeases descriptorLeases;
  private final Time time;

  public ExclusiveAccess(HolderSearch holderSearch, DescriptorLeases descriptorLeases, Time time) {
    this.holderSearch = holderSearch;
    this.descriptorLeases = descriptorLeases;
    this.time = time;
  }

  /** Refuses if any process has the database open, after waiting briefly for it to close. */
  Holders requireNoHolders(DatabaseFiles db) throws Refusal, IOException {
    for (long start = time.nanos(); ; time.pause(READER_TIMEOUT.dividedBy(5))) {
      Holders holders = holderSearch.find(db);
      Optional<Refusal> split = RefusalPolicy.reasonToRefuse(db, holders);
      if (split.isPresent()) {
        throw split.get();
      }
      List<Holder> current =
          holders.holders().stream().filter(holder -> !holder.retired()).toList();
      if (current.isEmpty()) {
        return holders;
      }
      Duration timeout =
          current.stream().allMatch(Holder::isWalguardReading) ? WATCHER_TIMEOUT : READER_TIMEOUT;
      if (time.nanos() - start > timeout.toNanos()) {
        throw RepairErrors.held(db, current);
      }
    }
  }

  /** Takes the lock, or refuses. The caller must pass the result to {@link #release}. */
  DescriptorCache.Lease lock(DatabaseFiles db) throws Refusal, IOException {
    DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ true);
    try {
      if (!ExclusiveLock.tryAcquire(time, READER_TIMEOUT, main.file())) {
        throw RepairErrors.lockedByHiddenProcess(db);
      }
      return main;
    } catch (Refusal | IOException e) {
      release(main);
      throw e;
    }
  }

  static void release(DescriptorCache.Lease main) {
    try (main) {
      ExclusiveLock.release(main.file());
    }
  }
}
