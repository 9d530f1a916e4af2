package dev.walguard.domain.guard;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.DatabaseState;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Holds the {@link DatabaseGuard} of each database that this process has open. A process must have
 * exactly one registry.
 */
public final class GuardRegistry {
  private static final int MAX_ENDINGS = 256;

  private final Map<Path, DatabaseGuard> guards = new ConcurrentHashMap<>();
  private final Consumer<Event> processListener;

  private final Runnable onGuardsChanged;
  private final Runnable onWorkDeferred;
  private final Map<Path, Reopening.Ending> endings = new ConcurrentHashMap<>();

  /**
   * Creates an empty registry.
   *
   * @param processListener receives the events of every guard
   * @param onGuardsChanged is called after a guard has been added or removed
   * @param onWorkDeferred must have {@link #finishDeferredWork} called soon, on another thread
   */
  public GuardRegistry(
      Consumer<Event> processListener, Runnable onGuardsChanged, Runnable onWorkDeferred) {
    this.onWorkDeferred = onWorkDeferred;
    this.processListener = processListener;
    this.onGuardsChanged = onGuardsChanged;
  }

  /**
   * Checks the files now, saves any that were lost, and returns the state. A lost WAL is linked
   * back if a connection has asked for that. A database that this process does not have open is
   * reported as live.
   */
  public DatabaseState state(Path database) {
    return state(database, /* mayHeal= */ true);
  }

  private DatabaseState state(Path database, boolean mayHeal) {
    DatabaseGuard guard = guards.get(database);
    if (guard == null) {
      return DatabaseState.LIVE;
    }
    guard.checkFilesAndSave(mayHeal);
    guard.publishEvents(processListener);
    return guard.state();
  }

  public boolean isEmpty() {
    return guards.isEmpty();
  }

  /** Whether the database is open and halted, without checking its files. */
  public boolean isHalted(Path database) {
    DatabaseGuard guard = guards.get(database);
    return guard != null && (guard.retired() || guard.corrupt());
  }

  /**
   * Checks the files of an open database, and returns whether it is free of any halt. It saves and
   * publishes nothing.
   */
  public boolean checkIsIntact(Path database) {
    DatabaseGuard guard = guards.get(database);
    return guard != null && guard.checkIsIntact();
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
            .halt(/* tryHealing= */ true)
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
    guards.keySet().forEach(database -> state(database, /* mayHeal= */ false));
  }

  /** Creates and syncs the kept links that the guards have put off. */
  public void finishDeferredWork() {
    for (DatabaseGuard guard : guards.values()) {
      boolean wasRetired = guard.retired();
      BestEffort.run(guard::finishDeferredWork);
      if (guard.retired() && !wasRetired) {
        guard.publishEvents(processListener);
      }
    }
  }

  void requestDeferredWork() {
    onWorkDeferred.run();
  }

  /** How the database's previous guard ended, if that is still known. */
  Optional<Reopening.Ending> lastEnding(DatabaseFiles db) {
    return Optional.ofNullable(endings.remove(db.main()));
  }

  boolean isWritingTo(DatabaseFiles db) {
    DatabaseGuard guard = guards.get(db.main());
    return guard != null && guard.everWritable();
  }

  Consumer<Event> processListener() {
    return processListener;
  }

  Optional<DatabaseGuard> findByPath(DatabaseFiles db) {
    return Optional.ofNullable(guards.get(db.main()));
  }

  /** Finds the guard of a main file that was opened under another path. */
  Optional<DatabaseGuard> findByFile(FileId main) {
    return guards.values().stream()
        .filter(guard -> guard.mainId().equals(Optional.of(main)))
        .findFirst();
  }

  DatabaseGuard findOrAdd(DatabaseFiles db, Supplier<DatabaseGuard> create) {
    DatabaseGuard guard = guards.computeIfAbsent(db.main(), unused -> create.get());
    onGuardsChanged.run();
    return guard;
  }

  void remove(DatabaseGuard guard) {
    if (endings.size() >= MAX_ENDINGS) {
      endings.clear();
    }
    endings.put(guard.files().main(), guard.ending());
    guards.remove(guard.files().main(), guard);
    onGuardsChanged.run();
  }
}
