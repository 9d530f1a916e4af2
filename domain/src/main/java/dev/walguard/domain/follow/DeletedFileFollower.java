package dev.walguard.domain.follow;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.model.Holder;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CaptureManifest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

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

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    DeletedFileFollower create(DatabaseFiles db);
  }

  private final OlderWalCopy olderWalCopy;
  private final FileLookup lookup;
  private final PathChanges pathChanges;
  private final Time time;
  private final WalReader walReader;
  private final DatabaseFiles db;
  private final FollowedFiles files;
  private final List<WalCapturer.Saved> checkpointed = new ArrayList<>();
  private final CurrentGenerationSaver currentSaver;
  private final CheckpointHold checkpointHold;
  private long nextSaveNanos;

  public DeletedFileFollower(
      CurrentGenerationSaver.Factory currentGenerationSaverFactory,
      FollowedFiles.Factory followedFilesFactory,
      OlderWalCopy olderWalCopy,
      FileLookup lookup,
      PathChanges pathChanges,
      Time time,
      WalReader walReader,
      DatabaseFiles db) {
    this.olderWalCopy = olderWalCopy;
    this.lookup = lookup;
    this.pathChanges = pathChanges;
    this.time = time;
    this.walReader = walReader;
    this.db = db;
    this.files = followedFilesFactory.create(db);
    this.currentSaver = currentGenerationSaverFactory.create(db);
    this.checkpointHold = new CheckpointHold(lookup, db, currentSaver);
    this.nextSaveNanos = time.nanos();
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
                        || files.generations().stream()
                            .anyMatch(
                                generation ->
                                    generation.ownMain().isPresent()
                                        && FollowedFiles.holdsAny(holder, generation.files()))))
        .toList();
  }

  /**
   * Opens the lost files of these holders, blocks or allows checkpoints, and saves new commits.
   * Saving is skipped if the last save was recent and nothing but the files' content has changed.
   */
  public void follow(List<Holder> holders) throws Refusal, IOException {
    boolean replaced = files.detectMainFileChange();
    boolean changed = files.openLostFiles(holders) || replaced;
    for (FollowedGeneration generation : files.onMainAtPath()) {
      if (!generation.endangersMain()) {
        BestEffort.run(
            () -> olderWalCopy.setAside(db, generation.sidecars().orElseThrow(), holders));
      }
    }
    files.updateBaseProof();
    changed |= checkpointHold.update(files.mainFile(), files.generations(), holders);
    if (changed || time.nanos() - nextSaveNanos >= 0) {
      save();
    }
    removeReplacedFilesSidecars(holders);
  }

  /** Scans for the database's holders, including those of followed main files that were moved. */
  public List<Holder> findHolders() throws IOException {
    return files.findHolders();
  }

  /**
   * Starts to follow a main file that has lost its path, whether or not a process still holds it.
   *
   * @param handle a path that opens the file
   * @param lastSeen the file's sidecars, if it had any. This follower closes them
   * @param folderOwners the owners of the database's folders, as seen before they were deleted
   */
  public void followLostMain(
      Path handle, Optional<OpenSidecars> lastSeen, List<Ownership> folderOwners)
      throws Refusal, IOException {
    files.rememberFolders(folderOwners);
    files.followLostMain(handle, lastSeen);
    nextSaveNanos = time.nanos();
  }

  /** Records that the main file was copied over, so these holders' WALs no longer belong to it. */
  public void noteOverwritten(List<Holder> holders) throws Refusal, IOException {
    files.openLostFiles(holders);
    files.generations().forEach(FollowedGeneration::noteOverwritten);
    nextSaveNanos = time.nanos();
  }

  /** Saves everything that has changed since the last save. */
  public void save() throws IOException {
    long start = time.nanos();
    files.detectMainFileChange();
    files.updateBaseProof();
    for (FollowedGeneration generation : files.generations()) {
      generation.save(files.mainFile(), /* stillHeld= */ true);
    }
    List<FollowedGeneration> onMain = files.onMainAtPath();
    if (files.mainFile().isPresent() && !onMain.isEmpty()) {
      currentSaver.save(
          files.mainFile().get(),
          files.identities(),
          onMain.stream().allMatch(FollowedGeneration::hasProvenBase));
    }
    // A large WAL is copied less often, so that copying takes a tenth of the time at most.
    long now = time.nanos();
    nextSaveNanos = now + Math.max(MIN_BETWEEN_COPIES.toNanos(), 9 * (now - start));
  }

  /**
   * Saves the last commits, and removes the captures that are no longer needed. Call this once the
   * holders have exited, or their WAL has been linked back.
   */
  public void finish() throws IOException {
    files.detectMainFileChange();
    files.updateBaseProof();
    if (files.mainFile().isPresent()) {
      currentSaver.removeIfUnharmed(files.mainFile().get());
    }
    for (FollowedGeneration generation : files.generations()) {
      Optional<FileId> wal = generation.sidecars().map(OpenSidecars::walId);
      if (generation.ownMain().isEmpty() && lookup.identity(db.wal()).equals(wal)) {
        generation.removeCaptures();
      } else if (!checkpointHold.isHeld()
          && files.mainFile().isPresent()
          && generation.isCheckpointed(files.mainFile().get())) {
        generation.saved().ifPresent(checkpointed::add);
        generation.removeCaptures();
      } else {
        generation.save(files.mainFile(), /* stillHeld= */ false);
      }
    }
    if (files.mainFile().isPresent() && files.generations().size() > files.onMainAtPath().size()) {
      removeReplacedFilesSidecars(files.findHolders());
    }
  }

  /** The newest capture of each generation. */
  public List<WalCapturer.Saved> saved() {
    return files.generations().stream().flatMap(generation -> generation.saved().stream()).toList();
  }

  /** Whether only a {@code -shm} is lost, and another program has created a new one. */
  public boolean sawSecondIndex() {
    return files.generations().isEmpty() && checkpointHold.isHeld();
  }

  public boolean followsNothing() {
    return files.generations().isEmpty();
  }

  /** Whether this file is a followed WAL or main file. */
  public boolean follows(FileId file) {
    return files.identities().contains(file);
  }

  public boolean hasSavedMainFile() {
    return files.generations().stream()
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
    files.openLostFiles(holders);
    files.updateBaseProof();
    List<RetiredGeneration> found = new ArrayList<>();
    for (FollowedGeneration generation : files.generations()) {
      Optional<Path> wal = descriptorOn(holders, generation.sidecars().map(OpenSidecars::walId));
      Optional<Path> lostMain =
          descriptorOn(holders, generation.ownMain().map(DescriptorCache.Lease::id));
      Bytes frames =
          generation.sidecars().isPresent() ? generation.sidecars().get().wal() : Bytes.NONE;
      CaptureManifest manifest =
          WalCapturer.describe(
              generation.manifest(files.mainFile(), /* stillHeld= */ true), walReader.read(frames));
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
    try (files) {
      currentSaver.close();
    }
  }

  /**
   * Removes a replaced main file's saved WAL and its {@code -shm} from their paths. Otherwise the
   * next program to open the new main file would apply the old WAL to it. The empty WAL of a
   * deleted main file is removed too, because SQLite would use it for a new database.
   */
  private void removeReplacedFilesSidecars(List<Holder> holders) throws IOException {
    for (FollowedGeneration generation : files.generations()) {
      Optional<OpenSidecars> sidecars = generation.sidecars();
      if (generation.ownMain().isPresent()
          && generation.saved().isPresent()
          && sidecars.isPresent()
          && (files.mainFile().isPresent() || generation.isDeletedWithEmptyWal())
          && lookup.pathRefersTo(db.wal(), sidecars.get().walId())
          && holders.stream()
              .noneMatch(
                  holder ->
                      holder.role() == Holder.Role.MAIN
                          && holder.writable()
                          && !holder.retired())) {
        pathChanges.remove(db.wal());
        pathChanges.remove(db.shm());
      }
    }
  }

  private static Optional<Path> descriptorOn(List<Holder> holders, Optional<FileId> file) {
    return holders.stream()
        .filter(holder -> file.isPresent() && FollowedFiles.holdsAny(holder, Set.of(file.get())))
        .map(Holder::descriptor)
        .findFirst();
  }
}
