package dev.walguard.internal.jdbc;

import dev.walguard.WalGuardException;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Objects;

/** The exceptions of a batch that is run an entry at a time. */
final class Batches {
  private Batches() {}

  /** Once entries have run, the caller must be told how many. */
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

  /** What sqlite-jdbc would have thrown had it run the whole batch. */
  static SQLException failedAt(int entry, long[] changes, BatchUpdateException failure) {
    Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
    return new BatchUpdateException(
        "batch entry " + entry + ": " + cause.getMessage(), null, 0, changes, cause);
  }
}
