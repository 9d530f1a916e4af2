package dev.walguard.domain.guard;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.generation.GenerationStatus;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.model.DatabaseState;
import dev.walguard.model.Event;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The open files and the halt state that all of a process's connections to one database share. To
 * avoid deadlock, take its monitor after a connection's, and call listeners outside it.
 */
public final class DatabaseGuard {
  /** A file check this recent still counts, since a checkpoint has a race window as long. */
  private static final long RECENT_CHECK_NANOS = Duration.ofMillis(1).toNanos();

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    DatabaseGuard create(DatabaseFiles db, GuardRegistry registry);
  }

  private final GuardRecords guardRecords;
  private final OpenGeneration.Factory openGenerationFactory;
  private final Time time;
  private final DatabaseFiles db;
  private final GuardRegistry registry;
  private final List<ConnectionGuard> connections = new CopyOnWriteArrayList<>();
  private final GuardEvents events;
  private final LossHalt lossHalt;
  private final CorruptionState corruption;

  final LockContenders contenders = new LockContenders(this);
  final OpenHistory opens = new OpenHistory();
  final Reopening reopening;
  final SchemaRecorder schema;

  /** Null until the main file exists. */
  private volatile @Nullable OpenGeneration held;

  private volatile boolean holdersUnchecked;
  private volatile long lastCheckNanos;
  private Optional<FileRights> checkedRights = Optional.empty();
  private boolean closed;

  public DatabaseGuard(
      EventPublisher eventPublisher,
      GuardRecords guardRecords,
      WalHealer walHealer,
      FileLossHandler.Factory fileLossHandlerFactory,
      OpenGeneration.Factory openGenerationFactory,
      Time time,
      DatabaseFiles db,
      GuardRegistry registry) {
    this.guardRecords = guardRecords;
    this.openGenerationFactory = openGenerationFactory;
    this.time = time;
    this.db = db;
    this.registry = registry;
    this.reopening = new Reopening(time.nanos(), registry.lastEnding(db));
    this.schema = new SchemaRecorder(time, this::storeSchema);
    this.events = new GuardEvents(eventPublisher, db.main());
    this.lossHalt = new LossHalt(fileLossHandlerFactory, walHealer, db, events.sink());
    this.corruption = new CorruptionState(guardRecords, db, events.sink());
  }

  DatabaseFiles files() {
    return db;
  }

  Optional<FileId> mainId() {
    return Optional.ofNullable(held).map(OpenGeneration::mainId);
  }

  /** Adds a connection. Returns false if the last connection has closed in the meantime. */
  synchronized boolean register(ConnectionGuard connectionGuard) {
    if (!closed) {
      connections.add(connectionGuard);
      opens.add(connectionGuard.openMode());
    }
    return !closed;
  }

  boolean retired() {
    return lossHalt.isActive();
  }

  boolean corrupt() {
    return corruption.isCorrupt();
  }

  boolean wasCheckedJustNow() {
    return time.nanos() - lastCheckNanos <= RECENT_CHECK_NANOS;
  }

  /**
   * Checks the files, unless that was done in the last millisecond and the change notifier has
   * reported nothing since. The time limit is needed because the notifier misses some changes. A
   * guard that is likely to be short-lived does without the notifier at first.
   */
  synchronized void checkFilesIfNeeded() throws IOException {
    if (held == null
        || retired()
        || !wasCheckedJustNow()
        || reopening.postponeSubscription()
        || !held.isUnchangedSinceCheck()) {
      checkFiles();
    }
  }

  /** Whether the last file check saw the same permissions that were found to allow writing. */
  synchronized boolean rightsAreChecked() {
    return held != null && checkedRights.isPresent() && held.check().rights().equals(checkedRights);
  }

  synchronized void markRightsChecked() {
    checkedRights = Optional.ofNullable(held).flatMap(files -> files.check().rights());
  }

  synchronized void checkFilesAfterCommit() throws IOException {
    if (held != null && !retired()) {
      held.check().noteOwnCommit();
    }
    if (held != null && held.check().mustCheckAfterCommit()) {
      checkFiles();
    } else {
      checkFilesIfNeeded();
    }
  }

  /** Checks the files. On a loss it halts and blocks checkpoints, but leaves saving for later. */
  synchronized void checkFiles() throws IOException {
    checkFiles(/* thorough= */ false);
  }

  private void checkFiles(boolean thorough) throws IOException {
    resumeIfHealed();
    if (closed || retired()) {
      return;
    }
    OpenGeneration files;
    try {
      files = held == null ? openGenerationFactory.create(db) : held;
    } catch (NoSuchFileException notCreatedYet) {
      return;
    }
    held = files;
    GenerationStatus status = files.status(thorough);
    if (status instanceof GenerationStatus.Replaced
        && files.sidecars().isEmpty()
        && !files.adoptOwnWal(/* onlyIfRetired= */ false)
        && !everWritable()) {
      // Reopen without halting: readers without a WAL do no harm, and often have their file
      // swapped.
      if (opens.savesDeleted()) {
        lossHalt.saveWithoutHalting(files, status);
      }
      held = null;
      files.close();
      checkFiles();
      return;
    }
    lastCheckNanos = time.nanos();
    if (status instanceof GenerationStatus.Intact) {
      if (files.check().takeDamage() && !corrupt()) {
        corruption.markCorrupt(files.main(), /* writable= */ false);
      }
      updatePin();
      if (everWritable() && !holdersUnchecked) {
        files.maintainLinks(reopening.linkTiming());
        if (files.sidecarLinks().hasDeferredWork()) {
          registry.requestDeferredWork();
        }
        files.beginCachingChecks();
      }
    } else {
      lossHalt.begin(files, status);
    }
  }

  /** Saves what it can of the lost files, and returns the refusal; empty if nothing is lost. */
  synchronized Optional<Refusal> saveRetiredFiles() {
    resumeIfHealed();
    if (!closed) {
      lossHalt.save(everWritable(), opens.savesDeleted());
    }
    return lossHalt.report();
  }

  /** Whether everything committed so far is at the path or in a capture of it. */
  synchronized boolean commitsAreSafe() throws IOException {
    return lossHalt.commitsAreSafe();
  }

  /** Like {@link #saveRetiredFiles}, but first tries to heal the WAL if that is wanted. */
  synchronized Optional<Refusal> halt(boolean tryHealing) {
    Optional<Refusal> obstacle = Optional.empty();
    try {
      obstacle = tryHealing && !closed ? lossHalt.heal() : obstacle;
    } catch (IOException e) {
      obstacle = Optional.of(GuardErrors.cannotHealYet(db, MessageText.reason(e)));
    }
    Optional<Refusal> refusal = saveRetiredFiles();
    return refusal.isPresent() && refusal.get().kind() == Cause.DELETED_WAL && obstacle.isPresent()
        ? obstacle
        : refusal;
  }

  /** Resumes if another process has healed the WAL. Returns whether a heal is still awaited. */
  synchronized boolean resumeIfHealed() {
    return !closed && lossHalt.resumeIfHealed();
  }

  synchronized DatabaseState state() {
    Optional<Refusal> halt = lossHalt.refusal().or(corruption::refusal);
    return new DatabaseState(
        halt.map(Refusal::kind), halt.map(Refusal::getMessage), lossHalt.captures());
  }

  boolean holdsWal() {
    OpenGeneration files = held;
    return files != null && files.sidecars().isPresent();
  }

  /**
   * Syncs the held WAL without the monitor, so that other connections can commit meanwhile. Returns
   * false if no WAL is held.
   */
  boolean syncWal() throws IOException {
    Optional<OpenSidecars> sidecars = Optional.ofNullable(held).flatMap(OpenGeneration::sidecars);
    return sidecars.isPresent() && sidecars.get().syncWal();
  }

  synchronized long walFrames() throws IOException {
    Optional<OpenSidecars> sidecars = held == null ? Optional.empty() : held.sidecars();
    return sidecars.isEmpty()
        ? 0
        : sidecars.get().index().map(WalReader.WalIndex::frames).orElse(0L);
  }

  /** Whether the database is in WAL mode without the guard holding that WAL. */
  synchronized boolean lacksWal() throws IOException {
    return held != null
        && !holdsWal()
        && !retired()
        && !closed
        && connections.stream().noneMatch(ConnectionGuard::leavingWal)
        && held.lacksWal();
  }

  /** Takes hold of a WAL that SQLite opened during a read. Returns whether there was one. */
  synchronized boolean adoptOwnWal() throws IOException {
    boolean adopted = held != null && lacksWal() && held.adoptOwnWal(/* onlyIfRetired= */ false);
    holdersUnchecked |= adopted;
    updatePin();
    return adopted;
  }

  /** Whether the WAL that is held was opened without the check for holders. */
  boolean hasUncheckedHolders() {
    return holdersUnchecked;
  }

  void markHoldersChecked() {
    holdersUnchecked = false;
  }

  /** Empty if the process has no write lock, or if that may be another connection's. */
  synchronized Optional<WritePosition> writePosition(WriteLockTracker lock, boolean certain)
      throws IOException {
    return held != null && (certain || !contenders.hasOtherThan(lock))
        ? held.writePosition()
        : Optional.empty();
  }

  synchronized boolean wasOvertaken(WritePosition position) throws IOException {
    return held != null && held.wasOvertaken(position);
  }

  private synchronized void storeSchema(SchemaMap map) {
    if (held != null && !retired() && !corrupt()) {
      guardRecords.recordSchema(db, held.main(), schema.recorded(), map);
    }
  }

  /** Creates the kept links, if that has been put off. */
  void requireLinks() throws IOException {
    if (reopening.requireLinks()) {
      checkFiles();
    }
  }

  /** Creates and syncs the kept links, if that has been put off. */
  void finishDeferredWork() throws IOException {
    requireLinks();
    BestEffort.Cleanup sync;
    synchronized (this) {
      sync = held == null || closed ? () -> {} : held.sidecarLinks().takeSync();
    }
    sync.run();
  }

  Reopening.Ending ending() {
    return reopening.end(
        time.nanos(), mainId(), schema.recorded().filter(unused -> !retired() && !corrupt()));
  }

  synchronized boolean everWritable() {
    return opens.everWritable();
  }

  boolean isLast() {
    return connections.size() == 1;
  }

  synchronized void adoptWal() throws IOException {
    if (held != null && lacksWal()) {
      held.adoptWal();
      updatePin();
      BestEffort.run(
          () -> holdersUnchecked |= Objects.requireNonNull(held).hasLinksToOtherSidecars());
    }
  }

  /** Takes or releases the pin (see {@link CheckpointPin}) and the WAL as connections need. */
  synchronized void updatePin() throws IOException {
    if (held == null || retired() || closed) {
      return;
    }
    if (connections.stream().anyMatch(ConnectionGuard::leavingWal)) {
      held.unpin();
      held.releaseWal();
      return;
    }
    BestEffort.run(held::releaseLinks);
    if (connections.stream().anyMatch(ConnectionGuard::exclusive)) {
      held.unpin();
    } else {
      held.pin();
    }
  }

  synchronized void markCorrupt() {
    if (!corrupt() && !retired() && held != null && !closed) {
      corruption.markCorrupt(held.main(), everWritable());
    }
  }

  synchronized void markSound() {
    corruption.markSound();
  }

  /**
   * Closes one connection, and returns whether it was the last. SQLite may checkpoint and delete
   * the WAL only when the last connection closes and the database is intact and not corrupt.
   */
  synchronized <X extends Exception> boolean close(
      ConnectionGuard connectionGuard, ConnectionGuard.SqliteCall<X> connection) throws Refusal, X {
    boolean last = connections.size() == 1;
    if (!last) {
      BestEffort.run(this::checkFilesIfNeeded);
    }
    boolean clean = last && checkIsIntact(everWritable());
    saveRetiredFiles();
    Optional<Refusal> obstacle = lossHalt.reasonToStayOpen();
    if (last && obstacle.isPresent()) {
      throw obstacle.get();
    }
    OpenGeneration files = held;
    if (last && clean && files != null) {
      BestEffort.run(files::releaseWal);
      BestEffort.run(files::unpin);
    }
    connection.close();
    connections.remove(connectionGuard);
    connectionGuard.lock().end();
    if (last) {
      // Closing has rolled back an open transaction, which may have changed a deleted file.
      saveRetiredFiles();
      closed = true;
      if (files != null) {
        BestEffort.run(files::releaseLinks);
        BestEffort.run(files::close);
      }

    } else {
      BestEffort.run(this::updatePin);
    }
    return last;
  }

  synchronized boolean checkIsIntact() {
    return checkIsIntact(/* thorough= */ false);
  }

  private boolean checkIsIntact(boolean thorough) {
    try {
      adoptOwnWal();
      checkFiles(thorough);
      return !retired() && !corrupt();
    } catch (IOException e) {
      return false;
    }
  }

  /** Checks the files and saves any that were lost, without waiting for a statement. */
  synchronized void checkFilesAndSave(boolean mayHeal) {
    checkIsIntact();
    halt(mayHeal && retired() && connections.stream().anyMatch(each -> each.openMode().heals()));
  }

  /** Delivers the queued events, also to {@code caller}, whose connection may have closed. */
  void publishEvents(Consumer<Event> caller) {
    events.publish(
        () -> {
          Set<Consumer<Event>> listeners = new LinkedHashSet<>(List.of(caller));
          connections.forEach(connectionGuard -> listeners.add(connectionGuard.listener()));
          listeners.add(registry.processListener());
          return listeners;
        });
  }
}
