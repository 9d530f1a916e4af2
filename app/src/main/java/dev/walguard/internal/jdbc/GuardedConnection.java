package dev.walguard.internal.jdbc;

import dev.walguard.GuardedDatabase;
import dev.walguard.Work;
import dev.walguard.domain.guard.ConnectionGuard;
import dev.walguard.domain.recording.Recording;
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
 * A JDBC connection whose statements pass through the {@link StatementInterceptor}. It extends
 * sqlite-jdbc's connection instead of wrapping it, so that code which casts the connection, or gets
 * it from a statement or the metadata, is still guarded.
 */
public final class GuardedConnection extends JDBC4Connection {
  /** The SQL state when SQLite has rolled back the transaction of a callback. */
  public static final String ROLLED_BACK = "40000";

  /** The SQL state that tells a connection pool to replace the connection. */
  static final String UNUSABLE = "08003";

  private final OpenConnections openConnections;
  private final ConnectionFactory.DatabaseView databaseView;
  private final JdbcUrl jdbcUrl;
  private final AttachedGuards connectionGuards;
  private final Set<Execution> pendingWrites = ConcurrentHashMap.newKeySet();

  /** Null while sqlite-jdbc's constructor applies the properties. */
  private final @Nullable StatementInterceptor interceptor;

  /** The statements that the current callback has left open, or null if no callback is running. */
  private @Nullable Set<Statement> lentStatements;

  private @Nullable JDBC4PreparedStatement lastRowid;
  private Sql.@Nullable Order beforeClose;
  private boolean reserved;
  private volatile boolean closedForRepair;

  GuardedConnection(
      FileGuards fileGuards,
      OpenConnections openConnections,
      ConnectionFactory.DatabaseView databaseView,
      JdbcUrl jdbcUrl,
      Properties properties)
      throws SQLException {
    // Tools choose their SQL dialect by the URL in the metadata.
    super(JdbcUrl.SQLITE + jdbcUrl.name(), jdbcUrl.nameToOpen(), properties);
    this.openConnections = openConnections;
    this.databaseView = databaseView;
    this.jdbcUrl = jdbcUrl;
    this.connectionGuards = new AttachedGuards(fileGuards, this, jdbcUrl.openMode());
    this.interceptor = new StatementInterceptor(this, connectionGuards);
    addCommitListener(interceptor);
  }

  AttachedGuards guards() {
    return connectionGuards;
  }

  /**
   * A recorder does the checkpoints, so the connection's own are put off unless the URL sets them.
   */
  void setHistory(ConnectionHistory history) throws SQLException {
    interceptor().setHistory(history);
    if (history.hasJoined() && !jdbcUrl.properties().containsKey("wal_autocheckpoint")) {
      new Sql(this).run("PRAGMA wal_autocheckpoint = " + Recording.AUTOCHECKPOINT_FRAMES);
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
        interceptor()
            .run(
                ofPreparing, () -> new GuardedPreparedStatement(this, interceptor(), sql, effect)));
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
        interceptor().begin(SqlEffect.of(transactionPrefix()), () -> super.setAutoCommit(false));
      }
      done = true;
    } finally {
      // sqlite-jdbc changes its auto-commit flag before it commits or begins, and leaves it changed
      // if that fails.
      if (!done) {
        getConnectionConfig().setAutoCommit(!inTransaction());
      }
    }
  }

  @Override
  public Savepoint setSavepoint() throws SQLException {
    return interceptor().run(SqlEffect.SAVEPOINT, super::setSavepoint);
  }

  @Override
  public Savepoint setSavepoint(String name) throws SQLException {
    return interceptor().run(SqlEffect.SAVEPOINT, () -> super.setSavepoint(name));
  }

  @Override
  public void releaseSavepoint(Savepoint savepoint) throws SQLException {
    run(SqlEffect.RELEASE, () -> super.releaseSavepoint(savepoint));
  }

  /** Treated as a DETACH, because SQLite closes the schema's file here too. */
  @Override
  public void deserialize(String schema, byte[] content) throws SQLException {
    interceptor()
        .run(
            SqlEffect.DETACH,
            Optional.of(schema),
            () -> {
              super.deserialize(schema, content);
              return true;
            },
            () -> true);
  }

  /**
   * Returns true on a halted database too. Otherwise a pool would replace the connection, and the
   * application would never see the halt.
   */
  @Override
  public boolean isValid(int timeout) throws SQLException {
    return !isClosed() && !interceptor().isConnectionUnusable();
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return type.isInstance(this) || (type == GuardedDatabase.class && jdbcUrl.file().isPresent());
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    if (type != GuardedDatabase.class || jdbcUrl.file().isEmpty()) {
      return type.cast(this);
    }
    Path main =
        mainGuard()
            .map(connectionGuard -> connectionGuard.files().main())
            .orElse(jdbcUrl.file().get());
    return type.cast(databaseView.of(main, jdbcUrl));
  }

  @Override
  public void close() throws SQLException {
    synchronized (this) {
      if (isClosed()) {
        return;
      }
      refuseIfLent();
      try {
        for (Execution execution : List.copyOf(pendingWrites)) {
          execution.finish();
        }
      } finally {
        Sql.Order action = beforeClose;
        beforeClose = null;
        if (action != null) {
          action.run();
        }
        interceptor().endHistory();
        connectionGuards.close(super::close);
        openConnections.closed(this);
      }
    }
  }

  /** Sets an action that runs once, just before the connection is closed. */
  public synchronized void beforeClose(Sql.Order action) {
    beforeClose = action;
  }

  /**
   * Runs a callback that may use this connection, but may not commit, roll back or close it.
   * Statements that the callback leaves open are closed afterwards.
   */
  public <T extends @Nullable Object> T lend(Work<T> work) throws SQLException {
    boolean wasLent = interceptor().isLent();
    boolean wasAutoCommit = getConnectionConfig().isAutoCommit();
    return closingStatementsAfter(
        connection -> {
          getConnectionConfig().setAutoCommit(false);
          interceptor().lent(/* toCallback= */ true);
          try {
            T result = work.apply(connection);
            if (!inTransaction()) {
              throw StatementInterceptor.rolledBackError();
            }
            return result;
          } finally {
            interceptor().lent(wasLent);
            getConnectionConfig().setAutoCommit(wasAutoCommit);
          }
        });
  }

  /** Runs a callback on this connection, and then closes the statements that it has left open. */
  public <T extends @Nullable Object> T closingStatementsAfter(Work<T> work) throws SQLException {
    Set<Statement> outer = lentStatements;
    Set<Statement> statements = ConcurrentHashMap.newKeySet();
    lentStatements = statements;
    try {
      return work.apply(this);
    } finally {
      lentStatements = outer;
      for (Statement statement : statements) {
        statement.close();
      }
    }
  }

  /**
   * Runs one of walguard's own statements with the guard's checks, at less cost than a JDBC
   * statement.
   */
  public void executeInternal(String sql) throws SQLException {
    checkOpen();
    run(SqlEffect.of(sql), () -> getDatabase().exec(sql, false));
  }

  /**
   * Returns the rowid of the last insert. The query skips the guard, because it runs after the
   * commit, when it is too late to refuse.
   */
  synchronized long lastInsertRowid() throws SQLException {
    if (lastRowid == null) {
      lastRowid = new JDBC4PreparedStatement(this, "SELECT last_insert_rowid()");
    }
    return Sql.value(lastRowid, (db, handle) -> db.column_long(handle, 0));
  }

  /**
   * Marks the connection as in use, so that a repair does not close it. Returns false if the
   * connection is closed, or is unusable and has now been closed.
   */
  public synchronized boolean reserve() throws SQLException {
    if (interceptor().isConnectionUnusable()) {
      close();
    }
    reserved = !isClosed();
    return reserved;
  }

  public synchronized void unreserve() {
    reserved = false;
  }

  public Optional<ConnectionGuard> mainGuard() {
    return connectionGuards.all().stream()
        .filter(guarded -> guarded.schema().equals("main"))
        .map(AttachedGuards.GuardedSchema::connectionGuard)
        .findFirst();
  }

  boolean uses(Path database) {
    return connectionGuards.all().stream()
        .anyMatch(guarded -> guarded.connectionGuard().files().main().equals(database));
  }

  synchronized void closeIfIdle() throws SQLException {
    if (!reserved && pendingWrites.isEmpty() && !interceptor().hasUncommittedWrites()) {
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

  /** Whether a callback of {@link #lend} is running. */
  public boolean isLent() {
    return interceptor().isLent();
  }

  /** Whether a transaction begun by SQL or JDBC is open. */
  public boolean inTransaction() {
    return interceptor().inTransaction();
  }

  /** Whether a transaction is open in which something may have been written. */
  public boolean hasUncommittedWrites() {
    return interceptor().hasUncommittedWrites();
  }

  Set<Execution> pendingWrites() {
    return pendingWrites;
  }

  void closed(Statement statement) {
    if (lentStatements != null) {
      lentStatements.remove(statement);
    }
  }

  private <S extends Statement> S opened(S statement) {
    if (lentStatements != null && !interceptor().isInsideStatement()) {
      lentStatements.add(statement);
    }
    return statement;
  }

  /**
   * Commits or rolls back, and begins the next transaction, as sqlite-jdbc does. The difference is
   * that the guard checks the files between the two steps.
   */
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
   * Begins the next transaction. If the write lock is busy, it begins a deferred transaction
   * instead of throwing, because the caller would take an error to mean that the commit failed. The
   * first write then asks for the lock again.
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
    interceptor().begin(SqlEffect.of(sql), () -> getDatabase().exec(sql, false));
  }

  private void run(SqlEffect effect, ConnectionGuard.SqliteCall<SQLException> step)
      throws SQLException {
    interceptor()
        .run(
            effect,
            () -> {
              step.close();
              return true;
            });
  }

  private void refuseIfLent() throws SQLException {
    if (interceptor != null && interceptor.isLent()) {
      throw StatementInterceptor.forbiddenInCallbackError();
    }
  }

  private StatementInterceptor interceptor() {
    return Objects.requireNonNull(interceptor);
  }
}
