package dev.walguard.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.ConnectionEvent;
import javax.sql.ConnectionEventListener;
import javax.sql.PooledConnection;
import javax.sql.StatementEventListener;
import org.jspecify.annotations.Nullable;

/**
 * A guarded connection that belongs to an application server's pool, and is used through one handle
 * at a time. sqlite-jdbc's class for this would tell the pool that a handle is closed before it has
 * rolled back, and would not report a connection that a repair has closed.
 */
public final class GuardedPooledConnection implements PooledConnection {
  private final GuardedConnection connection;
  private final List<ConnectionEventListener> listeners = new CopyOnWriteArrayList<>();
  private final Set<Statement> statements = ConcurrentHashMap.newKeySet();
  private volatile @Nullable Handle current;

  public GuardedPooledConnection(GuardedConnection connection) {
    this.connection = connection;
  }

  /** Returns a new handle. An earlier one that is still open is rolled back, and stops working. */
  @Override
  public Connection getConnection() throws SQLException {
    current = null;
    if (!resetIfUsable()) {
      SQLException error = unusable();
      reportError(error);
      throw error;
    }
    Handle handle = new Handle();
    current = handle;
    return (Connection)
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Connection.class}, handle);
  }

  @Override
  public void close() throws SQLException {
    current = null;
    connection.close();
  }

  @Override
  public void addConnectionEventListener(ConnectionEventListener listener) {
    listeners.add(listener);
  }

  @Override
  public void removeConnectionEventListener(ConnectionEventListener listener) {
    listeners.remove(listener);
  }

  /** Statements are not pooled, so there are no such events. */
  @Override
  public void addStatementEventListener(StatementEventListener listener) {}

  @Override
  public void removeStatementEventListener(StatementEventListener listener) {}

  /**
   * Closes the last handle's statements, rolls back any open transaction, and returns whether the
   * connection can be used again.
   */
  private boolean resetIfUsable() throws SQLException {
    for (Statement statement : List.copyOf(statements)) {
      statements.remove(statement);
      statement.close();
    }
    if (connection.isValid(0)) {
      if (connection.inTransaction()) {
        connection.executeInternal("ROLLBACK");
      }
      connection.getConnectionConfig().setAutoCommit(true);
    }
    return connection.isValid(0);
  }

  private void track(Statement opened) throws SQLException {
    for (Iterator<Statement> each = statements.iterator(); each.hasNext(); ) {
      if (each.next().isClosed()) {
        each.remove();
      }
    }
    statements.add(opened);
  }

  private void reportError(SQLException error) {
    listeners.forEach(
        listener -> listener.connectionErrorOccurred(new ConnectionEvent(this, error)));
  }

  private static SQLException unusable() {
    return new SQLException(
        "This connection is closed or can no longer be used. Open a new one.",
        GuardedConnection.UNUSABLE);
  }

  /** Forwards the calls on one handle to the connection, until that handle is closed. */
  private final class Handle implements InvocationHandler {
    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
        throws Throwable {
      boolean open = equals(current);
      return switch (method.getName()) {
        case "equals" -> proxy == Objects.requireNonNull(arguments)[0];
        case "hashCode" -> hashCode();
        case "toString" -> "A handle on a pooled walguard connection";
        case "isClosed" -> !open || connection.isClosed();
        case "isValid" -> open && connection.isValid(0);
        case "close" -> {
          if (open) {
            release();
          }
          yield null;
        }
        default -> {
          if (!open) {
            throw unusable();
          }
          yield forward(method, arguments);
        }
      };
    }

    private void release() throws SQLException {
      current = null;
      try {
        if (!resetIfUsable()) {
          reportError(unusable());
          return;
        }
      } catch (SQLException e) {
        reportError(e);
        throw e;
      }
      ConnectionEvent event = new ConnectionEvent(GuardedPooledConnection.this);
      listeners.forEach(listener -> listener.connectionClosed(event));
    }

    private @Nullable Object forward(Method method, Object @Nullable [] arguments)
        throws Throwable {
      try {
        Object result = method.invoke(connection, arguments);
        if (result instanceof Statement statement) {
          track(statement);
        }
        return result;
      } catch (InvocationTargetException e) {
        if (e.getCause() instanceof SQLException error && !connection.isValid(0)) {
          current = null;
          reportError(error);
        }
        throw Objects.requireNonNull(e.getCause());
      }
    }
  }
}
