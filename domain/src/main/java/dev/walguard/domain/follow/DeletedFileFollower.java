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
 * Keeps open the deleted WALs and the deleted or replaced main files that other processes hold, and
 * saves them again as they change. It never signals a process.
 *
 * <p>A holder that is the database's only user may checkpoint, so that stopping it has the same
 * result as without walguard. Checkpoints are blocked only while one would damage what another
 * program, or a copy over the main file, has written.
 */
public final class DeletedFileFollower implements AutoCloseable {
  private static final Duration MIN_BETWEEN_COPIES = Duration.ofSeconds(1);

  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private final List<FollowedGeneration> followed = new ArrayList<>();
  private final List<WalCapturer.Saved> checkpointed = new ArrayList<>();
  private final List<DescriptorCache.Lease> leases = new ArrayList<>();
  private final CurrentGenerationSaver currentSaver;
  private Optional<DescriptorCache.Lease> main = Optional.empty();
  private Optional<OpenFile.Mark> overwriteMark = Optional.empty();
  private List<Ownership> folderOwners = List.of();
  private final CheckpointHold checkpointHold;
  private long nextSaveNanos;

  public DeletedFileFollower(Ports ports, DescriptorCache descriptorCache, DatabaseFiles db) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
    this.currentSaver = new CurrentGenerationSaver(ports, descriptorCache, db);
    this.checkpointHold = new CheckpointHold(ports.lookup(), db, currentSaver);
    this.nextSaveNanos = ports.time().nanos();
  }

  /**
   * The holders that can write to a retired file. This includes holders of a WAL that still has its
   * path but is followed because its main file was moved.
   */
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

  /** Scans for the database's holders, including those of followed main files that were moved. */
  public List<Holder> findHolders() throws IOException {
    return findHolders(Stream.empty());
  }

  private List<Holder> findHolders(Stream<FileId> furtherMainFiles) throws IOException {
    Stream<FileId> followedMainFiles =
        followed.stream()
            .flatMap(generation -> generation.ownMain().stream())
            .map(DescriptorCache.Lease::id);
    return new MovedFileHolders(ports.openFileScanner(), db)
        .addTo(
            new HolderSearch(ports, descriptorCache).scanOnce(db),
            Stream.concat(followedMainFiles, furtherMainFiles).collect(Collectors.toSet()));
  }

  /**
   * Opens the lost files of these holders, blocks or allows checkpoints, and saves new commits.
   * Saving is skipped if the last save was recent and nothing but the files' content has changed.
   */
  public void follow(List<Holder> holders) throws Refusal, IOException {
    boolean replaced = detectMainFileChange();
    boolean changed = openLostFiles(holders) || replaced;
    for (FollowedGeneration generation : onMainAtPath()) {
      if (!generation.endangersMain()) {
        BestEffort.run(
            () ->
                new OlderWalCopy(ports, db).setAside(generation.sidecars().orElseThrow(), holders));
      }
    }
    updateBaseProof();
    changed |= checkpointHold.update(mainFile(), followed, holders);
    if (changed || ports.time().nanos() - nextSaveNanos >= 0) {
      save();
    }
    removeReplacedFilesSidecars(holders);
  }

  /**
   * Starts to follow a main file that has lost its path, whether or not a process still holds it.
   *
   * @param handle a path that opens the file
   * @param lastSeen the file's sidecars, if it had any. This follower closes them
   */
  public void takeLostMain(Path handle, Optional<OpenSidecars> lastSeen)
      throws Refusal, IOException {
    DescriptorCache.Lease lost = lease(handle);
    detectMainFileChange();
    openLostFiles(findHolders(Stream.of(lost.id())));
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
      // Ignore a WAL that was checkpointed and closed: the main file may have been written since.
      adopted =
          known.isEmpty()
              && lastSeen.isPresent()
              && (lastSeen.get().isIndexInUse()
                  || !CheckpointEvidence.isCheckpointed(ports, lastSeen.get(), lost.file()));
      (known.isPresent()
              ? known.get()
              : follow(adopted ? lastSeen : Optional.empty(), Optional.empty()))
          .noteMainLost(lost, folderOwners);
    }
    if (lastSeen.isPresent() && !adopted) {
      lastSeen.get().close();
    }
    nextSaveNanos = ports.time().nanos();
  }

  /** Records the owners of the database's folders, as seen before they were deleted. */
  public void rememberFolders(List<Ownership> owners) {
    folderOwners = owners.isEmpty() ? folderOwners : owners;
  }

  /** Records that the main file was copied over, so these holders' WALs no longer belong to it. */
  public void noteOverwritten(List<Holder> holders) throws Refusal, IOException {
    openLostFiles(holders);
    followed.forEach(FollowedGeneration::noteOverwritten);
    nextSaveNanos = ports.time().nanos();
  }

  /** Saves everything that has changed since the last save. */
  public void save() throws IOException {
    long start = ports.time().nanos();
    detectMainFileChange();
    updateBaseProof();
    for (FollowedGeneration generation : followed) {
      generation.save(mainFile(), true);
    }
    List<FollowedGeneration> onMain = onMainAtPath();
    if (main.isPresent() && !onMain.isEmpty()) {
      currentSaver.save(
          main.get().file(),
          followedFiles(),
          onMain.stream().allMatch(FollowedGeneration::hasProvenBase));
    }
    // A large WAL is copied less often, so that copying takes a tenth of the time at most.
    long now = ports.time().nanos();
    nextSaveNanos = now + Math.max(MIN_BETWEEN_COPIES.toNanos(), 9 * (now - start));
  }

  /**
   * Saves the last commits, and removes the captures that are no longer needed. Call this once the
   * holders have exited, or their WAL has been linked back.
   */
  public void finish() throws IOException {
    detectMainFileChange();
    updateBaseProof();
    if (main.isPresent()) {
      currentSaver.removeIfUnharmed(main.get().file());
    }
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
    if (main.isPresent() && followed.size() > onMainAtPath().size()) {
      removeReplacedFilesSidecars(findHolders());
    }
  }

  /** The newest capture of each generation. */
  public List<WalCapturer.Saved> saved() {
    return followed.stream().flatMap(generation -> generation.saved().stream()).toList();
  }

  /** Whether only a {@code -shm} is lost, and another program has created a new one. */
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
   * After {@link #finish}, describes the last capture of each WAL that its holder checkpointed.
   * Those captures have been removed from disk.
   */
  public List<WalCapturer.Saved> checkpointed() {
    return List.copyOf(checkpointed);
  }

  /** Describes what would be saved, for a dry run. The files stay readable until {@link #close}. */
  public List<RetiredGeneration> describeWithoutSaving(List<Holder> holders)
      throws Refusal, IOException {
    openLostFiles(holders);
    updateBaseProof();
    List<RetiredGeneration> found = new ArrayList<>();
    for (FollowedGeneration generation : followed) {
      Optional<Path> wal = descriptorOn(holders, generation.sidecars().map(OpenSidecars::walId));
      Optional<Path> lostMain =
          descriptorOn(holders, generation.ownMain().map(DescriptorCache.Lease::id));
      Bytes frames =
          generation.sidecars().isPresent() ? generation.sidecars().get().wal() : Bytes.NONE;
      CaptureManifest manifest =
          WalCapturer.describe(
              generation.manifest(mainFile(), true), ports.walReader().read(frames));
      if (wal.isPresent() || lostMain.isPresent()) {
        // If there is no WAL, use the main file in its place: it reads as a WAL without frames.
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
    try (currentSaver) {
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
      descriptorCache.sweep();
    }
  }

  /** Opens and follows the lost files of these holders. Returns whether any of them is new. */
  private boolean openLostFiles(List<Holder> holders) throws Refusal, IOException {
    rememberFolders(FolderOwners.of(ports.lookup(), db));
    if (main.isEmpty() && ports.lookup().stat(db.main()).isPresent()) {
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
            && (!holdsAny(holder, followedFiles()) || hasUnfollowedWal(holder, holders))) {
          openLostFiles(
              holder, holders.stream().filter(other -> other.pid() == holder.pid()).toList());
        }
      }
    }
    return followed.size() > before;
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
                holder -> holder.role() == Holder.Role.WAL && !holdsAny(holder, followedFiles()));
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
                .filter(holder -> !hasNewMain && !holdsAny(holder, followedFiles()));
    Optional<Holder> lostMain =
        lost.role() == Holder.Role.MAIN
            ? Optional.of(lost)
            : sameProcess.apply(Holder.Role.MAIN).filter(Holder::retired);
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
                    : OpenSidecars.open(
                        ports,
                        descriptorCache,
                        wal.get().descriptor(),
                        sameProcess.apply(Holder.Role.SHM).map(Holder::descriptor),
                        false));
      }
      FollowedGeneration generation = follow(sidecars, links.flatMap(ports.links()::baseline));
      file.ifPresent(lease -> generation.noteMainLost(lease, folderOwners));
      // The holder may have closed the descriptor and reused its number for another file.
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

  /** Returns whether the main file was newly deleted, replaced, copied over or moved back. */
  private boolean detectMainFileChange() throws IOException {
    Optional<FileId> atPath = ports.lookup().identity(db.main());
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

  private void updateBaseProof() throws IOException {
    if (main.isPresent()) {
      for (FollowedGeneration generation : followed) {
        generation.updateBaseProof(main.get().file());
      }
    }
  }

  /**
   * Removes a replaced main file's saved WAL and its {@code -shm} from their paths. Otherwise the
   * next program to open the new main file would apply the old WAL to it.
   */
  private void removeReplacedFilesSidecars(List<Holder> holders) throws IOException {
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
