package dev.walguard.domain.guard;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.capture.FolderOwners;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.generation.GenerationStatus;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * The guard's own hold on an open database: its descriptors on the main file, the {@code -wal} and
 * the {@code -shm}, the {@link CheckpointPin}, and the kept links. Its {@link GenerationCheck}
 * tells whether those files are still at their paths and undamaged.
 */
public final class OpenGeneration implements LostGeneration, AutoCloseable {
  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    OpenGeneration create(DatabaseFiles db) throws IOException;
  }

  private final OwnSidecarFinder ownSidecarFinder;
  private final WriteLockProbe writeLockProbe;
  private final DatabaseFiles db;
  private final DescriptorCache.Lease main;
  private volatile Optional<OpenSidecars> sidecars = Optional.empty();
  private final CheckpointPin pin;
  private final GenerationCheck check;
  private final SidecarLinks sidecarLinks;
  private final List<Ownership> folders;

  public OpenGeneration(
      DescriptorLeases descriptorLeases,
      SidecarLinks.Factory sidecarLinksFactory,
      GenerationCheck.Factory generationCheckFactory,
      OwnSidecarFinder ownSidecarFinder,
      WriteLockProbe writeLockProbe,
      FileLookup lookup,
      DatabaseFiles db)
      throws IOException {
    this.ownSidecarFinder = ownSidecarFinder;
    this.writeLockProbe = writeLockProbe;
    this.db = db;
    this.folders = FolderOwners.of(lookup, db);
    this.main = descriptorLeases.lease(db.main(), /* writable= */ false);
    this.sidecarLinks = sidecarLinksFactory.create(db);
    this.pin = new CheckpointPin(main.file());
    this.check = generationCheckFactory.create(db, main);
  }

  @Override
  public FileId mainId() {
    return main.id();
  }

  OpenFile main() {
    return main.file();
  }

  Optional<OpenSidecars> sidecars() {
    return sidecars;
  }

  /** The owners of the database's folders when it was opened. */
  List<Ownership> folders() {
    return folders;
  }

  GenerationStatus status() throws IOException {
    return status(/* thorough= */ false);
  }

  /** Checks the files, as {@link GenerationCheck#status} describes. */
  GenerationStatus status(boolean thorough) throws IOException {
    return check.status(thorough);
  }

  GenerationCheck check() {
    return check;
  }

  /**
   * Creates or updates the kept links. Called right after {@link #status} found the files intact.
   */
  void maintainLinks(SidecarLinks.Timing timing) throws IOException {
    check.maintainLinks(sidecarLinks, timing);
  }

  /**
   * Whether the pin is held. It is not in exclusive locking mode, where nothing can stop SQLite's
   * checkpoint at close.
   */
  boolean isPinned() {
    return pin.isHeld();
  }

  SidecarLinks sidecarLinks() {
    return sidecarLinks;
  }

  /**
   * Allows later file checks to be skipped until a change is reported. Called at the end of a check
   * that found the files intact.
   */
  void beginCachingChecks() {
    if (pin.isHeld()) {
      check.beginCaching();
    }
  }

  /** Whether another file check would give the same result as the last one. */
  boolean isUnchangedSinceCheck() {
    return pin.isHeld() && check.isCached();
  }

  /** Removes the kept links if the WAL has been released and they are no longer needed. */
  void releaseLinks() throws IOException {
    if (sidecars.isEmpty()) {
      sidecarLinks.release(main.file());
    }
  }

  /** Whether the side folder has links to other sidecars than those that are held. */
  boolean hasLinksToOtherSidecars() throws IOException {
    return sidecars.isPresent() && sidecarLinks.existForOtherThan(sidecars.get());
  }

  /** Returns the main file's current state if the lost WAL's frames still belong on it. */
  Optional<SidecarLinkStore.Baseline> provenBase() throws IOException {
    return sidecars.isEmpty()
        ? Optional.empty()
        : sidecarLinks.proveBaseline(
            main.file(), sidecars.get(), pin.isHeld() && check.isKnownNotEmptied());
  }

  /**
   * Whether a walguard process has healed the WAL. Files that a user moved back do not count,
   * because nothing has verified them.
   */
  @Override
  public boolean wasHealed() throws IOException {
    return sidecarLinks.wasHealedSinceNoted() && status() instanceof GenerationStatus.Intact;
  }

  @Override
  public Optional<SidecarLinkStore.LinkPair> links() throws IOException {
    return sidecarLinks.existingLinks();
  }

  @Override
  public boolean belongsOnMainFile() throws IOException {
    return !(status() instanceof GenerationStatus.Replaced) && provenBase().isPresent();
  }

  void allowCheckpoints() throws IOException {
    sidecarLinks.noteHeal();
    if (sidecars.isPresent()) {
      sidecars.get().allowCheckpoints();
    }
  }

  /** Whether SQLite would use a WAL that the guard does not hold yet. */
  boolean lacksWal() throws IOException {
    return sidecars.isEmpty() && ownSidecarFinder.usesWal(db, main.file());
  }

  /**
   * Opens the guard's own descriptors on the sidecars that this process's SQLite has just opened.
   */
  void adoptWal() throws IOException {
    adopt(ownSidecarFinder.atPaths(db));
    // SQLite's sidecars may have been deleted or replaced before the paths were opened above.
    adoptOwnWal(/* onlyIfRetired= */ true);
  }

  /**
   * Opens the sidecars through the descriptors that this process already has on them, which works
   * even if they were deleted. Returns whether it did.
   *
   * @param onlyIfRetired whether to do nothing while both sidecars are still at their paths
   */
  boolean adoptOwnWal(boolean onlyIfRetired) throws IOException {
    return adopt(ownSidecarFinder.amongDescriptors(db, onlyIfRetired));
  }

  void releaseWal() throws IOException {
    Optional<OpenSidecars> held = sidecars;
    sidecars = Optional.empty();
    check.endWal();
    if (held.isPresent()) {
      held.get().closeBeforeSqlite();
    }
  }

  /** Takes the pin if a WAL is held. */
  void pin() throws IOException {
    if (!pin.isHeld() && sidecars.isPresent()) {
      pin.take(sidecars.get());
    }
  }

  void unpin() throws IOException {
    pin.release(sidecars);
  }

  /** See {@link WriteLockProbe#writePosition}. */
  Optional<WritePosition> writePosition() throws IOException {
    return writeLockProbe.writePosition(db, main.file(), sidecars);
  }

  /** See {@link WriteLockProbe#wasOvertaken}. */
  boolean wasOvertaken(WritePosition position) throws IOException {
    return writeLockProbe.wasOvertaken(db, main.file(), sidecars, position);
  }

  /** Whether the journal at the path is that of this process's transaction. */
  boolean ownsJournal() throws IOException {
    return writeLockProbe.ownsJournal(db);
  }

  /** Keeps every process from checkpointing this generation's WAL into the main file. */
  @Override
  public void blockCheckpoints() throws IOException {
    pin();
    if (sidecars.isPresent()) {
      sidecars.get().blockCheckpoints();
    }
  }

  /** Leaves the descriptors to the next sweep of the {@link DescriptorCache}. */
  @Override
  public void close() throws IOException {
    try (check) {
      BestEffort.run(this::unpin);
      releaseWal();
    } finally {
      main.closeAtNextSweep();
    }
  }

  /**
   * Replaces the held sidecars by those at this location, if there is one. Returns whether there
   * was.
   */
  private boolean adopt(Optional<OwnSidecarFinder.Location> location) throws IOException {
    if (location.isPresent()) {
      unpin();
      releaseWal();
      releaseLinks();
      OpenSidecars opened = ownSidecarFinder.open(location.get());
      sidecars = Optional.of(opened);
      check.beginWal(opened);
    }
    return location.isPresent();
  }
}
