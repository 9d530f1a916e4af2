package dev.walguard.domain.generation;

import dev.walguard.domain.Ports;
import dev.walguard.domain.Quietly;
import dev.walguard.model.Holder;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.Descriptor;
import dev.walguard.ports.FileFacts;
import dev.walguard.ports.FileId;
import dev.walguard.ports.Headers;
import dev.walguard.ports.LockRange;
import dev.walguard.ports.OpenFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds a {@code -wal} or {@code -shm} that was renamed under a process, where no kept link
 * identifies it.
 *
 * <p>A process that has SQLite's lock on a main file in WAL mode has a WAL for it. If none of its
 * descriptors is known to be that WAL, and exactly one is on a WAL that belongs to no other file of
 * the process, then it is that one.
 */
final class RenamedSidecars {
  private final Ports ports;
  private final Keeper keeper;

  RenamedSidecars(Ports ports, Keeper keeper) {
    this.ports = ports;
    this.keeper = keeper;
  }

  /** The holders to add to those that are {@code known} by name or identity. */
  List<Holder> among(List<Descriptor> scanned, List<Holder> known) {
    List<Holder> found = new ArrayList<>();
    for (long pid :
        known.stream()
            .filter(holder -> holder.role() == Holder.Role.MAIN && holder.writable())
            .map(Holder::pid)
            .distinct()
            .toList()) {
      List<Descriptor> its =
          scanned.stream().filter(descriptor -> descriptor.pid() == pid).toList();
      List<Holder> recognized = known.stream().filter(holder -> holder.pid() == pid).toList();
      for (Holder.Role role : List.of(Holder.Role.WAL, Holder.Role.SHM)) {
        // Without these files, SQLite's locks still show that a sidecar is missing.
        Quietly.run(() -> find(role, its, recognized).ifPresent(found::add));
      }
    }
    return found;
  }

  private Optional<Holder> find(
      Holder.Role role, List<Descriptor> ofProcess, List<Holder> recognized) throws IOException {
    if (recognized.stream().anyMatch(holder -> holder.role() == role)) {
      return Optional.empty();
    }
    String suffix = role == Holder.Role.WAL ? DatabaseFiles.WAL : DatabaseFiles.SHM;
    List<Descriptor> candidates = new ArrayList<>();
    for (Descriptor descriptor : ofProcess) {
      if (descriptor.writable()
          && descriptor.name().contains(suffix)
          && ofProcess.stream()
              .noneMatch(
                  other ->
                      descriptor.path().startsWith(other.path() + suffix)
                          && !isMainFile(other, recognized))
          && hasContentOf(role, descriptor)) {
        candidates.add(descriptor);
      }
    }
    if (candidates.size() != 1 || !usesWalMode(ofProcess, recognized)) {
      return Optional.empty();
    }
    Descriptor renamed = candidates.get(0);
    return Optional.of(
        new Holder(
            renamed.pid(),
            renamed.command(),
            renamed.own(),
            true,
            role,
            true,
            renamed.id().map(FileId::toString),
            renamed.handle()));
  }

  private boolean usesWalMode(List<Descriptor> ofProcess, List<Holder> recognized)
      throws IOException {
    for (Descriptor main : ofProcess) {
      if (isMainFile(main, recognized)
          && main.id()
              .flatMap(ports.descriptors()::lockers)
              .filter(pids -> pids.contains(main.pid()))
              .isPresent()) {
        try (Keeper.Lease file = keeper.lease(ports, main.handle(), false)) {
          return ports
              .headers()
              .database(file.file())
              .filter(Headers.DatabaseHeader::wal)
              .isPresent();
        }
      }
    }
    return false;
  }

  /** The file may be any database of this process, so it is opened through the keeper. */
  private boolean hasContentOf(Holder.Role role, Descriptor descriptor) throws IOException {
    if (ports
        .lookup()
        .stat(descriptor.handle())
        .filter(file -> file.kind() == FileFacts.Kind.FILE)
        .isEmpty()) {
      return false;
    }
    try (Keeper.Lease lease = keeper.lease(ports, descriptor.handle(), false)) {
      OpenFile file = lease.file();
      return role == Holder.Role.WAL
          ? file.size() == 0 || ports.headers().walSalts(file).isPresent()
          : file.lockedByAnother(LockRange.IN_USE).isPresent();
    }
  }

  private static boolean isMainFile(Descriptor descriptor, List<Holder> recognized) {
    return recognized.stream()
        .anyMatch(
            holder ->
                holder.role() == Holder.Role.MAIN
                    && holder.descriptor().equals(descriptor.handle()));
  }
}
