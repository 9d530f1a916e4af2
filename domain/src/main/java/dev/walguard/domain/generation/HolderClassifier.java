package dev.walguard.domain.generation;

import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.store.SidecarLinkStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Decides which descriptors belong to a database, and to which generation. */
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

  /** Identity alone decides this. A descriptor that could not be examined is never current. */
  private boolean isFileAtPath(Descriptor descriptor, Holder.Role role) {
    return descriptor.id().isPresent() && descriptor.id().equals(atPath.of(role));
  }

  /** Two containers may each have their own /data, so the folder's identity beats its name. */
  private boolean wasOpenedAtPath(Descriptor descriptor, Holder.Role role) {
    return descriptor.folder().isPresent()
        ? descriptor.folder().equals(folder) && descriptor.name().equals(db.name() + suffix(role))
        : descriptor.path().equals(db.main() + suffix(role));
  }

  /** Whatever a process calls the main file, SQLite names its sidecars after that. */
  private static boolean isNamedAfter(
      List<Descriptor> onMain, Descriptor descriptor, Holder.Role role) {
    return role != Holder.Role.MAIN
        && onMain.stream()
            .anyMatch(
                main ->
                    main.pid() == descriptor.pid()
                        && descriptor.path().equals(main.path() + suffix(role)));
  }

  /** A renamed sidecar is known by its kept link. */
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
