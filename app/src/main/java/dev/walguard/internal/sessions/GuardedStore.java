package dev.walguard.internal.sessions;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.WalGuardException;
import dev.walguard.domain.event.DatabaseListeners;
import dev.walguard.domain.guard.GuardRegistry;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.domain.session.SearchIndexState;
import dev.walguard.domain.session.Store;
import dev.walguard.domain.session.StoreDatabase;
import dev.walguard.domain.session.StoreFile;
import dev.walguard.internal.Threads;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.model.Cause;
import dev.walguard.model.DatabaseState;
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

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    GuardedStore create(DatabaseFiles db, Optional<LazyDatabase> writable, Store store);
  }

  private final StoreFile storeFile;
  private final GuardRegistry guardRegistry;
  private final RetiredGenerationReader retiredGenerationReader;
  private final DatabaseListeners databaseListeners;
  private final DatabaseFiles db;
  private final Optional<LazyDatabase> writable;
  private final Store store;
  private final SearchIndexState searchIndex = new SearchIndexState();
  private final CountDownLatch closing = new CountDownLatch(1);

  /** Creates the store. {@code writable} is empty for one that is opened read-only. */
  public GuardedStore(
      StoreFile storeFile,
      GuardRegistry guardRegistry,
      RetiredGenerationReader retiredGenerationReader,
      DatabaseListeners databaseListeners,
      DatabaseFiles db,
      Optional<LazyDatabase> writable,
      Store store) {
    this.storeFile = storeFile;
    this.guardRegistry = guardRegistry;
    this.retiredGenerationReader = retiredGenerationReader;
    this.databaseListeners = databaseListeners;
    this.db = db;
    this.writable = writable;
    this.store = store;
  }

  /**
   * Creates or checks the schema, and starts the maintenance. A writable store that is halted stays
   * open, so that it can spool messages.
   */
  void start() throws SQLException {
    databaseListeners.add(path(), searchIndex);
    try {
      call(
          () -> {
            store.prepare(writable.isPresent());
            return true;
          });
      maintain();
    } catch (SQLException e) {
      if (writable.isEmpty()
          || !Store.isHalt(SqlErrors.classify(e).cause())
          || storeFile.isNoDatabase(db)) {
        close();
        throw e;
      }
    }
    if (writable.isPresent()) {
      Threads.daemon("store", this::maintainUntilClosed);
    }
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
    return call(() -> store.read(/* repeatable= */ true, rows -> rows.session(session)));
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
    return call(
        () -> store.read(/* repeatable= */ true, rows -> rows.list(Math.max(0, limit), offset)));
  }

  @Override
  public boolean delete(String session) throws SQLException {
    return call(() -> store.delete(session));
  }

  @Override
  public List<String> idleSince(Instant time, boolean endedOnly) throws SQLException {
    return call(() -> store.read(/* repeatable= */ true, rows -> rows.idleSince(time, endedOnly)));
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
    return call(() -> store.search(search, searchIndex.isSuspect()));
  }

  @Override
  public void rebuildSearch() throws SQLException {
    call(
        () -> {
          searchIndex.rebuild(store);
          return true;
        });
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
    return call(() -> store.read(/* repeatable= */ true, SessionRows::stats));
  }

  @Override
  public StoreHealth health() {
    DatabaseState state = guardRegistry.state(path());
    boolean indexed = false;
    try {
      indexed =
          call(() -> store.read(/* repeatable= */ true, SessionRows::indexAttached))
              && !searchIndex.isSuspect();
      state = guardRegistry.state(path());
    } catch (SQLException e) {
      state =
          state.writable()
              ? new DatabaseState(
                  Optional.of(SqlErrors.classify(e).cause()),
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
    RescueReport report = database().rescue(options);
    maintainQuietly();
    return report;
  }

  @Override
  public RepairReport repair(RepairOptions options) throws SQLException {
    RepairReport report = database().repair(options);
    maintainQuietly();
    return report;
  }

  @Override
  public void close() throws SQLException {
    closing.countDown();
    databaseListeners.remove(path(), searchIndex);
    if (writable.isPresent()) {
      writable.get().close();
    }
  }

  private void maintain() throws SQLException {
    if (writable.isEmpty()) {
      return;
    }
    call(
        () -> {
          store.replaySpool();
          searchIndex.rebuildIfSafe(store);
          return true;
        });
  }

  /**
   * Runs the maintenance at intervals, because another process may have spooled messages or healed
   * the store. If the store could not be opened, this thread does not retry; the application's next
   * call does.
   */
  private void maintainUntilClosed() {
    while (!Uninterruptibles.awaitUninterruptibly(closing, MAINTENANCE_INTERVAL)) {
      if (guardRegistry.isOpen(path())) {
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
      return retiredGenerationReader.readUnverified(db).anyDue();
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
      return new SpooledException(SqlErrors.classify(halt).cause(), spooled.file(), halt);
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
