package dev.walguard.internal.pool;

import dev.walguard.Work;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A way for writers that come together to wait for the disk once. */
interface GroupCommit {
  /** Returns once the work is as durable as the connection's own setting would make it. */
  <T extends @Nullable Object> T write(Deadline deadline, Work<T> work) throws SQLException;
}
