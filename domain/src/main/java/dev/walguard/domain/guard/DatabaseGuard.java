package dev.walguard.domain.guard;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.Ports;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.generation.DescriptorCache;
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
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The open files and the halt state that all of a process's connections to one database share. To
 * avoid deadlock, take its monitor after a connection's, and call listeners outside it.
 */
final class DatabaseGuard {
  /** A file check this recent still counts, since a checkpoint has a race window as long. */
  private static final long RECENT_CHECK_NANOS = Duration.ofMillis(1).toNanos();

  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private final Consumer<Event> listener;
  private final List<ConnectionGuard> connections = new CopyOnWriteArrayList<>();

  final LockContenders contenders = new LockContenders(this);
  final OpenHistory opens = new OpenHistory();

  private final Queue<Event> events = new ConcurrentLinkedQueue<>();

  /** Null until the main file exists. */
  private volatile @Nullable OpenGeneration held;

  private volatile @Nullable FileLossHandler lossHandler;

  private volatile boolean holdersUnchecked;
  private Optional<SchemaMap> schema = Optional.empty();
  private volatile boolean corrupt;
  private volatile long lastCheckNanos;

  private Optional<FileRights> checkedRights = Optional.empty();

  private boolean haltReported;
  private boolean closed;

  DatabaseGuard(
      Ports ports, DescriptorCache descriptorCache, DatabaseFiles db, Consumer<Event> listener) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
    this.listener = listener;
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
      opens.add(connectionGuard);
    }
    return !closed;
  }

  boolean retired() {
    return lossHandler != null;
  }

  boolean corrupt() {
    return corrupt;
  }

  long nanosSinceLastCheck() {
    return ports.time().nanos() - lastCheckNanos;
  }

  boolean wasCheckedJustNow() {
    return nanosSinceLastCheck() <= RECENT_CHECK_NANOS;
  }

  /**
   * Checks the files, unless that was done in the last millisecond and the change notifier has
   * reported nothing since. The time limit is needed because the notifier misses some changes.
   */
  synchronized void checkFilesIfNeeded() throws IOException {
    if (held == null
        || lossHandler != null
        || !wasCheckedJustNow()
        || !held.isUnchangedSinceCheck()) {
      checkFiles();
    }
  }

  /** Whether the last file check saw the same permissions that were found to allow writing. */
  synchronized boolean rightsAreChecked() {
    return held != null && checkedRights.isPresent() && held.rights().equals(checkedRights);
  }

  synchronized void markRightsChecked() {
    checkedRights = Optional.ofNullable(held).flatMap(OpenGeneration::rights);
  }

  synchronized void checkFilesAfterCommit() throws IOException {
    if (held != null && lossHandler == null) {
      held.noteOwnCommit();
    }
    if (held != null && held.expectsRestart()) {
      checkFiles();
    } else {
      checkFilesIfNeeded();
    }
  }

  /** Checks the files. On a loss it halts and blocks checkpoints, but leaves saving for later. */
  synchronized void checkFiles() throws IOException {
    checkFiles(false);
  }

  private void checkFiles(boolean thorough) throws IOException {
    resumeIfHealed();
    if (closed
        || lossHandler != null
        || (held == null && ports.lookup().stat(db.main()).isEmpty())) {
      return;
    }
    OpenGeneration files = held == null ? new OpenGeneration(ports, descriptorCache, db) : held;
    held = files;
    GenerationStatus status = files.status(thorough);
    if (status instanceof GenerationStatus.Replaced
        && files.sidecars().isEmpty()
        && !files.adoptOwnWal(false)
        && !everWritable()) {
      // Reopen without halting: readers without a WAL do no harm, and often have their file
      // swapped.
      if (opens.savesDeleted()) {
        new FileLossHandler(ports, db, files, status, events::add).saveIfDeleted();
      }
      held = null;
      files.close();
      checkFiles();
      return;
    }
    lastCheckNanos = ports.time().nanos();
    if (status instanceof GenerationStatus.Intact) {
      updatePin();
      if (everWritable() && !holdersUnchecked) {
        files.maintainLinks();
        files.beginCachingChecks();
      }
    } else {
      lossHandler = new FileLossHandler(ports, db, files, status, events::add);
      files.blockCheckpoints();
    }
  }

  /** Saves what it can of the lost files, and returns the refusal; empty if nothing is lost. */
  synchronized Optional<Refusal> saveRetiredFiles() {
    resumeIfHealed();
    FileLossHandler retired = lossHandler;
    if (retired == null) {
      return Optional.empty();
    }
    if (everWritable() && !closed) {
      retired.save(opens.savesDeleted());
    } else if (opens.savesDeleted() && !closed) {
      retired.saveIfDeleted();
    }
    if (!haltReported) {
      haltReported = true;
      events.add(new EventPublisher(ports).of(Event.Type.HALTED, db.main(), retired.refusal()));
    }
    return Optional.of(retired.refusal());
  }

  /** Whether everything committed so far is at the path or in a capture of it. */
  synchronized boolean commitsAreSafe() throws IOException {
    return lossHandler == null || lossHandler.commitsAreSafe();
  }

  /** Like {@link #saveRetiredFiles}, but first tries to heal the WAL if that is wanted. */
  synchronized Optional<Refusal> halt(boolean tryHealing) {
    Optional<Refusal> obstacle = Optional.empty();
    try {
      obstacle = tryHealing ? heal() : obstacle;
    } catch (IOException e) {
      obstacle = Optional.of(GuardErrors.cannotHealYet(db, MessageText.reason(e)));
    }
    Optional<Refusal> refusal = saveRetiredFiles();
    return refusal.isPresent() && refusal.get().kind() == Cause.DELETED_WAL && obstacle.isPresent()
        ? obstacle
        : refusal;
  }

  /** Links a lost WAL back to its path. Returns the reason if an attempt was refused. */
  private Optional<Refusal> heal() throws IOException {
    resumeIfHealed();
    OpenGeneration files = held;
    if (closed
        || lossHandler == null
        || !lossHandler.isHealable()
        || files == null
        || files.sidecars().isEmpty()) {
      return Optional.empty();
    }
    Optional<Refusal> obstacle =
        new WalHealer(ports, descriptorCache, db, files, files.sidecars().get()).attempt();
    if (obstacle.isEmpty()) {
      resume(files);
    }
    return obstacle;
  }

  /** Resumes if another process has healed the WAL. Returns whether a heal is still awaited. */
  synchronized boolean resumeIfHealed() {
    OpenGeneration files = held;
    if (closed || lossHandler == null || !lossHandler.isHealable() || files == null) {
      return false;
    }
    BestEffort.run(
        () -> {
          if (files.wasHealed()) {
            resume(files);
          }
        });
    return lossHandler != null;
  }

  private void resume(OpenGeneration files) throws IOException {
    BestEffort.run(Objects.requireNonNull(lossHandler)::removeCaptures);
    files.allowCheckpoints();
    lossHandler = null;
    haltReported = false;
    events.add(
        new EventPublisher(ports)
            .of(
                Event.Type.HEALED,
                db.main(),
                db.wal() + " was lost, and is back with all its commits.",
                Optional.empty()));
  }

  synchronized DatabaseState state() {
    List<Path> captures = lossHandler == null ? List.of() : lossHandler.captures();
    Optional<Refusal> halt =
        Optional.ofNullable(lossHandler)
            .map(FileLossHandler::refusal)
            .or(() -> corrupt ? Optional.of(GuardErrors.corrupt(db)) : Optional.empty());
    return new DatabaseState(halt.map(Refusal::kind), halt.map(Refusal::getMessage), captures);
  }

  boolean holdsWal() {
    OpenGeneration files = held;
    return files != null && files.sidecars().isPresent();
  }

  /**
   * Syncs the WAL without the monitor, so that other connections can commit meanwhile. A WAL that
   * the guard has released is either at its path, or its commits are durable elsewhere.
   */
  void syncWal() throws IOException {
    Optional<OpenSidecars> sidecars = Optional.ofNullable(held).flatMap(OpenGeneration::sidecars);
    if (sidecars.isEmpty() || !sidecars.get().syncWal()) {
      try (OpenFile wal = ports.files().open(db.wal(), true)) {
        wal.sync();
      } catch (NoSuchFileException e) {
        // The last close has checkpointed it.
      }
    }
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
        && lossHandler == null
        && !closed
        && connections.stream().noneMatch(ConnectionGuard::leavingWal)
        && held.lacksWal();
  }

  /** Takes hold of a WAL that SQLite opened during a read. Returns whether there was one. */
  synchronized boolean adoptOwnWal() throws IOException {
    boolean adopted = held != null && lacksWal() && held.adoptOwnWal(false);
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

  synchronized boolean schemaRecorded() {
    return schema.isPresent();
  }

  /** Stores the schema for a later salvage. A failure is ignored, so that it fails no commit. */
  synchronized void recordSchema(SchemaMap map) {
    OpenGeneration files = held;
    if (files != null
        && lossHandler == null
        && !corrupt
        && !schema.or(() -> ports.schemas().read(db)).equals(Optional.of(map))) {
      BestEffort.run(() -> ports.schemas().write(db, files.main().facts().ownership(), map));
    }
    schema = Optional.of(map);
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

  /** Takes or releases the pin (see {@link OpenGeneration}) and the WAL as connections need. */
  synchronized void updatePin() throws IOException {
    if (held == null || lossHandler != null || closed) {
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
    if (corrupt || lossHandler != null || held == null || closed) {
      return;
    }
    corrupt = true;
    events.add(new EventPublisher(ports).of(Event.Type.HALTED, db.main(), GuardErrors.corrupt(db)));
    try {
      if (everWritable()) {
        ports.damage().write(db, held.main().facts().ownership(), ports.time().now());
      }
    } catch (IOException e) {
      // This process stays halted, and the next process will find the damage by itself.
    }
  }

  synchronized void markSound() {
    corrupt = false;
    events.add(
        new EventPublisher(ports)
            .of(
                Event.Type.RESUMED,
                db.main(),
                db.main() + " is sound again, so writes are accepted.",
                Optional.empty()));
    try {
      ports.damage().clear(db);
    } catch (IOException e) {
      // A leftover damage record only makes the next open run one more integrity check.
    }
  }

  /**
   * Closes one connection, and returns whether it was the last. SQLite may checkpoint and delete
   * the WAL only when the last connection closes and the database is intact and not corrupt.
   */
  synchronized <X extends Exception> boolean close(
      ConnectionGuard connectionGuard, ConnectionGuard.Closing<X> connection) throws Refusal, X {
    boolean last = connections.size() == 1;
    if (!last) {
      BestEffort.run(this::checkFilesIfNeeded);
    }
    boolean clean = last && checkIsIntact(everWritable());
    saveRetiredFiles();
    Optional<Refusal> obstacle =
        Optional.ofNullable(lossHandler).flatMap(FileLossHandler::reasonToStayOpen);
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
      descriptorCache.sweep();
    } else {
      BestEffort.run(this::updatePin);
    }
    return last;
  }

  synchronized boolean checkIsIntact() {
    return checkIsIntact(false);
  }

  private boolean checkIsIntact(boolean thorough) {
    try {
      adoptOwnWal();
      checkFiles(thorough);
      return lossHandler == null && !corrupt;
    } catch (IOException e) {
      return false;
    }
  }

  /** Checks the files and saves any that were lost, without waiting for a statement. */
  synchronized void checkFilesAndSave() {
    checkIsIntact();
    saveRetiredFiles();
  }

  /** Delivers the queued events, also to {@code caller}, whose connection may have closed. */
  void publishEvents(Consumer<Event> caller) {
    for (Event event = events.poll(); event != null; event = events.poll()) {
      Set<Consumer<Event>> listeners = new LinkedHashSet<>(List.of(caller));
      connections.forEach(connectionGuard -> listeners.add(connectionGuard.listener()));
      listeners.add(listener);
      new EventPublisher(ports).publish(event, listeners);
    }
  }
}
