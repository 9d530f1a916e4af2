package dev.walguard.domain.generation;

import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Opens walguard's own descriptors on a {@code -wal} and a {@code -shm}, by their paths or through
 * their kept links.
 */
public final class SidecarOpener {
  private final DescriptorLeases descriptorLeases;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final WalReader walReader;

  public SidecarOpener(
      DescriptorLeases descriptorLeases,
      FileLookup lookup,
      OpenFiles openFiles,
      WalReader walReader) {
    this.descriptorLeases = descriptorLeases;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.walReader = walReader;
  }

  /**
   * Opens the sidecars at these paths. {@code shmPath} may be empty, because exclusive locking mode
   * needs no {@code -shm}.
   */
  public OpenSidecars open(Path walPath, Optional<Path> shmPath, boolean writable)
      throws IOException {
    OpenFile wal = openFiles.open(walPath, writable && lookup.access(walPath).writable());
    Optional<DescriptorCache.Lease> shm = Optional.empty();
    try {
      if (shmPath.isPresent()) {
        shm = Optional.of(descriptorLeases.lease(shmPath.get(), /* writable= */ false));
      }
      return new OpenSidecars(wal, shm, walReader);
    } catch (IOException e) {
      wal.close();
      shm.ifPresent(DescriptorCache.Lease::close);
      throw e;
    }
  }

  public OpenSidecars ofLinks(SidecarLinkStore.LinkPair links) throws IOException {
    return open(links.walLink(), links.shm().map(unused -> links.shmLink()), /* writable= */ false);
  }

  /** Whether any connection, in any process, is using the {@code -shm} at this path. */
  public boolean inUse(Path shm) throws IOException {
    try (DescriptorCache.Lease lease = descriptorLeases.lease(shm, /* writable= */ false)) {
      return lease.file().lockedByAnother(LockRange.IN_USE).isPresent();
    } catch (IOException e) {
      if (lookup.stat(shm).isPresent() && lookup.access(shm).readable()) {
        throw e;
      }
      return false;
    }
  }
}
