package dev.walguard;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Work that uses a connection and gives a result. */
@FunctionalInterface
public interface Work<T extends @Nullable Object> {
  /** The connection is only lent: it must not be kept, closed, committed or rolled back. */
  T apply(Connection connection) throws SQLException;
}
