package dev.walguard.domain.guard;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.Ports;
import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.Permissions;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.domain.retired.SidecarsAtPath;
import dev.walguard.model.DatabaseState;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds or creates the {@link DatabaseGuard} of each database that this process opens, and runs the
 * checks that precede an open. A process must have exactly one registry.
 */
public final class GuardRegistry {
  private static final Duration EXPIRY_CHECK_INTERVAL = Duration.ofHours(1);

  private volatile @Nullable Long lastExpiryCheck;
  private final Map<Path, DatabaseGuard> guards = new ConcurrentHashMap<>();
  private final DescriptorCache descriptorCache;
  private final Consumer<Event> processListener;

  public GuardRegistry(DescriptorCache descriptorCache, Consumer<Event> processListener) {
    this.descriptorCache = descriptorCache;
    this.processListener = processListener;
  }

  /**
   * Throws the refusal that {@link #register} would throw, without registering a connection,
   * replaying a WAL or publishing that refusal.
   */
  public void check(Ports ports, Path path, OpenMode openMode) throws Refusal {
    try {
      DatabaseFiles db = new DatabaseFiles(ports.lookup().resolve(path));
      if (checkPreconditions(ports, db, openMode).isEmpty()) {
        new RetiredWalResolver(ports, descriptorCache, db, event -> {}).check(openMode.writable());
      }
    } catch (IOException e) {
      throw GuardErrors.couldNotCheck(path, e);
    }
  }

  /**
   * Runs the checks before an ATTACH, and replays a lost WAL if needed. SQLite reads the file while
   * it attaches it, before a {@link ConnectionGuard} exists, and a replay after that would be too
   * late.
   */
  public void beforeAttach(Ports ports, Path database, boolean writable, Consumer<Event> listener)
      throws Refusal {
    try {
      DatabaseFiles db = new DatabaseFiles(database);
      if (checkPreconditions(ports, db, OpenMode.READ).isEmpty()) {
        retiredWalResolver(ports, db, listener).beforeOpen(writable);
      }
    } catch (IOException e) {
      throw GuardErrors.couldNotCheck(database, e);
    }
  }

  /** Returns the guard for a connection that is about to be opened. The caller must close it. */
  public ConnectionGuard register(
      Ports ports, DatabaseFiles db, OpenMode openMode, Consumer<Event> listener) throws Refusal {
    try {
      return connect(ports, db, openMode, listener);
    } catch (Refusal | IOException e) {
      Refusal refusal =
          e instanceof IOException failure
              ? GuardErrors.couldNotCheck(db.main(), failure)
              : (Refusal) e;
      EventPublisher events = new EventPublisher(ports);
      events.publish(
          events.of(Event.Type.REFUSED, db.main(), refusal), List.of(listener, processListener));
      throw refusal;
    }
  }

  /**
   * Checks the files now, saves any that were lost, and returns the state. A database that this
   * process does not have open is reported as live.
   */
  public DatabaseState state(Path database) {
    DatabaseGuard guard = guards.get(database);
    if (guard == null) {
      return DatabaseState.LIVE;
    }
    guard.checkFilesAndSave();
    guard.publishEvents(processListener);
    return guard.state();
  }

  public boolean isOpen(Path database) {
    return guards.containsKey(database);
  }

  /**
   * Stops writes to an open database in which an integrity check found damage before any statement
   * did.
   */
  public void haltAsCorrupt(Path database) {
    DatabaseGuard guard = guards.get(database);
    if (guard != null) {
      guard.markCorrupt();
      guard.publishEvents(processListener);
    }
  }

  /** Links a lost WAL back to its path, or throws the reason why the database stays halted. */
  public void heal(Path database) throws Refusal {
    DatabaseGuard guard = guards.get(database);
    if (guard == null) {
      return;
    }
    guard.checkIsIntact();
    Optional<Refusal> halt =
        guard
            .halt(true)
            .or(
                () ->
                    Optional.of(GuardErrors.corrupt(guard.files()))
                        .filter(unused -> guard.corrupt()));
    guard.publishEvents(processListener);
    if (halt.isPresent()) {
      throw halt.get();
    }
  }

  /**
   * Resumes the halted guards whose WAL another process has healed, so that an idle guard does not
   * keep blocking checkpoints. Returns whether any guard is still waiting for a heal.
   */
  public boolean resumeHealedGuards() {
    boolean anyHalted = false;
    for (DatabaseGuard guard : guards.values()) {
      if (guard.retired()) {
        anyHalted |= guard.resumeIfHealed();
        // Other waiting events are left to the connection that caused them, which may be closing.
        if (!guard.retired()) {
          guard.publishEvents(processListener);
        }
      }
    }
    return anyHalted;
  }

  /**
   * Called as the JVM exits, to handle losses that no statement has noticed. It saves the lost
   * files, and removes sidecars from beside a replaced main file. The connections stay usable.
   */
  public void beforeExit() {
    guards.keySet().forEach(this::state);
  }

  private ConnectionGuard connect(
      Ports ports, DatabaseFiles db, OpenMode openMode, Consumer<Event> listener)
      throws Refusal, IOException {
    if (openMode.writable() && !isWritingTo(db)) {
      prepareFirstOpen(ports, db, openMode, listener);
    }
    while (true) {
      Optional<DatabaseGuard> known = checkPreconditions(ports, db, openMode);
      boolean resolvesRetiredWals =
          known.isEmpty() || (openMode.writable() && !known.get().everWritable());
      RetiredWalResolver resolver = retiredWalResolver(ports, db, listener);
      // Note the links that are already retired. Any that are retired later may belong to a WAL
      // that was lost during this open.
      List<SidecarLinkStore.LinkPair> alreadyRetired =
          new ArrayList<>(resolvesRetiredWals ? resolver.retiredLinks() : List.of());
      if (resolvesRetiredWals) {
        resolver.beforeOpen(openMode.writable());
        alreadyRetired.retainAll(resolver.retiredLinks());
      }
      DatabaseGuard guard =
          known.orElseGet(
              () ->
                  guards.computeIfAbsent(
                      db.main(),
                      unused -> new DatabaseGuard(ports, descriptorCache, db, processListener)));
      Runnable unregister = () -> guards.remove(guard.files().main(), guard);
      ConnectionGuard connectionGuard =
          new ConnectionGuard(
              ports,
              new OpenPreconditions(ports, descriptorCache),
              guard,
              openMode,
              listener,
              unregister);
      if (!guard.register(connectionGuard)) {
        unregister.run();
        continue;
      }
      if (resolvesRetiredWals || guard.opens.rescuePending()) {
        guard.opens.recordOpen(
            resolvesRetiredWals ? alreadyRetired : guard.opens.previouslyRetiredLinks(),
            resolver.reportWaiting());
      }
      try {
        connectionGuard.beforeOpen();
        return connectionGuard;
      } catch (Refusal refusal) {
        connectionGuard.close(() -> {});
        throw refusal;
      }
    }
  }

  private boolean isWritingTo(DatabaseFiles db) {
    DatabaseGuard guard = guards.get(db.main());
    return guard != null && guard.everWritable();
  }

  private void prepareFirstOpen(
      Ports ports, DatabaseFiles db, OpenMode openMode, Consumer<Event> listener)
      throws Refusal, IOException {
    new OpenPreconditions(ports, descriptorCache).checkPlatformSupport(db, openMode);
    long now = ports.time().nanos();
    Long last = lastExpiryCheck;
    if (last == null || now - last > EXPIRY_CHECK_INTERVAL.toNanos()) {
      lastExpiryCheck = now;
      BestEffort.run(ports.captures()::removeExpired);
    }
    if (Permissions.obstacles(ports, db, openMode.journalOnDisk()).isEmpty()) {
      new SidecarsAtPath(
              ports.with(ports.captures().withHomeAsWorkDir()),
              descriptorCache,
              db,
              event -> new EventPublisher(ports).publish(event, List.of(listener, processListener)))
          .beforeOpen();
    }
  }

  /**
   * Runs the checks before an open, and returns the database's guard if it has one. The search for
   * holders is skipped while that guard holds an intact WAL, because no other generation can then
   * be the retired one.
   */
  private Optional<DatabaseGuard> checkPreconditions(
      Ports ports, DatabaseFiles db, OpenMode openMode) throws Refusal, IOException {
    OpenPreconditions preconditions = new OpenPreconditions(ports, descriptorCache);
    preconditions.checkPlatformSupport(db, openMode);
    Optional<DatabaseGuard> known = findGuard(ports, db);
    if (known.isEmpty()) {
      preconditions.check(db, openMode);
      return known;
    }
    DatabaseGuard guard = known.get();
    guard.checkFilesIfNeeded();
    Optional<Refusal> halt = guard.halt(openMode.heals());
    guard.publishEvents(processListener);
    if (halt.isPresent()) {
      throw halt.get();
    }
    if (!sharesSidecars(ports, db, guard.files())) {
      throw GuardErrors.secondName(db, guard.files());
    }
    if (guard.lacksWal()) {
      new HolderSearch(ports, descriptorCache).refuseSplit(db);
    }
    if (openMode.writable() && !guard.rightsAreChecked()) {
      preconditions.checkRights(db, openMode);
      guard.markRightsChecked();
    }
    return known;
  }

  private Optional<DatabaseGuard> findGuard(Ports ports, DatabaseFiles db) throws IOException {
    DatabaseGuard byPath = guards.get(db.main());
    if (byPath != null) {
      return Optional.of(byPath);
    }
    Optional<FileId> main = ports.lookup().identity(db.main());
    return guards.values().stream()
        .filter(guard -> main.isPresent() && guard.mainId().equals(main))
        .findFirst();
  }

  /**
   * Whether two paths to one main file lead to the same sidecars. That is so for a bind mount, but
   * not for a hard link.
   */
  private static boolean sharesSidecars(Ports ports, DatabaseFiles one, DatabaseFiles other)
      throws IOException {
    return one.equals(other)
        || (one.name().equals(other.name())
            && ports
                .lookup()
                .identity(one.folder())
                .equals(ports.lookup().identity(other.folder())));
  }

  private RetiredWalResolver retiredWalResolver(
      Ports ports, DatabaseFiles db, Consumer<Event> listener) {
    return new RetiredWalResolver(
        ports,
        descriptorCache,
        db,
        event -> new EventPublisher(ports).publish(event, List.of(listener, processListener)));
  }
}
