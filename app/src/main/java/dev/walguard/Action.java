package dev.walguard;

import java.sql.Connection;
import java.sql.SQLException;

/** A callback that uses a database connection and returns no result. */
@FunctionalInterface
public interface Action {
  /** Does the work. The callback must not keep, close, commit or roll back the connection. */
  void accept(Connection connection) throws SQLException;
}
