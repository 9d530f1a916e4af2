package dev.walguard.domain.guard;

import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Holder;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.process.OpenFileScanner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the reason, if there is one, why a lost {@code -wal} and {@code -shm} must not be linked
 * back to their paths now.
 */
public final class HealObstacles {
  private final SidecarOpener sidecarOpener;
  private final HolderSearch holderSearch;
  private final WalInspector walInspector;
  private final FileLookup lookup;
  private final OpenFileScanner openFileScanner;

  public HealObstacles(
      SidecarOpener sidecarOpener,
      HolderSearch holderSearch,
      WalInspector walInspector,
      FileLookup lookup,
      OpenFileScanner openFileScanner) {
    this.sidecarOpener = sidecarOpener;
    this.holderSearch = holderSearch;
    this.walInspector = walInspector;
    this.lookup = lookup;
    this.openFileScanner = openFileScanner;
  }

  /**
   * Returns the reason why healing is not possible now. Without the lock that {@link
   * WalHealer#attempt} takes, the answer is only a forecast.
   */
  Optional<Refusal> find(DatabaseFiles db, LostGeneration generation, OpenSidecars sidecars)
      throws IOException {
    // Check for other processes first. With none attached, the checks below cannot race.
    Optional<String> otherUser = otherUser(db, generation, sidecars);
    Optional<Refusal> obstacle =
        foreignCommits(db, sidecars)
            .map(why -> GuardErrors.cannotHeal(db, why))
            .or(() -> otherUser.map(why -> GuardErrors.cannotHealYet(db, why)));
    return obstacle.isPresent() ? obstacle : obstacleInFiles(db, generation, sidecars);
  }

  /**
   * Describes a process that uses the database without these sidecars, if there is one. That
   * includes a connection that so far has only its lock on the main file, because it will open
   * whichever sidecars are at the paths next.
   */
  private Optional<String> otherUser(
      DatabaseFiles db, LostGeneration generation, OpenSidecars sidecars) throws IOException {
    List<Holder> holders = holderSearch.scanOnce(db);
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
            openFileScanner
                .lockers(generation.mainId())
                .orElseGet(() -> pids(holders, Holder::writable)));
    openingPids.removeAll(
        sidecars
            .shmId()
            .flatMap(openFileScanner::lockers)
            .orElseGet(() -> pids(holders, sharesSidecars)));
    openingPids.removeAll(pids(holders, Holder::own));
    if (!openingPids.isEmpty()) {
      return Optional.of("pid " + openingPids.iterator().next() + " is opening the database");
    }
    return isForeign(db.shm(), sidecars.shmId()) && sidecarOpener.inUse(db.shm())
        ? Optional.of("a process that cannot be seen from here has opened the database since")
        : Optional.empty();
  }

  private Optional<String> foreignCommits(DatabaseFiles db, OpenSidecars sidecars)
      throws IOException {
    if (!isForeign(db.wal(), Optional.of(sidecars.walId()))) {
      return Optional.empty();
    }
    // A copy of our own WAL holds no commit of another program.
    return CheckpointEvidence.isEarlierState(sidecars.log(), walInspector.read(db.wal()))
        ? Optional.empty()
        : Optional.of("another program has written to a new WAL since");
  }

  private Optional<Refusal> obstacleInFiles(
      DatabaseFiles db, LostGeneration generation, OpenSidecars sidecars) throws IOException {
    if (sidecars.checkpointRunning()) {
      return Optional.of(GuardErrors.cannotHealYet(db, "a checkpoint is under way"));
    }
    if (!generation.belongsOnMainFile()) {
      return Optional.of(GuardErrors.cannotHeal(db, "the database file has changed since"));
    }
    // With only one of the two sidecars lost, another program can have written through the other.
    boolean writing = sidecars.writerRunning();
    Optional<WalReader.WalIndex> index = sidecars.index();
    WalReader.Log log = sidecars.log();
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

  private boolean isForeign(Path path, Optional<FileId> ours) throws IOException {
    Optional<FileId> named = lookup.identity(path);
    return named.isPresent() && !named.equals(ours);
  }

  private static Set<Long> pids(List<Holder> holders, Predicate<Holder> which) {
    return holders.stream().filter(which).map(Holder::pid).collect(Collectors.toSet());
  }
}
