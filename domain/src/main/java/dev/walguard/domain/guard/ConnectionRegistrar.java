package dev.walguard.domain.guard;

import dev.walguard.domain.event.EventPublisher;
import dev.walguard.domain.event.EventSink;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredWalResolver;
import dev.walguard.model.Event;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Gives a connection that is about to open its {@link ConnectionGuard}. It first runs the checks
 * that precede an open, and replays a lost WAL if one waits.
 */
public final class ConnectionRegistrar {
  private final RetiredWalResolver retiredWalResolver;
  private final OpenPreconditions openPreconditions;
  private final FirstOpenPreparation firstOpenPreparation;
  private final DatabaseGuard.Factory databaseGuardFactory;
  private final ConnectionGuard.Factory connectionGuardFactory;
  private final GuardRegistry guardRegistry;
  private final EventPublisher eventPublisher;

  public ConnectionRegistrar(
      RetiredWalResolver retiredWalResolver,
      OpenPreconditions openPreconditions,
      FirstOpenPreparation firstOpenPreparation,
      DatabaseGuard.Factory databaseGuardFactory,
      ConnectionGuard.Factory connectionGuardFactory,
      GuardRegistry guardRegistry,
      EventPublisher eventPublisher) {
    this.retiredWalResolver = retiredWalResolver;
    this.openPreconditions = openPreconditions;
    this.firstOpenPreparation = firstOpenPreparation;
    this.databaseGuardFactory = databaseGuardFactory;
    this.connectionGuardFactory = connectionGuardFactory;
    this.guardRegistry = guardRegistry;
    this.eventPublisher = eventPublisher;
  }

  /**
   * Runs the checks before an ATTACH, and replays a lost WAL if needed. SQLite reads the file while
   * it attaches it, before a {@link ConnectionGuard} exists, and a replay after that would be too
   * late.
   */
  public void beforeAttach(Path database, boolean writable, Consumer<Event> listener)
      throws Refusal {
    try {
      DatabaseFiles db = new DatabaseFiles(database);
      if (openPreconditions.checkAndFindGuard(db, OpenMode.READ).isEmpty()) {
        retiredWalResolver.beforeOpen(db, eventsOf(db, listener), writable);
      }
    } catch (IOException e) {
      throw GuardErrors.couldNotCheck(database, e);
    }
  }

  /** Returns the guard for a connection that is about to be opened. The caller must close it. */
  public ConnectionGuard register(DatabaseFiles db, OpenMode openMode, Consumer<Event> listener)
      throws Refusal {
    try {
      return connect(db, openMode, listener);
    } catch (Refusal | IOException e) {
      openPreconditions.closeUnusedDescriptors();
      Refusal refusal =
          e instanceof IOException failure
              ? GuardErrors.couldNotCheck(db.main(), failure)
              : (Refusal) e;

      eventsOf(db, listener).announce(Event.Type.REFUSED, refusal);
      throw refusal;
    }
  }

  private ConnectionGuard connect(DatabaseFiles db, OpenMode openMode, Consumer<Event> listener)
      throws Refusal, IOException {
    EventSink events = eventsOf(db, listener);
    if (openMode.writable() && !guardRegistry.isWritingTo(db)) {
      openPreconditions.checkPlatformSupport(db, openMode);
      firstOpenPreparation.run(db, openMode, events);
    }
    while (true) {
      Optional<DatabaseGuard> known = openPreconditions.checkForNewConnection(db, openMode);
      boolean resolvesRetiredWals =
          known.isEmpty() || (openMode.writable() && !known.get().everWritable());

      boolean anythingWaits = resolvesRetiredWals && retiredWalResolver.anythingWaits(db);
      List<SidecarLinkStore.LinkPair> alreadyRetired =
          anythingWaits ? resolveRetiredWals(db, openMode, events) : List.of();
      DatabaseGuard guard =
          known.orElseGet(
              () ->
                  guardRegistry.findOrAdd(
                      db, () -> databaseGuardFactory.create(db, guardRegistry)));
      Runnable unregister = () -> guardRegistry.remove(guard);
      ConnectionGuard connectionGuard =
          connectionGuardFactory.create(guard, openMode, listener, unregister);
      if (!guard.register(connectionGuard)) {
        unregister.run();
        continue;
      }
      if (resolvesRetiredWals) {
        guard.opens.recordOpen(
            alreadyRetired, anythingWaits && retiredWalResolver.reportWaiting(db, events));
      } else if (guard.opens.rescuePending()) {
        guard.opens.recordOpen(
            guard.opens.previouslyRetiredLinks(), retiredWalResolver.reportWaiting(db, events));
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

  /**
   * Replays or captures the retired WALs, and returns the links that are still retired afterwards.
   * Links that become retired later may belong to a WAL that was lost during this open.
   */
  private List<SidecarLinkStore.LinkPair> resolveRetiredWals(
      DatabaseFiles db, OpenMode openMode, EventSink events) throws Refusal, IOException {
    List<SidecarLinkStore.LinkPair> retired = new ArrayList<>(retiredWalResolver.retiredLinks(db));
    retiredWalResolver.beforeOpen(db, events, openMode.writable());
    retired.retainAll(retiredWalResolver.retiredLinks(db));
    return retired;
  }

  private EventSink eventsOf(DatabaseFiles db, Consumer<Event> listener) {
    return eventPublisher.sinkFor(db.main(), List.of(listener, guardRegistry.processListener()));
  }
}
