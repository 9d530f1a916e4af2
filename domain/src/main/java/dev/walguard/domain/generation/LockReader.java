package dev.walguard.domain.generation;

import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Reads what SQLite's locks on a main file and its {@code -shm} show about its connections. This
 * works even for processes that cannot be inspected.
 */
public final class LockReader {
  /**
   * What the locks on the main file show.
   *
   * @param file empty if there is no main file whose locks can be read
   * @param held whether any connection has a shared or exclusive lock
   * @param withoutSidecars whether a WAL connection uses sidecars that are not at their paths
   */
  record Locks(Optional<FileId> file, boolean held, boolean walMode, boolean withoutSidecars) {}

  private final DescriptorLeases descriptorLeases;
  private final SidecarOpener sidecarOpener;
  private final FileLookup lookup;
  private final SidecarLinkStore linkStore;
  private final HeaderReader headerReader;

  public LockReader(
      DescriptorLeases descriptorLeases,
      SidecarOpener sidecarOpener,
      FileLookup lookup,
      SidecarLinkStore linkStore,
      HeaderReader headerReader) {
    this.descriptorLeases = descriptorLeases;
    this.sidecarOpener = sidecarOpener;
    this.lookup = lookup;
    this.linkStore = linkStore;
    this.headerReader = headerReader;
  }

  Locks read(DatabaseFiles db) throws IOException {
    return read(db, DescriptorCache.Lease::close);
  }

  /**
   * Does the same as {@link #read}, but leaves its descriptor in the cache for the guard that is
   * about to need one.
   */
  Locks readAndKeepDescriptor(DatabaseFiles db) throws IOException {
    return read(db, DescriptorCache.Lease::closeAtNextSweep);
  }

  private Locks read(DatabaseFiles db, Consumer<DescriptorCache.Lease> giveBack)
      throws IOException {
    Generation atPath = Generation.at(db, lookup);
    if (atPath.main().isEmpty() || !lookup.access(db.main()).readable()) {
      return new Locks(
          Optional.empty(), /* held= */ false, /* walMode= */ false, /* withoutSidecars= */ false);
    }
    DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ false);
    try {
      Optional<OpenFile.Lock> lock = main.file().lockedByAnother(LockRange.SHARED);
      boolean walMode = headerReader.database(main.file()).filter(FileHeader::wal).isPresent();
      // A write lock means exclusive locking mode, which needs no -shm.
      boolean withoutSidecars =
          walMode
              && lock.equals(Optional.of(OpenFile.Lock.READ))
              && (atPath.wal().isEmpty()
                  || atPath.shm().isEmpty()
                  || isDisplacedShmInUse(db, atPath));
      return new Locks(Optional.of(main.id()), lock.isPresent(), walMode, withoutSidecars);
    } finally {
      giveBack.accept(main);
    }
  }

  /**
   * Whether a connection still uses a {@code -shm} that is no longer at its path. Its locks are
   * read through its kept link.
   */
  private boolean isDisplacedShmInUse(DatabaseFiles db, Generation atPath) throws IOException {
    for (SidecarLinkStore.LinkPair links : linkPairs(db)) {
      if (links.shm().isPresent()
          && !links.shm().equals(atPath.shm())
          && sidecarOpener.inUse(links.shmLink())) {
        return true;
      }
    }
    return false;
  }

  /** Returns the kept links, or none if the side folder cannot be read. */
  List<SidecarLinkStore.LinkPair> linkPairs(DatabaseFiles db) {
    try {
      return linkStore.list(db);
    } catch (IOException e) {
      return List.of();
    }
  }
}
