package dev.walguard.domain.guard;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.Ports;
import dev.walguard.domain.capture.FolderOwners;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.Generation;
import dev.walguard.domain.generation.GenerationStatus;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.model.Holder;
import dev.walguard.ports.engine.PinConnections;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Holds the guard's own descriptors on an open database's main file, {@code -wal} and {@code -shm},
 * and checks whether those files are still at their paths and undamaged.
 *
 * <p>It also holds the <em>pin</em>, a read lock on the main file that is independent of SQLite's
 * locks. While the pin is held, no connection in any process can take the exclusive lock that it
 * needs to checkpoint and delete the WAL as it closes. The pin would also block rollback-journal
 * commits, so it is held only in WAL mode. On systems where a descriptor cannot have a lock of its
 * own, a read-only connection serves as the pin.
 */
final class OpenGeneration implements WalHealer.LostGeneration, AutoCloseable {
  private static final int WAL_INDEX_HEADER_BYTES = 96;

  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private final DescriptorCache.Lease main;
  private final OverwriteDetector overwriteDetector;
  private volatile Optional<OpenSidecars> sidecars = Optional.empty();
  private boolean pinned;
  private Optional<PinConnections.PinConnection> pinConnection = Optional.empty();
  private final SidecarLinks sidecarLinks;
  private final FileCheckCache checkCache;
  private final List<Ownership> folders;
  private Optional<WalIntegrityCheck> walIntegrity = Optional.empty();

  /** The files that the last call of {@link #status} found at the paths. */
  private Optional<FileFacts> seenMain = Optional.empty();

  private Optional<FileFacts> seenWal = Optional.empty();
  private Optional<FileFacts> seenShm = Optional.empty();

  OpenGeneration(Ports ports, DescriptorCache descriptorCache, DatabaseFiles db)
      throws IOException {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
    this.folders = FolderOwners.of(ports.lookup(), db);
    this.main = descriptorCache.lease(ports, db.main(), false);
    this.sidecarLinks = new SidecarLinks(ports, descriptorCache, db);
    this.checkCache = new FileCheckCache(ports.changeNotifier(), db);
    this.overwriteDetector = new OverwriteDetector(ports, descriptorCache, db, main.file());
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

  Optional<Long> lastSalts() {
    return overwriteDetector.lastSalts();
  }

  /** The owners of the database's folders when it was opened. */
  List<Ownership> folders() {
    return folders;
  }

  GenerationStatus status() throws IOException {
    return status(false);
  }

  /**
   * Compares the open files with their paths, and checks them for overwrites. {@code thorough} also
   * verifies every frame of the WAL, which is needed before a checkpoint.
   */
  GenerationStatus status(boolean thorough) throws IOException {
    checkCache.end();
    Optional<FileFacts> facts = ports.lookup().stat(db.main());
    seenMain = facts;
    seenWal = sidecars.isPresent() ? ports.lookup().stat(db.wal()) : Optional.empty();
    seenShm =
        sidecars.flatMap(OpenSidecars::shmId).isPresent()
            ? ports.lookup().stat(db.shm())
            : Optional.empty();
    Generation held =
        new Generation(
            Optional.of(main.id()),
            sidecars.map(OpenSidecars::walId),
            sidecars.flatMap(OpenSidecars::shmId));
    GenerationStatus status =
        held.compareWith(
            new Generation(
                facts.map(FileFacts::id), seenWal.map(FileFacts::id), seenShm.map(FileFacts::id)));
    if (facts.isEmpty() || status instanceof GenerationStatus.Replaced) {
      return status;
    }
    boolean copiedOver;
    if (status instanceof GenerationStatus.SidecarLost) {
      copiedOver = overwriteDetector.wasEmptied();
    } else if (sidecars.isPresent()) {
      copiedOver = overwriteDetector.wasOverwrittenInWalMode(facts.get(), sidecars.get());
    } else {
      copiedOver = overwriteDetector.wasOverwrittenInJournalMode(facts.get());
    }
    if (copiedOver) {
      return new GenerationStatus.Replaced(GenerationStatus.How.COPIED_OVER);
    }
    return status instanceof GenerationStatus.Intact && walIntegrity.isPresent()
        ? walIntegrity.get().check(seenWal.orElseThrow(), seenShm, thorough).orElse(status)
        : status;
  }

  /**
   * Whether the pin is held. It is not in exclusive locking mode, where nothing can stop SQLite's
   * checkpoint at close.
   */
  boolean isPinned() {
    return pinned;
  }

  /** Whether another WAL was copied over ours too. Called after the main file was replaced. */
  boolean walWasOverwrittenByCopy() throws IOException {
    return walIntegrity.isPresent() && walIntegrity.get().wasOverwrittenByCopy();
  }

  void noteOwnCommit() throws IOException {
    if (walIntegrity.isPresent()) {
      walIntegrity.get().noteOwnCommit();
    }
  }

  /**
   * Restores the length of a damaged {@code -shm} and zeroes its header. A process that accesses
   * its memory mapping then does not crash, and SQLite rebuilds the wal-index from the WAL.
   */
  void resetIndex(long size) throws IOException {
    try (DescriptorCache.Lease shm = descriptorCache.lease(ports, db.shm(), true)) {
      if (sidecars.flatMap(OpenSidecars::shmId).equals(Optional.of(shm.id()))) {
        shm.file().resize(Math.max(size, shm.file().size()));
        shm.file().write(0, new byte[WAL_INDEX_HEADER_BYTES], WAL_INDEX_HEADER_BYTES);
        sidecars.orElseThrow().allowCheckpoints();
        walIntegrity.ifPresent(WalIntegrityCheck::noteIndexReset);
      }
    }
  }

  /** The permissions of the three files at the last file check; empty outside WAL mode. */
  Optional<FileRights> rights() {
    return seenMain.isEmpty() || seenWal.isEmpty() || seenShm.isEmpty()
        ? Optional.empty()
        : Optional.of(new FileRights(seenMain.get(), seenWal.get().ownership(), seenShm.get()));
  }

  SidecarLinks sidecarLinks() {
    return sidecarLinks;
  }

  /**
   * Creates or updates the kept links. Called right after {@link #status} found the files intact.
   */
  void maintainLinks() throws IOException {
    if (sidecars.isPresent() && seenMain.isPresent() && seenWal.isPresent()) {
      sidecarLinks.renew(seenMain.get(), seenWal.get(), sidecars.get());
    }
  }

  /**
   * Allows later file checks to be skipped until a change is reported. Called at the end of a check
   * that found the files intact.
   */
  void beginCachingChecks() {
    if (pinned && overwriteDetector.unchangedAtLastCheck()) {
      checkCache.begin();
    }
  }

  boolean expectsRestart() {
    return overwriteDetector.expectsRestart();
  }

  /** Whether another file check would give the same result as the last one. */
  boolean isUnchangedSinceCheck() {
    return pinned && checkCache.isValid();
  }

  /** Removes the kept links if the WAL has been released and they are no longer needed. */
  void releaseLinks() throws IOException {
    if (sidecars.isEmpty()) {
      sidecarLinks.release(main.file());
    }
  }

  /** Whether the side folder has links to other sidecars than those that are held. */
  boolean hasLinksToOtherSidecars() throws IOException {
    return sidecars.isPresent()
        && ports.links().list(db).stream()
            .anyMatch(
                kept ->
                    !kept.wal().equals(sidecars.get().walId())
                        || !kept.shm().equals(sidecars.get().shmId()));
  }

  /** Returns the main file's current state if the lost WAL's frames still belong on it. */
  Optional<SidecarLinkStore.Baseline> provenBase() throws IOException {
    return sidecars.isEmpty()
        ? Optional.empty()
        : sidecarLinks.prove(
            main.file(), sidecars.get(), pinned && overwriteDetector.isKnownNotEmptied());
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
    return sidecarLinks.present();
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
    return sidecars.isEmpty()
        && (ports
                .headerReader()
                .database(main.file())
                .filter(HeaderReader.DatabaseHeader::wal)
                .isPresent()
            || ports.lookup().size(db.wal()) > 0);
  }

  /**
   * Opens the guard's own descriptors on the sidecars that this process's SQLite has just opened.
   */
  void adoptWal() throws IOException {
    if (ports.lookup().stat(db.wal()).isPresent()) {
      openSidecars(db.wal(), ports.lookup().stat(db.shm()).map(unused -> db.shm()));
    }
    // SQLite's sidecars may have been deleted or replaced before the paths were opened above.
    adoptOwnWal(true);
  }

  /**
   * Opens the sidecars through the descriptors that this process already has on them, which works
   * even if they were deleted. Returns whether it did.
   *
   * @param onlyIfRetired whether to do nothing while both sidecars are still at their paths
   */
  boolean adoptOwnWal(boolean onlyIfRetired) throws IOException {
    descriptorCache.sweep();
    List<Holder> own = new HolderSearch(ports, descriptorCache).findOwn(db);
    Optional<Holder> wal = preferRetired(own, Holder.Role.WAL);
    Optional<Holder> shm = preferRetired(own, Holder.Role.SHM);
    if (wal.isEmpty()
        || (onlyIfRetired && !wal.get().retired() && shm.filter(Holder::retired).isEmpty())) {
      return false;
    }
    openSidecars(wal.get().descriptor(), shm.map(Holder::descriptor));
    return true;
  }

  void releaseWal() throws IOException {
    Optional<OpenSidecars> held = sidecars;
    sidecars = Optional.empty();
    walIntegrity.ifPresent(WalIntegrityCheck::close);
    walIntegrity = Optional.empty();
    overwriteDetector.forget();
    checkCache.close();
    if (held.isPresent()) {
      held.get().close();
    }
  }

  /**
   * Takes the pin if a WAL is held. While one of this process's connections is in exclusive locking
   * mode, the lock is not granted, and no error is thrown.
   */
  void pin() throws IOException {
    if (!pinned && sidecars.isPresent() && !ports.files().hasOwnLocks()) {
      // Open the connection only if the files are intact. After a loss, it would start a second
      // WAL.
      pinConnection =
          status() instanceof GenerationStatus.Intact
              ? Optional.of(ports.pinConnections().open(db.main()))
              : pinConnection;
      pinned = pinConnection.isPresent();
    } else if (!pinned && sidecars.isPresent()) {
      pinned = main.file().tryLock(LockRange.SHARED, OpenFile.Lock.READ);
      sidecars.get().setInUseLock(pinned);
    }
  }

  void unpin() throws IOException {
    Optional<PinConnections.PinConnection> dropped = pinConnection;
    pinConnection = Optional.empty();
    if (dropped.isPresent()) {
      dropped.get().close();
    }
    if (pinned) {
      main.file().unlock(LockRange.SHARED);
      pinned = false;
      if (sidecars.isPresent()) {
        sidecars.get().setInUseLock(false);
      }
    }
  }

  /**
   * Returns the state that this process's write transaction builds on; empty if the process has no
   * write lock.
   */
  Optional<WritePosition> writePosition() throws IOException {
    return holdsWriteLock() ? Optional.of(currentWritePosition()) : Optional.empty();
  }

  /**
   * Whether this process has lost its write lock and another writer has taken it or has written
   * since {@code position}. Closing any descriptor on the file drops SQLite's write lock, and the
   * guard cannot hold that lock on SQLite's behalf. The loss is harmless unless another writer came
   * in.
   */
  boolean wasOvertaken(WritePosition position) throws IOException {
    return !holdsWriteLock()
        && (lockFile().lockedByAnother(writeLock()).isPresent()
            || !currentWritePosition().isUnchangedSince(position));
  }

  /** Whether the journal at the path is that of this process's transaction. */
  boolean ownsJournal() throws IOException {
    Optional<FileId> journal = ports.lookup().identity(db.journal());
    return journal.isPresent() && ports.openFileScanner().countOwn(journal.get()).orElse(0) > 0;
  }

  private boolean holdsWriteLock() throws IOException {
    return lockFile().lockedByThisProcess(writeLock());
  }

  private OpenFile lockFile() {
    return sidecars.flatMap(OpenSidecars::shm).orElse(main.file());
  }

  private LockRange writeLock() {
    return sidecars.flatMap(OpenSidecars::shm).isPresent() ? LockRange.WRITER : LockRange.RESERVED;
  }

  private WritePosition currentWritePosition() throws IOException {
    return sidecars.isPresent()
        ? WritePosition.inWalMode(sidecars.get().index())
        : WritePosition.inJournalMode(
            ports.headerReader().database(main.file()), ports.lookup().identity(db.journal()));
  }

  /** Keeps every process from checkpointing this generation's WAL into the main file. */
  @Override
  public void blockCheckpoints() throws IOException {
    pin();
    if (sidecars.isPresent()) {
      sidecars.get().blockCheckpoints();
    }
  }

  @Override
  public void close() throws IOException {
    try (main;
        overwriteDetector) {
      BestEffort.run(this::unpin);
      releaseWal();
    }
  }

  private void openSidecars(Path wal, Optional<Path> shm) throws IOException {
    unpin();
    releaseWal();
    releaseLinks();
    sidecars = Optional.of(OpenSidecars.open(ports, descriptorCache, wal, shm, true));
    walIntegrity = sidecars.map(files -> new WalIntegrityCheck(ports, main.file(), files));
  }

  private static Optional<Holder> preferRetired(List<Holder> own, Holder.Role role) {
    return own.stream()
        .filter(holder -> holder.role() == role)
        .max(Comparator.comparing(Holder::retired));
  }
}
