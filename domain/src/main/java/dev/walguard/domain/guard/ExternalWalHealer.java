package dev.walguard.domain.guard;

import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.Generation;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Links another process's deleted {@code -wal} and {@code -shm} back to their paths, so that the
 * process can continue without a restart.
 *
 * <p>Linking back a WAL that nobody uses, or one that belongs on other content, would corrupt the
 * database. It is therefore done only if a live process uses the {@code -shm} behind the kept link,
 * and the main file exactly matches the baseline that was stored with the links.
 */
public final class ExternalWalHealer {
  /**
   * Describes a WAL that was linked back to its path.
   *
   * @param hadSecondIndex whether another program has meanwhile used the WAL with a {@code -shm} of
   *     its own
   */
  public record Healed(long salts, long commits, boolean hadSecondIndex) {}

  private final DescriptorLeases descriptorLeases;
  private final SidecarOpener sidecarOpener;
  private final HealObstacles healObstacles;
  private final WalHealer walHealer;
  private final FileLookup lookup;
  private final SidecarLinkStore linkStore;

  public ExternalWalHealer(
      DescriptorLeases descriptorLeases,
      SidecarOpener sidecarOpener,
      HealObstacles healObstacles,
      WalHealer walHealer,
      FileLookup lookup,
      SidecarLinkStore linkStore) {
    this.descriptorLeases = descriptorLeases;
    this.sidecarOpener = sidecarOpener;
    this.healObstacles = healObstacles;
    this.walHealer = walHealer;
    this.lookup = lookup;
    this.linkStore = linkStore;
  }

  /** Links the sidecars back if that is safe. Returns empty if it is not, or if none are lost. */
  public Optional<Healed> attempt(DatabaseFiles db) throws IOException {
    return run(db, /* dryRun= */ false);
  }

  /** Returns what {@link #attempt} would return now, and changes nothing. */
  public Optional<Healed> forecast(DatabaseFiles db) throws IOException {
    return run(db, /* dryRun= */ true);
  }

  public String message(DatabaseFiles db, Healed healed) {
    return healed.hadSecondIndex()
        ? GuardErrors.secondShmWarning(db) + " The first -shm is back, and its program carries on."
        : "The -wal or -shm of %s was deleted or renamed, and is back with all its commits. Its program carries on; nothing has to be restarted."
            .formatted(db.main());
  }

  /**
   * Whether any connection has a lock on the main file at the path. A connection in WAL mode always
   * keeps a shared lock on its main file, so if there is no lock, a WAL that is in use belongs to
   * another file.
   */
  public boolean isMainFileInUse(DatabaseFiles db) throws IOException {
    try (DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ false)) {
      return main.file().lockedByAnother(LockRange.SHARED).isPresent();
    }
  }

  private Optional<Healed> run(DatabaseFiles db, boolean dryRun) throws IOException {
    Generation atPath = Generation.at(db, lookup);
    List<SidecarLinkStore.LinkPair> lost = new ArrayList<>();
    for (SidecarLinkStore.LinkPair links : linkStore.list(db)) {
      boolean atTheirPaths =
          atPath.wal().equals(Optional.of(links.wal())) && atPath.shm().equals(links.shm());
      if (!atTheirPaths && links.shm().isPresent() && sidecarOpener.inUse(links.shmLink())) {
        lost.add(links);
      }
    }
    if (lost.size() != 1 || atPath.main().isEmpty()) {
      return Optional.empty();
    }
    try (OpenSidecars files = sidecarOpener.ofLinks(lost.get(0))) {

      LostGeneration generation = new LinkedGeneration(db, lost.get(0), files, atPath.main().get());
      // Check for obstacles before attempt() takes its lock. That lock keeps the holder from
      // checkpointing as it closes, so it is taken only when the heal is likely to succeed.
      if (healObstacles.find(db, generation, files).isPresent()
          || (!dryRun && walHealer.attempt(db, generation, files).isPresent())) {
        return Optional.empty();
      }
      WalReader.Log log = files.log();
      return Optional.of(
          new Healed(
              log.salts(),
              log.commits(),
              atPath.wal().equals(Optional.of(files.walId())) && atPath.shm().isPresent()));
    }
  }

  /** A generation that is reached through its kept links. */
  private final class LinkedGeneration implements LostGeneration {
    private final DatabaseFiles db;
    private final SidecarLinkStore.LinkPair links;
    private final OpenSidecars files;
    private final FileId mainId;

    LinkedGeneration(
        DatabaseFiles db, SidecarLinkStore.LinkPair links, OpenSidecars files, FileId mainId) {
      this.db = db;
      this.links = links;
      this.files = files;
      this.mainId = mainId;
    }

    @Override
    public FileId mainId() {
      return mainId;
    }

    @Override
    public Optional<SidecarLinkStore.LinkPair> links() throws IOException {
      return linkStore.list(db).stream().filter(links::equals).findFirst();
    }

    @Override
    public boolean wasHealed() throws IOException {
      return lookup.pathRefersTo(db.wal(), links.wal())
          && lookup.identity(db.shm()).equals(links.shm());
    }

    @Override
    public void blockCheckpoints() throws IOException {
      files.blockCheckpoints();
    }

    @Override
    public boolean belongsOnMainFile() throws IOException {
      Optional<FileStamp> now = lookup.stat(db.main()).map(FileStamp::of);
      return files.isIndexInUse()
          && isMainFileInUse(db)
          && now.isPresent()
          && linkStore.baseline(links).map(SidecarLinkStore.Baseline::main).equals(now);
    }
  }
}
