package dev.walguard.internal.pool;

import dev.walguard.Work;
import dev.walguard.internal.jdbc.GuardedConnection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Commits concurrent writes so that they wait for one sync to disk instead of one each. */
interface GroupCommit {
  /**
   * Runs the work in a transaction. Returns once the commit is as durable as the connection's
   * {@code synchronous} setting would make it.
   */
  <T extends @Nullable Object> T write(Deadline deadline, Work<T> work) throws SQLException;

  /** Undoes any change that group commit has made to the settings of the writing connection. */
  default void restoreSettings(GuardedConnection writer) throws SQLException {}
}
