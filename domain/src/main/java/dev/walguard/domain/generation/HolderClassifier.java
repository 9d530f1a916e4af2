package dev.walguard.domain.generation;

import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.store.SidecarLinkStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Decides which open descriptors are on a database's main file, {@code -wal} or {@code -shm}, and
 * whether each of those files is still at its path or is retired.
 */
public final class HolderClassifier {
  private final DatabaseFiles db;
  private final Optional<FileId> folder;
  private final Generation atPath;
  private final List<SidecarLinkStore.LinkPair> linkPairs;

  public HolderClassifier(
      DatabaseFiles db,
      Optional<FileId> folder,
      Generation atPath,
      List<SidecarLinkStore.LinkPair> linkPairs) {
    this.linkPairs = linkPairs;
    this.db = db;
    this.folder = folder;
    this.atPath = atPath;
  }

  public List<Holder> holders(List<Descriptor> descriptors) {
    List<Descriptor> onMain =
        descriptors.stream().filter(d -> isFileAtPath(d, Holder.Role.MAIN)).toList();
    List<Holder> holders = new ArrayList<>();
    for (Descriptor d : descriptors) {
      role(d, onMain)
          .map(
              role ->
                  new Holder(
                      d.pid(),
                      d.command(),
                      d.own(),
                      d.writable(),
                      role,
                      !isFileAtPath(d, role),
                      d.id().map(FileId::toString),
                      d.handle()))
          .ifPresent(holders::add);
    }
    return holders;
  }

  private Optional<Holder.Role> role(Descriptor descriptor, List<Descriptor> onMain) {
    for (Holder.Role role : Holder.Role.values()) {
      if (isFileAtPath(descriptor, role)
          || wasOpenedAtPath(descriptor, role)
          || isNamedAfter(onMain, descriptor, role)
          || wasRenamed(onMain, descriptor, role)) {
        return Optional.of(role);
      }
    }
    return Optional.empty();
  }

  /**
   * Whether the descriptor is on the file that is at this role's path now. Only file identities are
   * compared, so the result is false for a descriptor that could not be examined.
   */
  private boolean isFileAtPath(Descriptor descriptor, Holder.Role role) {
    return descriptor.id().isPresent() && descriptor.id().equals(atPath.of(role));
  }

  /**
   * Whether the descriptor has this role's file name in the database's folder. The folder is
   * compared by identity where that is known, because two containers may each have their own /data.
   */
  private boolean wasOpenedAtPath(Descriptor descriptor, Holder.Role role) {
    return descriptor.folder().isPresent()
        ? descriptor.folder().equals(folder) && descriptor.name().equals(db.name() + suffix(role))
        : descriptor.path().equals(db.main() + suffix(role));
  }

  /**
   * Whether the descriptor's path is the same process's path for the main file plus this role's
   * suffix. SQLite names the sidecars after whichever path it opened.
   */
  private static boolean isNamedAfter(
      List<Descriptor> onMain, Descriptor descriptor, Holder.Role role) {
    return role != Holder.Role.MAIN
        && onMain.stream()
            .anyMatch(
                main ->
                    main.pid() == descriptor.pid()
                        && descriptor.path().equals(main.path() + suffix(role)));
  }

  /**
   * Whether the descriptor is on a renamed sidecar, which is recognized by having the same identity
   * as a kept link.
   */
  private boolean wasRenamed(List<Descriptor> onMain, Descriptor descriptor, Holder.Role role) {
    return role != Holder.Role.MAIN
        && descriptor.id().isPresent()
        && onMain.stream().anyMatch(main -> main.pid() == descriptor.pid())
        && linkPairs.stream()
            .anyMatch(
                links ->
                    descriptor
                        .id()
                        .equals(role == Holder.Role.WAL ? Optional.of(links.wal()) : links.shm()));
  }

  private static String suffix(Holder.Role role) {
    return switch (role) {
      case MAIN -> "";
      case WAL -> DatabaseFiles.WAL;
      case SHM -> DatabaseFiles.SHM;
    };
  }
}
