package dev.walguard.internal.sessions;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.GuardedDatabase;
import dev.walguard.OpenOptions;
import dev.walguard.WalGuard;
import dev.walguard.WalGuardException;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.session.ReadOnlyStoreDatabase;
import dev.walguard.domain.session.Store;
import dev.walguard.domain.session.StoreDatabase;
import dev.walguard.domain.session.StoreFile;
import dev.walguard.internal.Threads;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.wiring.Bootstrap;
import dev.walguard.internal.wiring.ProcessState;
import dev.walguard.model.Cause;
import dev.walguard.model.DatabaseState;
import dev.walguard.model.Event;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.StoreHealth;
import dev.walguard.model.sessions.Hit;
import dev.walguard.model.sessions.ImportReport;
import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Search;
import dev.walguard.model.sessions.Session;
import dev.walguard.model.sessions.SessionSummary;
import dev.walguard.model.sessions.StoreStats;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.sessions.SessionFiles;
import dev.walguard.ports.sessions.SessionRows;
import dev.walguard.sessions.SessionStore;
import dev.walguard.sessions.SpooledException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Implements {@link SessionStore} by calling the domain's {@link Store} and converting its errors.
 * For a writable store, a background thread adds spooled messages and rebuilds the search index.
 */
public final class GuardedStore implements SessionStore {
  private interface Call<T> {
    T run() throws IOException, Refusal;
  }

  private static final Duration MAINTENANCE_INTERVAL = Duration.ofSeconds(1);

  private final Bootstrap bootstrap;
  private final DatabaseFiles db;
  private final StoreFile file;
  private final Optional<LazyDatabase> writable;
  private final Store store;
  private final Consumer<Event> listener = this::onEvent;
  private final CountDownLatch closing = new CountDownLatch(1);

  /**
   * Set when a check has just found no damage outside the search index. Only then is it safe to
   * rebuild the index automatically.
   */
  private final AtomicBoolean indexRebuildIsSafe = new AtomicBoolean();

  private volatile boolean indexSuspect;

  private GuardedStore(Bootstrap bootstrap, DatabaseFiles db, OpenOptions options) {
    this.bootstrap = bootstrap;
    this.db = db;
    this.file = new StoreFile(bootstrap.ports(), ProcessState.DESCRIPTOR_CACHE, db);
    this.writable =
        options.readOnly()
            ? Optional.empty()
            : Optional.of(
                new LazyDatabase(
                    bootstrap,
                    db.main(),
                    OpenOptions.builder()
                        .from(options)
                        .repairAtOpen(options.repairAtOpen() && file.hasStoreApplicationId())
                        .build()));
    StoreDatabase database =
        writable.isPresent()
            ? writable.get()
            : new ReadOnlyStoreDatabase(bootstrap.ports(), ProcessState.DESCRIPTOR_CACHE, db);
    this.store =
        new Store(
            bootstrap.ports(),
            ProcessState.DESCRIPTOR_CACHE,
            db,
            database,
            why ->
                bootstrap.announce(
                    Event.Type.SEARCH_DETACHED,
                    db.main(),
                    Optional.of(Cause.FTS_INDEX),
                    "The search index of "
                        + db.main()
                        + " is damaged, and was detached. Messages are still stored, and searches scan them until it is rebuilt. "
                        + why));
  }

  public static SessionStore open(Bootstrap bootstrap, Path path, OpenOptions options)
      throws SQLException {
    GuardedStore opened =
        new GuardedStore(
            bootstrap, SqlErrors.translating(path, () -> bootstrap.files(path)), options);
    ProcessState.listen(opened.path(), opened.listener);
    try {
      opened.call(
          () -> {
            opened.store.prepare(!options.readOnly());
            return true;
          });
      opened.maintain();
    } catch (SQLException e) {
      if (options.readOnly()
          || !Store.isHalt(WalGuard.classify(e).cause())
          || opened.file.isNoDatabase()) {
        opened.close();
        throw e;
      }
    }
    if (!options.readOnly()) {
      Threads.daemon("store", opened::maintainUntilClosed);
    }
    return opened;
  }

  @Override
  public Path path() {
    return db.main();
  }

  @Override
  public Session create(Session session) throws SQLException {
    return call(() -> store.create(session));
  }

  @Override
  public Optional<Session> find(String session) throws SQLException {
    return call(() -> store.read(true, rows -> rows.session(session)));
  }

  @Override
  public Session end(String session) throws SQLException {
    return call(() -> store.change(session, stored -> stored.ended(Ids.now())));
  }

  @Override
  public Session rename(String session, String title) throws SQLException {
    return call(() -> store.change(session, stored -> stored.title(title)));
  }

  @Override
  public List<SessionSummary> list(int limit, long offset) throws SQLException {
    return call(() -> store.read(true, rows -> rows.list(Math.max(0, limit), offset)));
  }

  @Override
  public boolean delete(String session) throws SQLException {
    return call(() -> store.delete(session));
  }

  @Override
  public List<String> idleSince(Instant time, boolean endedOnly) throws SQLException {
    return call(() -> store.read(true, rows -> rows.idleSince(time, endedOnly)));
  }

  @Override
  public List<String> prune(Instant idleSince, boolean endedOnly) throws SQLException {
    return call(() -> store.prune(idleSince, endedOnly));
  }

  @Override
  public List<Message> append(List<Session> sessions, List<Message> messages) throws SQLException {
    return call(() -> store.append(sessions, messages));
  }

  @Override
  public List<Message> transcript(String session, Optional<String> after, int limit)
      throws SQLException {
    return call(() -> store.transcript(session, after, Math.max(0, limit)));
  }

  @Override
  public List<Hit> search(Search search) throws SQLException {
    return call(() -> store.search(search, indexSuspect));
  }

  @Override
  public void rebuildSearch() throws SQLException {
    rebuild(true);
  }

  @Override
  public void export(Consumer<String> lines) throws SQLException {
    call(
        () -> {
          store.export(lines::accept);
          return true;
        });
  }

  @Override
  public ImportReport importFrom(Path file) throws SQLException {
    return call(() -> store.importFrom(file));
  }

  @Override
  public StoreStats stats() throws SQLException {
    return call(() -> store.read(true, SessionRows::stats));
  }

  @Override
  public StoreHealth health() {
    DatabaseState state = ProcessState.GUARD_REGISTRY.state(path());
    boolean indexed = false;
    try {
      indexed = call(() -> store.read(true, SessionRows::indexAttached)) && !indexSuspect;
      state = ProcessState.GUARD_REGISTRY.state(path());
    } catch (SQLException e) {
      state =
          state.writable()
              ? new DatabaseState(
                  Optional.of(WalGuard.classify(e).cause()),
                  Optional.of(String.valueOf(e.getMessage())),
                  List.of())
              : state;
    }
    return new StoreHealth(state, indexed, store.spooled().size(), state.writable() && rescueDue());
  }

  @Override
  public void heal() throws SQLException {
    database().open().heal();
    maintain();
  }

  @Override
  public RescueReport rescue(RescueOptions options) throws SQLException {
    Optional<GuardedDatabase> open = database().ifOpen();
    RescueReport report =
        open.isPresent()
            ? open.get().rescue(options)
            : SqlErrors.translating(
                path(), () -> bootstrap.jobs(path(), options.job()).rescue(options));
    maintainQuietly();
    return report;
  }

  @Override
  public RepairReport repair(RepairOptions options) throws SQLException {
    Optional<GuardedDatabase> open = database().ifOpen();
    RepairReport report =
        open.isPresent()
            ? open.get().repair(options)
            : SqlErrors.translating(path(), () -> bootstrap.jobs(path(), options).repair());
    maintainQuietly();
    return report;
  }

  @Override
  public void close() throws SQLException {
    closing.countDown();
    ProcessState.stopListening(path(), listener);
    if (writable.isPresent()) {
      writable.get().close();
    }
  }

  private void onEvent(Event event) {
    boolean onlyTheIndex =
        event.type() == Event.Type.DAMAGE_FOUND
            && event.cause().equals(Optional.of(Cause.FTS_INDEX));
    if (onlyTheIndex || event.type() == Event.Type.CHECKED || event.type() == Event.Type.REPAIRED) {
      indexSuspect = onlyTheIndex;
      indexRebuildIsSafe.set(true);
    }
  }

  private void maintain() throws SQLException {
    if (writable.isEmpty()) {
      return;
    }
    call(
        () -> {
          store.replaySpool();
          return true;
        });
    if (indexRebuildIsSafe.getAndSet(false)) {
      rebuild(indexSuspect);
    }
  }

  private void rebuild(boolean evenIfAttached) throws SQLException {
    call(
        () -> {
          store.rebuildIndex(evenIfAttached);
          return true;
        });
    indexSuspect = false;
  }

  /**
   * Runs the maintenance at intervals, because another process may have spooled messages or healed
   * the store. If the store could not be opened, this thread does not retry; the application's next
   * call does.
   */
  private void maintainUntilClosed() {
    while (!Uninterruptibles.awaitUninterruptibly(closing, MAINTENANCE_INTERVAL)) {
      if (ProcessState.GUARD_REGISTRY.isOpen(path())) {
        maintainQuietly();
      }
    }
  }

  private void maintainQuietly() {
    try {
      maintain();
    } catch (SQLException e) {
      System.getLogger("dev.walguard")
          .log(System.Logger.Level.DEBUG, "The store is not usable yet", e);
    }
  }

  private boolean rescueDue() {
    try {
      return RetiredGenerations.readUnverified(bootstrap.ports(), ProcessState.DESCRIPTOR_CACHE, db)
          .anyDue();
    } catch (IOException e) {
      return false;
    }
  }

  private LazyDatabase database() throws SQLException {
    return writable.orElseThrow(
        () ->
            new WalGuardException(
                Cause.READ_ONLY, path() + " was opened read-only, so nothing was changed.", null));
  }

  private <T> T call(Call<T> call) throws SQLException {
    try {
      return call.run();
    } catch (Refusal refusal) {
      throw SqlErrors.of(refusal);
    } catch (IOException e) {
      throw translate(e);
    }
  }

  private SQLException translate(IOException failure) {
    if (failure instanceof Store.Spooled spooled
        && spooled.getCause() instanceof IOException cause) {
      SQLException halt = translate(cause);
      return new SpooledException(WalGuard.classify(halt).cause(), spooled.file(), halt);
    }
    if (failure instanceof StoreDatabase.Refused refused) {
      return SqlErrors.of(refused.refusal());
    }
    if (failure instanceof SessionFiles.BadInput) {
      return SqlErrors.of(
          Refusal.badInput(
              "The store cannot take this: " + failure.getMessage() + ". Nothing was added."));
    }
    return failure instanceof EngineFailure && failure.getCause() instanceof SQLException own
        ? own
        : SqlErrors.of(GuardErrors.couldNotCheck(path(), failure));
  }
}
