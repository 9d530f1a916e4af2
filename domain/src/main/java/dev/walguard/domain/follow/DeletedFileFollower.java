package dev.walguard.domain.follow;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.Ports;
import dev.walguard.domain.capture.FolderOwners;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RescueMessages;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Follows the processes that hold a deleted WAL, or a deleted or replaced main file. It keeps those
 * files open and saves them as they change. It signals nobody.
 *
 * <p>A holder that is alone with its database is left to checkpoint, so that stopping it gives what
 * it would give without walguard. Checkpoints are held back only while one would damage what
 * another program or a copy has written.
 */
public final class DeletedFileFollower implements AutoCloseable {
  private static final Duration MIN_BETWEEN_COPIES = Duration.ofSeconds(1);

  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private final List<FollowedGeneration> followed = new ArrayList<>();
  private final List<WalCapturer.Saved> checkpointed = new ArrayList<>();
  private final List<DescriptorCache.Lease> leases = new ArrayList<>();
  private final CurrentGenerationSaver current;
  private Optional<DescriptorCache.Lease> main = Optional.empty();
  private Optional<OpenFile.Mark> mark = Optional.empty();
  private List<Ownership> folders = List.of();
  private final CheckpointHold checkpointHold;
  private long nextCopy;

  public DeletedFileFollower(Ports ports, DescriptorCache descriptorCache, DatabaseFiles db) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
    this.current = new CurrentGenerationSaver(ports, descriptorCache, db);
    this.checkpointHold = new CheckpointHold(ports.lookup(), db, current);
    this.nextCopy = ports.time().nanos();
  }

  /** The same, and those whose WAL has its path but is followed because its main file was moved. */
  public List<Holder> writersAmong(List<Holder> holders) {
    return holders.stream()
        .filter(
            holder ->
                holder.writable()
                    && (holder.retired()
                        || followed.stream()
                            .anyMatch(
                                generation ->
                                    generation.ownMain().isPresent()
                                        && holdsAny(holder, generation.files()))))
        .toList();
  }

  /**
   * The database's holders this instant, and those of the followed main files wherever they are
   * now.
   */
  public List<Holder> findHolders() throws IOException {
    return findHolders(Stream.empty());
  }

  private List<Holder> findHolders(Stream<FileId> furtherMainFiles) throws IOException {
    Stream<FileId> followedMainFiles =
        followed.stream()
            .flatMap(generation -> generation.ownMain().stream())
            .map(DescriptorCache.Lease::id);
    return new MovedFileHolders(ports.descriptors(), db)
        .addTo(
            new HolderSearch(ports, descriptorCache).scanOnce(db),
            Stream.concat(followedMainFiles, furtherMainFiles).collect(Collectors.toSet()));
  }

  /**
   * Takes hold of the lost files that these holders have, and saves what is new, unless that was
   * done just now.
   */
  public void follow(List<Holder> holders) throws Refusal, IOException {
    boolean replaced = noticeReplacement();
    boolean changed = takeHold(holders) || replaced;
    for (FollowedGeneration generation : onMainAtPath()) {
      if (!generation.endangersMain()) {
        BestEffort.run(
            () ->
                new OlderWalCopy(ports, db).setAside(generation.sidecars().orElseThrow(), holders));
      }
    }
    checkLineage();
    changed |= checkpointHold.update(mainFile(), followed, holders);
    if (changed || ports.time().nanos() - nextCopy >= 0) {
      save();
    }
    withdrawSidecars(holders);
  }

  /**
   * Takes hold of a main file that has lost its path, whether or not a process still holds it.
   *
   * @param handle a path that opens the file
   * @param lastSeen its sidecars, if it had any. This follower closes them
   */
  public void takeLostMain(Path handle, Optional<OpenSidecars> lastSeen)
      throws Refusal, IOException {
    DescriptorCache.Lease lost = lease(handle);
    noticeReplacement();
    takeHold(findHolders(Stream.of(lost.id())));
    boolean adopted = false;
    if (!followedFiles().contains(lost.id())) {
      Optional<FollowedGeneration> known =
          onMainAtPath().stream()
              .filter(
                  generation ->
                      lastSeen
                          .filter(files -> generation.files().contains(files.walId()))
                          .isPresent())
              .findFirst();
      // The file may have been written since a WAL that was checkpointed and closed.
      adopted =
          known.isEmpty()
              && lastSeen.isPresent()
              && (lastSeen.get().isIndexInUse()
                  || !CheckpointEvidence.isCheckpointed(ports, lastSeen.get(), lost.file()));
      (known.isPresent()
              ? known.get()
              : follow(adopted ? lastSeen : Optional.empty(), Optional.empty()))
          .loseMain(lost, folders);
    }
    if (lastSeen.isPresent() && !adopted) {
      lastSeen.get().close();
    }
    nextCopy = ports.time().nanos();
  }

  /** For a caller that saw the folders before they were deleted. */
  public void rememberFolders(List<Ownership> owners) {
    folders = owners.isEmpty() ? folders : owners;
  }

  /**
   * For a caller that has seen a copy over the main file. The WALs of these holders do not belong
   * on it.
   */
  public void noteOverwritten(List<Holder> holders) throws Refusal, IOException {
    takeHold(holders);
    followed.forEach(FollowedGeneration::noteOverwritten);
    nextCopy = ports.time().nanos();
  }

  /** Saves all that is new. */
  public void save() throws IOException {
    long start = ports.time().nanos();
    noticeReplacement();
    checkLineage();
    for (FollowedGeneration generation : followed) {
      generation.save(mainFile(), true);
    }
    List<FollowedGeneration> onMain = onMainAtPath();
    if (main.isPresent() && !onMain.isEmpty()) {
      current.save(
          main.get().file(),
          followedFiles(),
          onMain.stream().allMatch(FollowedGeneration::hasProvenBase));
    }
    // A large WAL is copied less often, so that copying takes a tenth of the time at most.
    long now = ports.time().nanos();
    nextCopy = now + Math.max(MIN_BETWEEN_COPIES.toNanos(), 9 * (now - start));
  }

  /**
   * Once the holders are gone or healed: saves the rest, and removes the copies that are not needed
   * any more.
   */
  public void finish() throws IOException {
    noticeReplacement();
    checkLineage();
    for (FollowedGeneration generation : followed) {
      Optional<FileId> wal = generation.sidecars().map(OpenSidecars::walId);
      if (generation.ownMain().isEmpty() && ports.lookup().identity(db.wal()).equals(wal)) {
        generation.removeCaptures();
      } else if (!checkpointHold.isHeld()
          && main.isPresent()
          && generation.isCheckpointed(main.get().file())) {
        generation.saved().ifPresent(checkpointed::add);
        generation.removeCaptures();
      } else {
        generation.save(mainFile(), false);
      }
    }
    if (main.isPresent()) {
      if (followed.size() > onMainAtPath().size()) {
        withdrawSidecars(findHolders());
      }
      current.removeIfUnharmed(main.get().file());
    }
  }

  /** The newest capture of each generation. */
  public List<WalCapturer.Saved> saved() {
    return followed.stream().flatMap(generation -> generation.saved().stream()).toList();
  }

  /** Whether only a {@code -shm} is lost, and another program has made a new one. */
  public boolean sawSecondIndex() {
    return followed.isEmpty() && checkpointHold.isHeld();
  }

  public boolean followsNothing() {
    return followed.isEmpty();
  }

  /** Whether this file is a followed WAL or main file. */
  public boolean follows(FileId file) {
    return followedFiles().contains(file);
  }

  public boolean hasSavedMainFile() {
    return followed.stream()
        .anyMatch(generation -> generation.ownMain().isPresent() && generation.saved().isPresent());
  }

  /**
   * After {@link #finish}: the last captures of the WALs that their holders checkpointed. They are
   * removed.
   */
  public List<WalCapturer.Saved> checkpointed() {
    return List.copyOf(checkpointed);
  }

  /**
   * What would be saved, for a run that must leave no trace. It can be read until this is closed.
   */
  public List<RetiredGeneration> describeWithoutSaving(List<Holder> holders)
      throws Refusal, IOException {
    takeHold(holders);
    checkLineage();
    List<RetiredGeneration> found = new ArrayList<>();
    for (FollowedGeneration generation : followed) {
      Optional<Path> wal = descriptorOn(holders, generation.sidecars().map(OpenSidecars::walId));
      Optional<Path> lostMain =
          descriptorOn(holders, generation.ownMain().map(DescriptorCache.Lease::id));
      Bytes frames =
          generation.sidecars().isPresent() ? generation.sidecars().get().wal() : Bytes.NONE;
      CaptureManifest manifest =
          WalCapturer.describe(generation.manifest(mainFile(), true), ports.frames().read(frames));
      if (wal.isPresent() || lostMain.isPresent()) {
        // A main file has no frames, and so can stand for the WAL that it does not have.
        found.add(
            new RetiredGeneration(
                manifest,
                wal.or(() -> lostMain).orElseThrow(),
                lostMain.map(file -> new RetiredGeneration.SavedMain(file, manifest.main())),
                List.of(),
                Optional.empty(),
                RetiredGeneration.ReplayStatus.WAITING));
      }
    }
    return found;
  }

  @Override
  public void close() throws IOException {
    try (current) {
      for (FollowedGeneration generation : followed) {
        generation.close();
      }
    } finally {
      followed.clear();
      mark.ifPresent(OpenFile.Mark::close);
      mark = Optional.empty();
      for (DescriptorCache.Lease lease : leases) {
        try (lease) {
          BestEffort.run(() -> lease.file().unlock(LockRange.SHARED));
        }
      }
      leases.clear();
      main = Optional.empty();
      descriptorCache.sweep();
    }
  }

  /** Says whether any file is new. */
  private boolean takeHold(List<Holder> holders) throws Refusal, IOException {
    rememberFolders(FolderOwners.of(ports.lookup(), db));
    if (main.isEmpty() && ports.lookup().stat(db.main()).isPresent()) {
      main = Optional.of(lease(db.main()));
      mark = main.get().file().mark();
    }
    int before = followed.size();
    for (Holder.Role role : List.of(Holder.Role.WAL, Holder.Role.MAIN)) {
      for (Holder holder : holders) {
        // Swapping a file under a program that only reads it is common practice.
        boolean wanted = role == Holder.Role.WAL || holder.writable() || main.isEmpty();
        if (holder.retired()
            && holder.role() == role
            && wanted
            && (!holdsAny(holder, followedFiles()) || hasUnfollowedWal(holder, holders))) {
          takeHold(holder, holders.stream().filter(other -> other.pid() == holder.pid()).toList());
        }
      }
    }
    return followed.size() > before;
  }

  /** During a split, a lost main file has two WALs. */
  private boolean hasUnfollowedWal(Holder lost, List<Holder> holders) {
    List<Holder> its =
        holders.stream().filter(holder -> holder.pid() == lost.pid() && holder.writable()).toList();
    return lost.role() == Holder.Role.MAIN
        && its.stream().noneMatch(holder -> holder.role() == Holder.Role.MAIN && !holder.retired())
        && its.stream()
            .anyMatch(
                holder -> holder.role() == Holder.Role.WAL && !holdsAny(holder, followedFiles()));
  }

  private void takeHold(Holder lost, List<Holder> ofItsProcess) throws Refusal, IOException {
    Function<Holder.Role, Optional<Holder>> its =
        role ->
            ofItsProcess.stream()
                .filter(holder -> holder.role() == role)
                .max(Comparator.comparing(Holder::retired));
    boolean hasNewMain =
        ofItsProcess.stream()
            .anyMatch(holder -> holder.role() == Holder.Role.MAIN && !holder.retired());
    Optional<Holder> wal =
        lost.role() == Holder.Role.WAL
            ? Optional.of(lost)
            : its.apply(Holder.Role.WAL)
                .filter(holder -> !hasNewMain && !holdsAny(holder, followedFiles()));
    Optional<Holder> lostMain =
        lost.role() == Holder.Role.MAIN
            ? Optional.of(lost)
            : its.apply(Holder.Role.MAIN).filter(Holder::retired);
    Optional<SidecarLinkStore.LinkPair> links =
        ports.links().list(db).stream()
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
                    ? OpenSidecars.ofLinks(ports, descriptorCache, links.get())
                    : OpenSidecars.hold(
                        ports,
                        descriptorCache,
                        wal.get().descriptor(),
                        its.apply(Holder.Role.SHM).map(Holder::descriptor),
                        false));
      }
      FollowedGeneration generation = follow(sidecars, links.flatMap(ports.links()::baseline));
      file.ifPresent(lease -> generation.loseMain(lease, folders));
      // A descriptor's number may be another file's by now.
      if (!Stream.concat(wal.stream(), lostMain.stream())
          .allMatch(holder -> holdsAny(holder, generation.files()))) {
        followed.remove(generation);
        generation.close();
      }
    } catch (IOException e) {
      if (new HolderSearch(ports, descriptorCache).scanOnce(db).contains(lost)) {
        throw RescueMessages.cannotCopy(db, lost, e);
      }
    }
  }

  private FollowedGeneration follow(
      Optional<OpenSidecars> sidecars, Optional<SidecarLinkStore.Baseline> recorded) {
    FollowedGeneration generation = new FollowedGeneration(ports, db, sidecars, recorded);
    followed.add(generation);
    return generation;
  }

  private DescriptorCache.Lease lease(Path file) throws IOException {
    DescriptorCache.Lease lease = descriptorCache.lease(ports, file, false);
    leases.add(lease);
    return lease;
  }

  /**
   * Says whether the main file was deleted, replaced, copied over or moved back since the last
   * call.
   */
  private boolean noticeReplacement() throws IOException {
    Optional<FileId> atPath = ports.lookup().identity(db.main());
    boolean changed = false;
    if (main.isPresent() && !atPath.equals(main.map(DescriptorCache.Lease::id))) {
      DescriptorCache.Lease lost = main.get();
      onMainAtPath().forEach(generation -> generation.loseMain(lost, folders));
      main = Optional.empty();
      changed = true;
    } else if (mark.isPresent() && mark.get().erased()) {
      onMainAtPath().forEach(FollowedGeneration::noteOverwritten);
      changed = true;
    }
    if (changed) {
      mark.ifPresent(OpenFile.Mark::close);
      mark = Optional.empty();
    }
    for (FollowedGeneration generation : List.copyOf(followed)) {
      if (atPath.isPresent()
          && generation.ownMain().map(DescriptorCache.Lease::id).equals(atPath)) {
        main = generation.ownMain();
        generation.regainMain();
        followed.removeIf(other -> other.files().isEmpty());
        changed = true;
      }
    }
    return changed;
  }

  private void checkLineage() throws IOException {
    if (main.isPresent()) {
      for (FollowedGeneration generation : followed) {
        generation.checkLineage(main.get().file());
      }
    }
  }

  /** The next program to open a replacement would lay the old file's WAL over it. */
  private void withdrawSidecars(List<Holder> holders) throws IOException {
    for (FollowedGeneration generation : followed) {
      Optional<OpenSidecars> files = generation.sidecars();
      if (main.isPresent()
          && generation.ownMain().isPresent()
          && generation.saved().isPresent()
          && files.isPresent()
          && ports.lookup().names(db.wal(), files.get().walId())
          && holders.stream()
              .noneMatch(
                  holder ->
                      holder.role() == Holder.Role.MAIN
                          && holder.writable()
                          && !holder.retired())) {
        ports.paths().remove(db.wal());
        ports.paths().remove(db.shm());
      }
    }
  }

  private Optional<OpenFile> mainFile() {
    return main.map(DescriptorCache.Lease::file);
  }

  private List<FollowedGeneration> onMainAtPath() {
    return followed.stream().filter(generation -> generation.ownMain().isEmpty()).toList();
  }

  private Set<FileId> followedFiles() {
    return followed.stream()
        .flatMap(generation -> generation.files().stream())
        .collect(Collectors.toSet());
  }

  private static Optional<Path> descriptorOn(List<Holder> holders, Optional<FileId> file) {
    return holders.stream()
        .filter(holder -> file.isPresent() && holdsAny(holder, Set.of(file.get())))
        .map(Holder::descriptor)
        .findFirst();
  }

  static boolean holdsAny(Holder holder, Set<FileId> files) {
    return files.stream().anyMatch(file -> holder.identity().equals(Optional.of(file.toString())));
  }
}
