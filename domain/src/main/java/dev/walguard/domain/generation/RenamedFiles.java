package dev.walguard.domain.generation;

import dev.walguard.domain.BestEffort;
import dev.walguard.model.Holder;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.process.OpenFileScanner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds a main file, {@code -wal} or {@code -shm} that was renamed while a process had it open, and
 * that no kept link identifies.
 *
 * <p>A connection in WAL mode has all three files open. Suppose that a process holds only some of a
 * database's files, and has exactly one open file of the missing kind that belongs to none of its
 * other databases. That file is taken to be the renamed one.
 */
public final class RenamedFiles {
  /** One process's descriptors, and those of them that are known to be on the database's files. */
  private record HeldByProcess(List<Descriptor> all, List<Holder> known) {
    boolean has(Holder.Role role) {
      return known.stream().anyMatch(holder -> holder.role() == role);
    }

    List<Descriptor> writable(Holder.Role role) {
      return all.stream()
          .filter(
              descriptor ->
                  known.stream()
                      .anyMatch(
                          holder ->
                              holder.role() == role
                                  && holder.writable()
                                  && holder.descriptor().equals(descriptor.handle())))
          .toList();
    }
  }

  private final DescriptorLeases descriptorLeases;
  private final FileLookup lookup;
  private final OpenFileScanner openFileScanner;
  private final HeaderReader headerReader;
  private final WalReader walReader;

  public RenamedFiles(
      DescriptorLeases descriptorLeases,
      FileLookup lookup,
      OpenFileScanner openFileScanner,
      HeaderReader headerReader,
      WalReader walReader) {
    this.descriptorLeases = descriptorLeases;
    this.lookup = lookup;
    this.openFileScanner = openFileScanner;
    this.headerReader = headerReader;
    this.walReader = walReader;
  }

  /** The holders to add to those that are {@code known} by name or identity. */
  List<Holder> findAmong(List<Descriptor> scanned, List<Holder> known) {
    List<Holder> found = new ArrayList<>();
    for (long pid : known.stream().filter(Holder::writable).map(Holder::pid).distinct().toList()) {
      HeldByProcess held =
          new HeldByProcess(
              scanned.stream().filter(descriptor -> descriptor.pid() == pid).toList(),
              known.stream().filter(holder -> holder.pid() == pid).toList());
      for (Holder.Role role : Holder.Role.values()) {
        if (!held.has(role)) {
          // If the files cannot be read, SQLite's locks still show that a sidecar is missing.
          BestEffort.run(() -> found.addAll(find(role, held)));
        }
      }
    }
    return found;
  }

  private List<Holder> find(Holder.Role role, HeldByProcess held) throws IOException {
    List<Descriptor> candidates = new ArrayList<>();
    for (Descriptor descriptor : held.all) {
      if (descriptor.writable()
          && (role == Holder.Role.MAIN
              ? mayBeMainFile(descriptor, held)
              : mayBeSidecar(role, descriptor, held))) {
        candidates.add(descriptor);
      }
    }
    if (candidates.stream().map(Descriptor::id).distinct().count() != 1) {
      return List.of();
    }
    return candidates.stream()
        .map(
            renamed ->
                new Holder(
                    renamed.pid(),
                    renamed.command(),
                    renamed.own(),
                    /* writable= */ true,
                    role,
                    /* retired= */ true,
                    renamed.id().map(FileId::toString),
                    renamed.handle()))
        .toList();
  }

  private boolean mayBeMainFile(Descriptor descriptor, HeldByProcess held) throws IOException {
    return !held.writable(Holder.Role.WAL).isEmpty()
        && held.all.stream()
            .noneMatch(other -> other.path().equals(descriptor.path() + DatabaseFiles.WAL))
        && isOpenInWalMode(descriptor);
  }

  private boolean mayBeSidecar(Holder.Role role, Descriptor descriptor, HeldByProcess held)
      throws IOException {
    String suffix = role == Holder.Role.WAL ? DatabaseFiles.WAL : DatabaseFiles.SHM;
    List<Descriptor> onMain = held.writable(Holder.Role.MAIN);
    return !onMain.isEmpty()
        && descriptor.name().contains(suffix)
        && held.all.stream()
            .noneMatch(
                other ->
                    descriptor.path().startsWith(other.path() + suffix) && !onMain.contains(other))
        && isOpenInWalMode(onMain.get(0))
        && hasContentOf(role, descriptor);
  }

  /**
   * Whether the descriptor is on a WAL-mode main file that its process has locked. A connection in
   * WAL mode keeps that lock for as long as it is open.
   */
  private boolean isOpenInWalMode(Descriptor descriptor) throws IOException {
    if (!isRegularFile(descriptor)
        || descriptor
            .id()
            .flatMap(openFileScanner::lockers)
            .filter(pids -> pids.contains(descriptor.pid()))
            .isEmpty()) {
      return false;
    }
    try (DescriptorCache.Lease main =
        descriptorLeases.lease(descriptor.handle(), /* writable= */ false)) {
      return headerReader.database(main.file()).filter(FileHeader::wal).isPresent();
    }
  }

  /**
   * Whether the file looks like a WAL, or like a {@code -shm} in use. It is opened through the
   * descriptor cache, because it may be a file on which this process's SQLite holds locks.
   */
  private boolean hasContentOf(Holder.Role role, Descriptor descriptor) throws IOException {
    if (!isRegularFile(descriptor)) {
      return false;
    }
    try (DescriptorCache.Lease lease =
        descriptorLeases.lease(descriptor.handle(), /* writable= */ false)) {
      OpenFile file = lease.file();
      return role == Holder.Role.WAL
          ? file.size() == 0 || walReader.walSalts(file).isPresent()
          : file.lockedByAnother(LockRange.IN_USE).isPresent();
    }
  }

  private boolean isRegularFile(Descriptor descriptor) throws IOException {
    return lookup
        .stat(descriptor.handle())
        .filter(file -> file.kind() == FileFacts.Kind.FILE)
        .isPresent();
  }
}
