package dev.walguard.internal.jdbc;

import dev.walguard.WalGuardException;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Objects;

/** Builds the exceptions for a JDBC batch that walguard runs one entry at a time. */
final class Batches {
  private Batches() {}

  /**
   * Returns the exception for an entry that walguard refused. If earlier entries have run, it is a
   * {@link BatchUpdateException}, which gives the caller their update counts.
   */
  static SQLException refusedAt(int entry, long[] changes, WalGuardException refusal) {
    return entry == 0
        ? refusal
        : new BatchUpdateException(
            refusal.getMessage(),
            refusal.getSQLState(),
            refusal.getErrorCode(),
            Arrays.copyOf(changes, entry),
            refusal);
  }

  /**
   * Returns the exception that sqlite-jdbc would have thrown for this entry if it had run the whole
   * batch itself.
   */
  static SQLException failedAt(int entry, long[] changes, BatchUpdateException failure) {
    Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
    return new BatchUpdateException(
        "batch entry " + entry + ": " + cause.getMessage(), null, 0, changes, cause);
  }
}
