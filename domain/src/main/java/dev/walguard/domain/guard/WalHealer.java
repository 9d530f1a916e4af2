package dev.walguard.domain.guard;

import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Holder;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Links a deleted or renamed {@code -wal} and {@code -shm} back to their paths, provided that no
 * other program has written to the database since. New connections are locked out meanwhile, and
 * every process that already has a lock must be using these same sidecars.
 */
final class WalHealer {
  private static final Duration TIMEOUT = Duration.ofMillis(200);
  private static final Duration PAUSE = Duration.ofMillis(10);

  /** The generation that is to be healed, as this process holds it. */
  interface LostGeneration {
    FileId mainId();

    /** The kept links, if they are still there. */
    Optional<SidecarLinkStore.LinkPair> links() throws IOException;

    /** Whether another process has healed it. */
    boolean wasHealed() throws IOException;

    /** Keeps its checkpoints from changing the main file. */
    void blockCheckpoints() throws IOException;

    /** Whether a live process uses it, and its frames are proven to belong on the main file. */
    boolean belongsOnMainFile() throws IOException;
  }

  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private final LostGeneration generation;
  private final OpenSidecars sidecars;

  WalHealer(
      Ports ports,
      DescriptorCache descriptorCache,
      DatabaseFiles db,
      LostGeneration generation,
      OpenSidecars sidecars) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
    this.generation = generation;
    this.sidecars = sidecars;
  }

  /**
   * Tries to heal, and retries briefly while the obstacle is temporary. Returns the reason if it
   * gave up, and empty on success.
   */
  Optional<Refusal> attempt() throws IOException {
    for (long start = ports.time().nanos(); ; ports.time().pause(PAUSE)) {
      Optional<Refusal> obstacle = attemptOnce();
      if (obstacle.filter(Refusal::retryable).isEmpty()
          || ports.time().nanos() - start > TIMEOUT.toNanos()) {
        return obstacle;
      }
    }
  }

  private Optional<Refusal> attemptOnce() throws IOException {
    Optional<SidecarLinkStore.LinkPair> links = generation.links();
    if (links.isEmpty()) {
      return Optional.of(GuardErrors.cannotHeal(db, "no link in " + db.sideFolder() + " keeps it"));
    }
    try (DescriptorCache.Lease main = descriptorCache.lease(ports, db.main(), true)) {
      try {
        if (!main.file().tryLock(LockRange.PENDING, OpenFile.Lock.WRITE)) {
          return Optional.of(
              GuardErrors.cannotHealYet(db, "another process has the database locked"));
        }
        if (generation.wasHealed()) {
          return Optional.empty();
        }
        generation.blockCheckpoints();
        Optional<Refusal> obstacle = obstacle();
        if (obstacle.isEmpty()) {
          linkBack(links.get(), main.file().facts().ownership());
        }
        return obstacle;
      } finally {
        main.file().unlock(LockRange.PENDING);
      }
    }
  }

  /**
   * Returns the reason why healing is not possible now. Without the lock that {@link #attempt}
   * takes, the answer is only a forecast.
   */
  Optional<Refusal> obstacle() throws IOException {
    // Check for other processes first. With none attached, the checks below cannot race.
    Optional<String> otherUser = otherUser();
    Optional<Refusal> obstacle =
        foreignCommits()
            .map(why -> GuardErrors.cannotHeal(db, why))
            .or(() -> otherUser.map(why -> GuardErrors.cannotHealYet(db, why)));
    return obstacle.isPresent() ? obstacle : obstacleInFiles();
  }

  /**
   * Describes a process that uses the database without these sidecars, if there is one. That
   * includes a connection that so far has only its lock on the main file, because it will open
   * whichever sidecars are at the paths next.
   */
  private Optional<String> otherUser() throws IOException {
    List<Holder> holders = new HolderSearch(ports, descriptorCache).scanOnce(db);
    Set<String> ours =
        Stream.concat(Stream.of(sidecars.walId()), sidecars.shmId().stream())
            .map(FileId::toString)
            .collect(Collectors.toSet());
    Predicate<Holder> sharesSidecars =
        holder -> holder.identity().filter(ours::contains).isPresent();
    List<Holder> others =
        holders.stream()
            .filter(
                holder ->
                    holder.role() != Holder.Role.MAIN
                        && holder.writable()
                        && !sharesSidecars.test(holder))
            .toList();
    if (!others.isEmpty()) {
      return Optional.of(GuardErrors.processes(others) + " has opened the database since");
    }
    Set<Long> openingPids =
        new TreeSet<>(
            ports
                .openFileScanner()
                .lockers(generation.mainId())
                .orElseGet(() -> pids(holders, Holder::writable)));
    openingPids.removeAll(
        sidecars
            .shmId()
            .flatMap(ports.openFileScanner()::lockers)
            .orElseGet(() -> pids(holders, sharesSidecars)));
    openingPids.removeAll(pids(holders, Holder::own));
    if (!openingPids.isEmpty()) {
      return Optional.of("pid " + openingPids.iterator().next() + " is opening the database");
    }
    return isForeign(db.shm(), sidecars.shmId())
            && OpenSidecars.inUse(ports, descriptorCache, db.shm())
        ? Optional.of("a process that cannot be seen from here has opened the database since")
        : Optional.empty();
  }

  private Optional<String> foreignCommits() throws IOException {
    if (!isForeign(db.wal(), Optional.of(sidecars.walId()))) {
      return Optional.empty();
    }
    try (OpenFile wal = ports.files().open(db.wal(), false)) {
      // A copy of our own WAL holds no commit of another program.
      return CheckpointEvidence.isEarlierState(
              ports.walReader().read(sidecars.wal()), ports.walReader().read(wal))
          ? Optional.empty()
          : Optional.of("another program has written to a new WAL since");
    }
  }

  private Optional<Refusal> obstacleInFiles() throws IOException {
    if (sidecars.checkpointRunning()) {
      return Optional.of(GuardErrors.cannotHealYet(db, "a checkpoint is under way"));
    }
    if (!generation.belongsOnMainFile()) {
      return Optional.of(GuardErrors.cannotHeal(db, "the database file has changed since"));
    }
    // With only one of the two sidecars lost, another program can have written through the other.
    boolean writing = sidecars.writerRunning();
    Optional<WalReader.WalIndex> index = sidecars.index();
    WalReader.Log log = ports.walReader().read(sidecars.wal());
    if (sidecars.shmId().isEmpty()
        || index
            .filter(
                found ->
                    found.frames() == (found.salts() == log.salts() ? log.committed().size() : 0))
            .isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        writing || sidecars.writerRunning() || !sidecars.index().equals(index)
            ? GuardErrors.cannotHealYet(db, "a commit is under way")
            : GuardErrors.cannotHeal(db, "its WAL and its -shm no longer agree"));
  }

  private void linkBack(SidecarLinkStore.LinkPair links, Ownership ownership) throws IOException {
    ports.links().noteHeal(links, ownership);
    linkBack(links.walLink(), links.wal(), db.wal());
    if (links.shm().isPresent()) {
      linkBack(links.shmLink(), links.shm().get(), db.shm());
    }
  }

  private void linkBack(Path link, FileId file, Path path) throws IOException {
    if (!ports.lookup().names(path, file)) {
      ports.paths().remove(path);
      ports.links().linkBack(link, path);
    }
  }

  private boolean isForeign(Path path, Optional<FileId> ours) throws IOException {
    Optional<FileId> named = ports.lookup().identity(path);
    return named.isPresent() && !named.equals(ours);
  }

  private static Set<Long> pids(List<Holder> holders, Predicate<Holder> which) {
    return holders.stream().filter(which).map(Holder::pid).collect(Collectors.toSet());
  }
}
