package dev.walguard.domain.guard;

import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.model.Holder;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Finds and opens the {@code -wal} and {@code -shm} that this process's SQLite uses, even if they
 * have been deleted.
 */
public final class OwnSidecarFinder {
  /**
   * The paths that open the sidecars. A connection in exclusive locking mode has no {@code -shm}.
   */
  record Location(Path wal, Optional<Path> shm) {}

  private final DescriptorLeases descriptorLeases;
  private final HolderSearch holderSearch;
  private final SidecarOpener sidecarOpener;
  private final FileLookup lookup;
  private final HeaderReader headerReader;

  public OwnSidecarFinder(
      DescriptorLeases descriptorLeases,
      HolderSearch holderSearch,
      SidecarOpener sidecarOpener,
      FileLookup lookup,
      HeaderReader headerReader) {
    this.descriptorLeases = descriptorLeases;
    this.holderSearch = holderSearch;
    this.sidecarOpener = sidecarOpener;
    this.lookup = lookup;
    this.headerReader = headerReader;
  }

  /** Whether SQLite would use a WAL for this main file. */
  boolean usesWal(DatabaseFiles db, OpenFile main) throws IOException {
    return headerReader.database(main).filter(FileHeader::wal).isPresent()
        || lookup.size(db.wal()) > 0;
  }

  /** The sidecars that are at their paths now. */
  Optional<Location> atPaths(DatabaseFiles db) throws IOException {
    return lookup.stat(db.wal()).isPresent()
        ? Optional.of(new Location(db.wal(), lookup.stat(db.shm()).map(unused -> db.shm())))
        : Optional.empty();
  }

  /**
   * The sidecars on which this process already has descriptors.
   *
   * @param onlyIfRetired whether to return empty while both sidecars are still at their paths
   */
  Optional<Location> amongDescriptors(DatabaseFiles db, boolean onlyIfRetired) throws IOException {
    if (onlyIfRetired && holderSearch.isKnownClean(db)) {
      return Optional.empty();
    }
    descriptorLeases.sweep();
    List<Holder> own = holderSearch.findOwn(db);
    Optional<Holder> shm = preferRetired(own, Holder.Role.SHM);
    return preferRetired(own, Holder.Role.WAL)
        .filter(wal -> !onlyIfRetired || wal.retired() || shm.filter(Holder::retired).isPresent())
        .map(wal -> new Location(wal.descriptor(), shm.map(Holder::descriptor)));
  }

  OpenSidecars open(Location location) throws IOException {
    return sidecarOpener.open(location.wal(), location.shm(), /* writable= */ true);
  }

  private static Optional<Holder> preferRetired(List<Holder> own, Holder.Role role) {
    return own.stream()
        .filter(holder -> holder.role() == role)
        .max(Comparator.comparing(Holder::retired));
  }
}
