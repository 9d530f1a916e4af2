package dev.walguard;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * A callback that uses a database connection and returns a result. {@link GuardedDatabase#write}
 * and {@link GuardedDatabase#read} run it inside a transaction.
 */
@FunctionalInterface
public interface Work<T extends @Nullable Object> {
  /** Does the work. The callback must not keep, close, commit or roll back the connection. */
  T apply(Connection connection) throws SQLException;
}
