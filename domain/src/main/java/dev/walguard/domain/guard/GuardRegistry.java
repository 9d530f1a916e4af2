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

/** A process's guards, one for each open database. A process needs exactly one of these. */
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

  /** Refuses as {@link #join} would, and leaves no trace. */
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
   * SQLite reads a file as it attaches it, which is before there is a seat, and too late for a
   * replay.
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

  /** Gives a seat to a connection that is about to be opened. The seat must be closed. */
  public ConnectionGuard join(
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

  /** Looks at the files now. A database that this process does not have open is not halted. */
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

  /** For damage that a check found before any statement met it. */
  public void haltAsCorrupt(Path database) {
    DatabaseGuard guard = guards.get(database);
    if (guard != null) {
      guard.markCorrupt();
      guard.publishEvents(processListener);
    }
  }

  /** Puts a lost WAL back, or throws why the database stays halted. */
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
   * Lets go of the checkpoints that an idle, halted guard holds back, once another process has
   * healed. Says whether any may still need that.
   */
  public boolean followHeals() {
    boolean anyHalted = false;
    for (DatabaseGuard guard : guards.values()) {
      if (guard.retired()) {
        anyHalted |= guard.resumeIfHealed();
        guard.publishEvents(processListener);
      }
    }
    return anyHalted;
  }

  /** Saves and withdraws what was retired unnoticed. The connections stay usable. */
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
      // Links that are retired after this may have been lost under the open.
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

  /** While this process holds an intact generation, no other can be the retired one. */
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

  /** A bind mount gives a file a second path with the same sidecars; a hard link does not. */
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
