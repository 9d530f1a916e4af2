package dev.walguard;

import dev.walguard.model.Cause;
import dev.walguard.model.Setback;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/**
 * Thrown when walguard refuses an operation or fails to complete it. The message starts with the
 * cause in brackets, then says what happened, what walguard did, and what to do. SQLite's own
 * errors are not of this type. It extends sqlite-jdbc's exception, so code that catches that one
 * catches this one too.
 */
public class WalGuardException extends SQLiteException {
  /** The SQL state of an error that came after the commit: the write may well be kept. */
  public static final String IN_DOUBT = "40003";

  /**
   * The SQL state of work that was refused because the database's files were deleted, replaced or
   * damaged. Nothing was committed, and {@link #cause} says which of those it was.
   */
  public static final String HALTED = "58W00";

  private static final long serialVersionUID = 2;

  private final @Nullable String sqlState;

  private final Cause cause;

  private final Setback setback;

  /** Creates an exception for an operation that was refused. */
  public WalGuardException(Cause cause, String explanation, @Nullable Throwable underlying) {
    this(Setback.REFUSED, cause, explanation, underlying);
  }

  /**
   * Creates an exception without an SQL state. Its error code is the primary result code of SQLite
   * that is closest to the cause.
   */
  public WalGuardException(
      Setback setback, Cause cause, String explanation, @Nullable Throwable underlying) {
    this(setback, cause, explanation, null, underlying);
  }

  /** Creates an exception with an SQL state, such as {@link #IN_DOUBT}. */
  @SuppressWarnings("this-escape") // SQLiteException has no constructor that takes a cause.
  public WalGuardException(
      Setback setback,
      Cause cause,
      String explanation,
      @Nullable String sqlState,
      @Nullable Throwable underlying) {
    super("[" + cause.code() + "] " + explanation, resultCode(cause));
    super.initCause(underlying);
    this.sqlState = sqlState;
    this.cause = cause;
    this.setback = setback;
  }

  /**
   * The kind of failure: the operation was refused, failed, or was given bad input such as a
   * missing file.
   */
  public Setback setback() {
    return setback;
  }

  @Override
  public @Nullable String getSQLState() {
    return sqlState;
  }

  /** Why the work was not done. */
  public Cause cause() {
    return cause;
  }

  private static SQLiteErrorCode resultCode(Cause cause) {
    return switch (cause) {
      case DELETED_WAL, REPLACED, IO -> SQLiteErrorCode.SQLITE_IOERR;
      case CORRUPT, FTS_INDEX -> SQLiteErrorCode.SQLITE_CORRUPT;
      case LOCKED -> SQLiteErrorCode.SQLITE_BUSY;
      case DISK_FULL -> SQLiteErrorCode.SQLITE_FULL;
      case READ_ONLY -> SQLiteErrorCode.SQLITE_READONLY;
      case CONSTRAINT -> SQLiteErrorCode.SQLITE_CONSTRAINT;
      case MISSING_EXTENSION, UNKNOWN -> SQLiteErrorCode.SQLITE_ERROR;
    };
  }
}
