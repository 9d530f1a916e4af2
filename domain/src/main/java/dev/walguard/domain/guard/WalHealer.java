package dev.walguard.domain.guard;

import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * Links a deleted or renamed {@code -wal} and {@code -shm} back to their paths, provided that no
 * other program has written to the database since. New connections are locked out meanwhile, and
 * every process that already has a lock must be using these same sidecars.
 */
public final class WalHealer {
  private static final Duration TIMEOUT = Duration.ofMillis(200);
  private static final Duration PAUSE = Duration.ofMillis(10);

  private final DescriptorLeases descriptorLeases;
  private final HealObstacles healObstacles;
  private final FileLookup lookup;
  private final PathChanges pathChanges;
  private final SidecarLinkStore linkStore;
  private final Time time;

  public WalHealer(
      DescriptorLeases descriptorLeases,
      HealObstacles healObstacles,
      FileLookup lookup,
      PathChanges pathChanges,
      SidecarLinkStore linkStore,
      Time time) {
    this.descriptorLeases = descriptorLeases;
    this.healObstacles = healObstacles;
    this.lookup = lookup;
    this.pathChanges = pathChanges;
    this.linkStore = linkStore;
    this.time = time;
  }

  /**
   * Tries to heal, and retries briefly while the obstacle is temporary. Returns the reason if it
   * gave up, and empty on success.
   */
  Optional<Refusal> attempt(DatabaseFiles db, LostGeneration generation, OpenSidecars sidecars)
      throws IOException {
    for (long start = time.nanos(); ; time.pause(PAUSE)) {
      Optional<Refusal> obstacle = attemptOnce(db, generation, sidecars);
      if (obstacle.filter(Refusal::retryable).isEmpty()
          || time.nanos() - start > TIMEOUT.toNanos()) {
        return obstacle;
      }
    }
  }

  private Optional<Refusal> attemptOnce(
      DatabaseFiles db, LostGeneration generation, OpenSidecars sidecars) throws IOException {
    Optional<SidecarLinkStore.LinkPair> links = generation.links();
    if (links.isEmpty()) {
      return Optional.of(GuardErrors.cannotHeal(db, "no link in " + db.sideFolder() + " keeps it"));
    }
    try (DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ true)) {
      try {
        if (!main.file().tryLock(LockRange.PENDING, OpenFile.Lock.WRITE)) {
          return Optional.of(
              GuardErrors.cannotHealYet(db, "another process has the database locked"));
        }
        if (generation.wasHealed()) {
          return Optional.empty();
        }
        generation.blockCheckpoints();
        Optional<Refusal> obstacle = healObstacles.find(db, generation, sidecars);
        if (obstacle.isEmpty()) {
          linkBack(db, links.get(), main.file().facts().ownership());
        }
        return obstacle;
      } finally {
        main.file().unlock(LockRange.PENDING);
      }
    }
  }

  private void linkBack(DatabaseFiles db, SidecarLinkStore.LinkPair links, Ownership ownership)
      throws IOException {
    linkStore.noteHeal(links, ownership);
    linkBack(links.walLink(), links.wal(), db.wal());
    if (links.shm().isPresent()) {
      linkBack(links.shmLink(), links.shm().get(), db.shm());
    }
  }

  private void linkBack(Path link, FileId file, Path path) throws IOException {
    if (!lookup.pathRefersTo(path, file)) {
      pathChanges.remove(path);
      linkStore.linkBack(link, path);
    }
  }
}
