package dev.walguard;

import java.sql.Connection;
import java.sql.SQLException;

/** Work that uses a connection and gives no result. */
@FunctionalInterface
public interface Action {
  /** The connection is only lent: it must not be kept, closed, committed or rolled back. */
  void accept(Connection connection) throws SQLException;
}
