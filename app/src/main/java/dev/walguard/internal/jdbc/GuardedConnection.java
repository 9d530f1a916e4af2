package dev.walguard.internal.jdbc;

import dev.walguard.GuardedDatabase;
import dev.walguard.Work;
import dev.walguard.domain.guard.ConnectionGuard;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.pool.PooledDatabase;
import dev.walguard.internal.wiring.Bootstrap;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.sqlite.engine.Sql;
import dev.walguard.sqlite.engine.SqlEffect;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.jdbc4.JDBC4Connection;
import org.sqlite.jdbc4.JDBC4PreparedStatement;
import org.sqlite.jdbc4.JDBC4Statement;

/**
 * sqlite-jdbc's own connection, extended rather than wrapped, so that code which casts to it, or
 * reaches it through a statement or metadata, stays behind the guard.
 */
public final class GuardedConnection extends JDBC4Connection {
  /** The SQL state when SQLite has rolled back the transaction of a callback. */
  public static final String ROLLED_BACK = "40000";

  /** The SQL state on which a pool replaces a connection. */
  static final String UNUSABLE = "08003";

  private static final Set<String> WRITING_PROPERTIES =
      Set.of(
          "journal_mode",
          "user_version",
          "application_id",
          "default_cache_size",
          "incremental_vacuum");

  private final Bootstrap bootstrap;
  private final JdbcUrl address;
  private final AttachedGuards connectionGuards;
  private final Set<Execution> unfinished = ConcurrentHashMap.newKeySet();

  /** Null while sqlite-jdbc's constructor applies the properties. */
  private final @Nullable StatementInterceptor interceptor;

  /** While the connection is lent to a callback: the statements that it has left open. */
  private @Nullable Set<Statement> lentStatements;

  private @Nullable JDBC4PreparedStatement lastRowid;
  private boolean reserved;
  private volatile boolean closedForRepair;

  private GuardedConnection(Bootstrap bootstrap, JdbcUrl address, Properties properties)
      throws SQLException {
    // Tools choose their SQL dialect by the URL in the metadata.
    super(JdbcUrl.SQLITE + address.name(), address.nameToOpen(), properties);
    this.bootstrap = bootstrap;
    this.address = address;
    this.connectionGuards = new AttachedGuards(bootstrap, this, address.openMode());
    this.interceptor = new StatementInterceptor(this, connectionGuards);
    addCommitListener(interceptor);
  }

  public static GuardedConnection open(Bootstrap bootstrap, JdbcUrl address) throws SQLException {
    Path file = address.file().orElse(null);
    if (file == null) {
      return join(bootstrap, address, Optional.empty());
    }
    while (true) {
      // After a wait for a repair, a link may name another file.
      DatabaseFiles db = SqlErrors.translating(file, () -> bootstrap.files(file));
      Optional<GuardedConnection> opened =
          OpenConnections.opening(db.main(), () -> join(bootstrap, address, Optional.of(db)));
      if (opened.isPresent()) {
        return opened.get();
      }
    }
  }

  private static GuardedConnection join(
      Bootstrap bootstrap, JdbcUrl address, Optional<DatabaseFiles> db) throws SQLException {
    try {
      return open(
          bootstrap,
          address,
          db.isPresent()
              ? bootstrap.guardConnection(db.get(), address.openMode())
              : Optional.empty());
    } catch (Refusal refusal) {
      throw SqlErrors.of(refusal);
    }
  }

  private static GuardedConnection open(
      Bootstrap bootstrap, JdbcUrl address, Optional<ConnectionGuard> connectionGuard)
      throws Refusal, SQLException {
    Properties now = new Properties();
    now.putAll(address.properties());
    // On a database that may be damaged, the properties that write must wait for the guard.
    List<String> later =
        connectionGuard.filter(ConnectionGuard::suspectsDamage).isEmpty()
            ? List.of()
            : now.stringPropertyNames().stream().filter(WRITING_PROPERTIES::contains).toList();
    later.forEach(now::remove);
    GuardedConnection connection;
    try {
      connection = new GuardedConnection(bootstrap, address, now);
    } catch (SQLException | RuntimeException e) {
      if (connectionGuard.isPresent()) {
        connectionGuard.get().close(() -> {});
      }
      throw e;
    }
    try {
      if (connectionGuard.isPresent()) {
        connection.connectionGuards.take("main", connectionGuard.get());
      } else if (address.isResource()) {
        connection.connectionGuards.follow();
      }
      bootstrap.registerExtensions(connection);
      try (Statement statement = connection.createStatement()) {
        for (String name : later) {
          statement.executeUpdate(
              "PRAGMA " + name + " = " + address.properties().getProperty(name));
        }
      }
      OpenConnections.opened(connection);
      return connection;
    } catch (Refusal | SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  static String withoutPragmas(String url, String name, Properties properties) throws SQLException {
    return extractPragmasFromFilename(url, name, properties);
  }

  @Override
  public Statement createStatement(int type, int concurrency, int holdability) throws SQLException {
    checkOpen();
    checkCursor(type, concurrency, holdability);
    return interceptor == null
        ? new JDBC4Statement(this)
        : opened(new GuardedStatement(this, interceptor));
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int type, int concurrency, int holdability)
      throws SQLException {
    checkOpen();
    checkCursor(type, concurrency, holdability);
    SqlEffect effect = SqlEffect.of(sql);
    // SQLite changes the locking mode as it prepares the pragma.
    SqlEffect ofPreparing = effect == SqlEffect.SET_LOCKING_MODE ? effect : SqlEffect.READ;
    return opened(
        gate().run(ofPreparing, () -> new GuardedPreparedStatement(this, gate(), sql, effect)));
  }

  @Override
  public void commit() throws SQLException {
    endTransaction(SqlEffect.COMMIT, "commit;");
  }

  @Override
  public void rollback() throws SQLException {
    endTransaction(SqlEffect.ROLLBACK, "rollback;");
  }

  @Override
  public void setAutoCommit(boolean automatic) throws SQLException {
    if (automatic == getAutoCommit()) {
      return;
    }
    refuseIfLent();
    boolean done = false;
    try {
      if (automatic) {
        run(SqlEffect.COMMIT, () -> super.setAutoCommit(true));
      } else {
        gate().begin(SqlEffect.of(transactionPrefix()), () -> super.setAutoCommit(false));
      }
      done = true;
    } finally {
      // sqlite-jdbc switches before it commits or begins, whatever comes of that.
      if (!done) {
        getConnectionConfig().setAutoCommit(!inTransaction());
      }
    }
  }

  @Override
  public Savepoint setSavepoint() throws SQLException {
    return gate().run(SqlEffect.SAVEPOINT, super::setSavepoint);
  }

  @Override
  public Savepoint setSavepoint(String name) throws SQLException {
    return gate().run(SqlEffect.SAVEPOINT, () -> super.setSavepoint(name));
  }

  @Override
  public void releaseSavepoint(Savepoint savepoint) throws SQLException {
    run(SqlEffect.RELEASE, () -> super.releaseSavepoint(savepoint));
  }

  /** SQLite closes the schema's file for this, as it does for a DETACH. */
  @Override
  public void deserialize(String schema, byte[] content) throws SQLException {
    gate()
        .run(
            SqlEffect.DETACH,
            Optional.of(schema),
            () -> {
              super.deserialize(schema, content);
              return true;
            },
            () -> true);
  }

  /** True on a halted database too, or a pool would swap the halt for a silent reopen. */
  @Override
  public boolean isValid(int timeout) throws SQLException {
    return !isClosed() && !gate().spent();
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return type.isInstance(this) || (type == GuardedDatabase.class && address.file().isPresent());
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    if (type != GuardedDatabase.class || address.file().isEmpty()) {
      return type.cast(this);
    }
    Path main =
        mainSeat()
            .map(connectionGuard -> connectionGuard.files().main())
            .orElse(address.file().get());
    return type.cast(PooledDatabase.behind(bootstrap, main, address));
  }

  @Override
  public void close() throws SQLException {
    synchronized (this) {
      if (isClosed()) {
        return;
      }
      refuseIfLent();
      try {
        for (Execution execution : List.copyOf(unfinished)) {
          execution.finish();
        }
      } finally {
        connectionGuards.close(super::close);
        OpenConnections.closed(this);
      }
    }
  }

  /** Runs a callback that may use the connection, but not end its transaction or its life. */
  public <T extends @Nullable Object> T lend(Work<T> work) throws SQLException {
    Set<Statement> outer = lentStatements;
    Set<Statement> statements = ConcurrentHashMap.newKeySet();
    lentStatements = statements;
    getConnectionConfig().setAutoCommit(false);
    gate().lent(true);
    try {
      T result = work.apply(this);
      if (!inTransaction()) {
        throw StatementInterceptor.rolledBack();
      }
      return result;
    } finally {
      gate().lent(outer != null);
      getConnectionConfig().setAutoCommit(outer == null);
      lentStatements = outer;
      for (Statement statement : statements) {
        statement.close();
      }
    }
  }

  /**
   * Runs one statement of walguard's own through the guard, for less than a JDBC statement costs.
   */
  public void executeInternal(String sql) throws SQLException {
    checkOpen();
    run(SqlEffect.of(sql), () -> getDatabase().exec(sql, false));
  }

  /** Past the guard: it is asked after a commit, when it is too late to refuse. */
  synchronized long lastInsertRowid() throws SQLException {
    if (lastRowid == null) {
      lastRowid = new JDBC4PreparedStatement(this, "SELECT last_insert_rowid()");
    }
    return Sql.value(lastRowid, (db, handle) -> db.column_long(handle, 0));
  }

  /**
   * Keeps a repair from closing the connection, and says false if it is closed or of no more use.
   */
  public synchronized boolean reserve() throws SQLException {
    if (gate().spent()) {
      close();
    }
    reserved = !isClosed();
    return reserved;
  }

  public synchronized void unreserve() {
    reserved = false;
  }

  public Optional<ConnectionGuard> mainSeat() {
    return connectionGuards.all().stream()
        .filter(place -> place.schema().equals("main"))
        .map(AttachedGuards.GuardedSchema::connectionGuard)
        .findFirst();
  }

  boolean uses(Path database) {
    return connectionGuards.all().stream()
        .anyMatch(place -> place.connectionGuard().files().main().equals(database));
  }

  synchronized void closeIfIdle() throws SQLException {
    if (!reserved && unfinished.isEmpty() && !gate().hasUncommittedWrites()) {
      closedForRepair = true;
      close();
    }
  }

  @Override
  protected void checkOpen() throws SQLException {
    if (closedForRepair && isClosed()) {
      throw new SQLException(
          "This connection was closed for a repair of its database. Open a new one.", UNUSABLE);
    }
    super.checkOpen();
  }

  /** Whether a transaction begun by SQL or JDBC is open. */
  public boolean inTransaction() {
    return gate().inTransaction();
  }

  Set<Execution> unfinished() {
    return unfinished;
  }

  void closed(Statement statement) {
    if (lentStatements != null) {
      lentStatements.remove(statement);
    }
  }

  private <S extends Statement> S opened(S statement) {
    if (lentStatements != null && !gate().nested()) {
      lentStatements.add(statement);
    }
    return statement;
  }

  /** As sqlite-jdbc does it, but the guard looks before the next transaction begins. */
  private void endTransaction(SqlEffect effect, String sql) throws SQLException {
    refuseIfLent();
    if (getAutoCommit()) {
      throw new SQLException("database in auto-commit mode");
    }
    synchronized (this) {
      AtomicBoolean ended = new AtomicBoolean();
      try {
        run(
            effect,
            () -> {
              getDatabase().exec(sql, false);
              ended.set(true);
            });
      } finally {
        if (ended.get()) {
          beginNext();
        }
      }
    }
  }

  /**
   * The last transaction is over, so a busy lock must not look like its failure. The first write
   * will ask again.
   */
  private void beginNext() throws SQLException {
    setFirstStatementExecuted(false);
    try {
      begin(transactionPrefix());
      setCurrentTransactionMode(getConnectionConfig().getTransactionMode());
    } catch (SQLException e) {
      begin("begin;");
      setCurrentTransactionMode(SQLiteConfig.TransactionMode.DEFERRED);
    }
  }

  private void begin(String sql) throws SQLException {
    gate().begin(SqlEffect.of(sql), () -> getDatabase().exec(sql, false));
  }

  private void run(SqlEffect effect, ConnectionGuard.Closing<SQLException> step)
      throws SQLException {
    gate()
        .run(
            effect,
            () -> {
              step.close();
              return true;
            });
  }

  private void refuseIfLent() throws SQLException {
    if (lentStatements != null) {
      throw StatementInterceptor.notYours();
    }
  }

  private StatementInterceptor gate() {
    return Objects.requireNonNull(interceptor);
  }
}
