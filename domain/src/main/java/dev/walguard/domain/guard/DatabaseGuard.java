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
 * The state that all of a process's connections to one database share. Its monitor is taken after a
 * connection's, never before, and listeners are called outside it.
 */
final class DatabaseGuard {
  /** A look this recent leaves a window no longer than a checkpoint's own. */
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

  /** Says false if the last connection has closed in the meantime. */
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
   * Looks, unless that was done just now and no alarm has rung since. An alarm cannot hear
   * everything.
   */
  synchronized void checkFilesIfNeeded() throws IOException {
    if (held == null
        || lossHandler != null
        || !wasCheckedJustNow()
        || !held.isUnchangedSinceCheck()) {
      checkFiles();
    }
  }

  /** Whether the last look saw the very rights that were found to allow writing. */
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

  /** Compares the generation with its paths, and freezes it if they differ. It saves nothing. */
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
      // Readers without a WAL can harm nothing, and swapping a file under them is common practice.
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

  /** Saves a retired generation as far as that can be done, and gives the refusal for it. */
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

  /** The same, after trying to heal it if that is wanted. */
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

  /** Puts a lost WAL back, and returns why that was tried in vain. */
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

  /** Says whether it is still halted by a loss that another process could heal. */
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
   * Not under the monitor: others commit meanwhile. A WAL that was let go of is at its path, or its
   * commits are durable elsewhere.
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

  /** For a WAL that SQLite opened by itself, during a read. */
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

  /** A map that cannot be written costs a later salvage one donor, and must not fail a commit. */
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

  /** Brings the pin and the sidecars into line with what the connections need. */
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
      // The halt stands in this process, and the next one will meet the damage itself.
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
      // A record that stays costs the next open one more check.
    }
  }

  /**
   * Closes one connection. Only the last, and only on an intact and sound database, is let
   * checkpoint and delete the WAL.
   *
   * @return whether it was the last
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

  /** Notices and saves a retirement without any connection asking. */
  synchronized void checkFilesAndSave() {
    checkIsIntact();
    saveRetiredFiles();
  }

  /** Delivers the waiting events. {@code caller} may have left its seat by now. */
  void publishEvents(Consumer<Event> caller) {
    for (Event event = events.poll(); event != null; event = events.poll()) {
      Set<Consumer<Event>> listeners = new LinkedHashSet<>(List.of(caller));
      connections.forEach(connectionGuard -> listeners.add(connectionGuard.listener()));
      listeners.add(listener);
      new EventPublisher(ports).publish(event, listeners);
    }
  }
}
