package dev.walguard.domain.follow;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.capture.FolderOwners;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.generation.SidecarOpener;
import dev.walguard.domain.generation.WalInspector;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RescueMessages;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The lost WALs and main files that a {@link DeletedFileFollower} keeps open, together with the
 * main file that is now at the path. It finds them among the descriptors of their holders, and
 * notices when the main file is replaced.
 */
public final class FollowedFiles implements AutoCloseable {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    FollowedFiles create(DatabaseFiles db);
  }

  private final MovedFileHolders movedFileHolders;
  private final WalInspector walInspector;
  private final SidecarOpener sidecarOpener;
  private final FollowedGeneration.Factory followedGenerationFactory;
  private final DescriptorLeases descriptorLeases;
  private final FileLookup lookup;
  private final SidecarLinkStore linkStore;
  private final DatabaseFiles db;
  private final List<FollowedGeneration> followed = new ArrayList<>();
  private final List<DescriptorCache.Lease> leases = new ArrayList<>();
  private Optional<DescriptorCache.Lease> main = Optional.empty();
  private Optional<OpenFile.Mark> overwriteMark = Optional.empty();
  private List<Ownership> folderOwners = List.of();

  public FollowedFiles(
      MovedFileHolders movedFileHolders,
      WalInspector walInspector,
      SidecarOpener sidecarOpener,
      FollowedGeneration.Factory followedGenerationFactory,
      DescriptorLeases descriptorLeases,
      FileLookup lookup,
      SidecarLinkStore linkStore,
      DatabaseFiles db) {
    this.movedFileHolders = movedFileHolders;
    this.walInspector = walInspector;
    this.sidecarOpener = sidecarOpener;
    this.followedGenerationFactory = followedGenerationFactory;
    this.descriptorLeases = descriptorLeases;
    this.lookup = lookup;
    this.linkStore = linkStore;
    this.db = db;
  }

  /** Scans for the database's holders, including those of followed main files that were moved. */
  List<Holder> findHolders() throws IOException {
    return findHolders(Stream.empty());
  }

  private List<Holder> findHolders(Stream<FileId> furtherMainFiles) throws IOException {
    Stream<FileId> followedMainFiles =
        followed.stream()
            .flatMap(generation -> generation.ownMain().stream())
            .map(DescriptorCache.Lease::id);
    return movedFileHolders.scan(
        db, Stream.concat(followedMainFiles, furtherMainFiles).collect(Collectors.toSet()));
  }

  /**
   * Starts to follow a main file that has lost its path, whether or not a process still holds it.
   *
   * @param handle a path that opens the file
   * @param lastSeen the file's sidecars, if it had any. This object closes them
   */
  void followLostMain(Path handle, Optional<OpenSidecars> lastSeen) throws Refusal, IOException {
    DescriptorCache.Lease lost = lease(handle);
    detectMainFileChange();
    // The scan also finds this process's descriptors for lastSeen, which are judged below.
    openLostFiles(
        findHolders(Stream.of(lost.id())).stream()
            .filter(holder -> holder.writable() || !holder.own())
            .toList());
    boolean adopted = false;
    if (!identities().contains(lost.id())) {
      Optional<FollowedGeneration> known =
          onMainAtPath().stream()
              .filter(
                  generation ->
                      lastSeen
                          .filter(files -> generation.files().contains(files.walId()))
                          .isPresent())
              .findFirst();
      // Ignore a WAL that was checkpointed and closed: the main file may have been written since.
      adopted =
          known.isEmpty()
              && lastSeen.isPresent()
              && !isWalOfNewDatabase(lastSeen.get())
              && (lastSeen.get().isIndexInUse()
                  || !walInspector.isCheckpointed(lastSeen.get(), lost.file()));
      (known.isPresent()
              ? known.get()
              : startFollowing(adopted ? lastSeen : Optional.empty(), Optional.empty()))
          .noteMainLost(lost, folderOwners);
    }
    if (lastSeen.isPresent() && !adopted) {
      lastSeen.get().close();
    }
  }

  /**
   * Whether a new database at the path has taken over the WAL of a main file that no process holds
   * any more. SQLite does that with an empty WAL, which then gets every page of the new database.
   */
  private boolean isWalOfNewDatabase(OpenSidecars sidecars) throws IOException {
    return main.isPresent()
        && lookup.pathRefersTo(db.wal(), sidecars.walId())
        && main.get().file().born().orElse(Long.MAX_VALUE) <= sidecars.wal().facts().modified()
        && sidecars.isIndexInUse()
        && walInspector.hasEveryPage(db.wal());
  }

  /** Records the owners of the database's folders, as seen before they were deleted. */
  void rememberFolders(List<Ownership> owners) {
    folderOwners = owners.isEmpty() ? folderOwners : owners;
  }

  /** Opens and follows the lost files of these holders. Returns whether any of them is new. */
  boolean openLostFiles(List<Holder> holders) throws Refusal, IOException {
    rememberFolders(FolderOwners.of(lookup, db));
    if (main.isEmpty() && lookup.stat(db.main()).isPresent()) {
      main = Optional.of(lease(db.main()));
      overwriteMark = main.get().file().mark();
    }
    int before = followed.size();
    for (Holder.Role role : List.of(Holder.Role.WAL, Holder.Role.MAIN)) {
      for (Holder holder : holders) {
        // Swapping a main file under a program that only reads it is common, and needs no copy.
        boolean wanted = role == Holder.Role.WAL || holder.writable() || main.isEmpty();
        if (holder.retired()
            && holder.role() == role
            && wanted
            && (!holdsAny(holder, identities()) || hasUnfollowedWal(holder, holders))) {
          openLostFiles(
              holder, holders.stream().filter(other -> other.pid() == holder.pid()).toList());
        }
      }
    }
    return followed.size() > before;
  }

  private void openLostFiles(Holder lost, List<Holder> holdersOfProcess)
      throws Refusal, IOException {
    Function<Holder.Role, Optional<Holder>> sameProcess =
        role ->
            holdersOfProcess.stream()
                .filter(holder -> holder.role() == role)
                .max(Comparator.comparing(Holder::retired));
    boolean hasNewMain =
        holdersOfProcess.stream()
            .anyMatch(holder -> holder.role() == Holder.Role.MAIN && !holder.retired());
    Optional<Holder> wal =
        lost.role() == Holder.Role.WAL
            ? Optional.of(lost)
            : sameProcess
                .apply(Holder.Role.WAL)
                .filter(holder -> !hasNewMain && !holdsAny(holder, identities()));
    Optional<Holder> lostMain =
        lost.role() == Holder.Role.MAIN
            ? Optional.of(lost)
            : sameProcess.apply(Holder.Role.MAIN).filter(Holder::retired);
    Optional<SidecarLinkStore.LinkPair> links =
        linkStore.list(db).stream()
            .filter(kept -> wal.filter(holder -> holdsAny(holder, Set.of(kept.wal()))).isPresent())
            .findFirst();
    try {
      Optional<DescriptorCache.Lease> file =
          lostMain.isPresent() ? Optional.of(lease(lostMain.get().descriptor())) : Optional.empty();
      Optional<OpenSidecars> sidecars = Optional.empty();
      if (wal.isPresent()) {
        sidecars =
            Optional.of(
                links.isPresent()
                    ? sidecarOpener.ofLinks(links.get())
                    : sidecarOpener.open(
                        wal.get().descriptor(),
                        sameProcess.apply(Holder.Role.SHM).map(Holder::descriptor),
                        /* writable= */ false));
      }
      FollowedGeneration generation = startFollowing(sidecars, links.flatMap(linkStore::baseline));
      file.ifPresent(lease -> generation.noteMainLost(lease, folderOwners));
      // The holder may have closed the descriptor and reused its number for another file.
      if (!Stream.concat(wal.stream(), lostMain.stream())
          .allMatch(holder -> holdsAny(holder, generation.files()))) {
        followed.remove(generation);
        generation.close();
      }
    } catch (IOException e) {
      if (movedFileHolders.scan(db, Set.of()).contains(lost)) {
        throw RescueMessages.cannotCopy(db, lost, e);
      }
    }
  }

  /**
   * Whether the holder of a lost main file also writes to a WAL that is not followed yet. During a
   * split, one main file has two WALs.
   */
  private boolean hasUnfollowedWal(Holder lost, List<Holder> holders) {
    List<Holder> sameProcess =
        holders.stream().filter(holder -> holder.pid() == lost.pid() && holder.writable()).toList();
    return lost.role() == Holder.Role.MAIN
        && sameProcess.stream()
            .noneMatch(holder -> holder.role() == Holder.Role.MAIN && !holder.retired())
        && sameProcess.stream()
            .anyMatch(
                holder -> holder.role() == Holder.Role.WAL && !holdsAny(holder, identities()));
  }

  private FollowedGeneration startFollowing(
      Optional<OpenSidecars> sidecars, Optional<SidecarLinkStore.Baseline> recorded) {
    FollowedGeneration generation = followedGenerationFactory.create(db, sidecars, recorded);
    followed.add(generation);
    return generation;
  }

  private DescriptorCache.Lease lease(Path file) throws IOException {
    DescriptorCache.Lease lease = descriptorLeases.lease(file, /* writable= */ false);
    leases.add(lease);
    return lease;
  }

  /** Returns whether the main file was newly deleted, replaced, copied over or moved back. */
  boolean detectMainFileChange() throws IOException {
    Optional<FileId> atPath = lookup.identity(db.main());
    boolean changed = false;
    if (main.isPresent() && !atPath.equals(main.map(DescriptorCache.Lease::id))) {
      DescriptorCache.Lease lost = main.get();
      onMainAtPath().forEach(generation -> generation.noteMainLost(lost, folderOwners));
      main = Optional.empty();
      changed = true;
    } else if (overwriteMark.isPresent() && overwriteMark.get().erased()) {
      onMainAtPath().forEach(FollowedGeneration::noteOverwritten);
      changed = true;
    }
    if (changed) {
      overwriteMark.ifPresent(OpenFile.Mark::close);
      overwriteMark = Optional.empty();
    }
    for (FollowedGeneration generation : List.copyOf(followed)) {
      if (atPath.isPresent()
          && generation.ownMain().map(DescriptorCache.Lease::id).equals(atPath)) {
        main = generation.ownMain();
        generation.noteMainMovedBack();
        followed.removeIf(other -> other.files().isEmpty());
        changed = true;
      }
    }
    return changed;
  }

  void updateBaseProof() throws IOException {
    if (main.isPresent()) {
      for (FollowedGeneration generation : followed) {
        generation.updateBaseProof(main.get().file());
      }
    }
  }

  Optional<OpenFile> mainFile() {
    return main.map(DescriptorCache.Lease::file);
  }

  List<FollowedGeneration> onMainAtPath() {
    return followed.stream().filter(generation -> generation.ownMain().isEmpty()).toList();
  }

  Set<FileId> identities() {
    return followed.stream()
        .flatMap(generation -> generation.files().stream())
        .collect(Collectors.toSet());
  }

  List<FollowedGeneration> generations() {
    return followed;
  }

  @Override
  public void close() throws IOException {
    try {
      for (FollowedGeneration generation : followed) {
        generation.close();
      }
    } finally {
      followed.clear();
      overwriteMark.ifPresent(OpenFile.Mark::close);
      overwriteMark = Optional.empty();
      for (DescriptorCache.Lease lease : leases) {
        try (lease) {
          BestEffort.run(() -> lease.file().unlock(LockRange.SHARED));
        }
      }
      leases.clear();
      main = Optional.empty();
      descriptorLeases.sweep();
    }
  }

  static boolean holdsAny(Holder holder, Set<FileId> files) {
    return files.stream().anyMatch(file -> holder.identity().equals(Optional.of(file.toString())));
  }
}
