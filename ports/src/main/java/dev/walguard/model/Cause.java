package dev.walguard.model;

import java.util.Arrays;
import java.util.Optional;

/**
 * The cause of an error or of a halt. walguard's own error messages start with the {@link #code} in
 * brackets.
 */
public enum Cause {
  /** A live {@code -wal} or {@code -shm} was deleted or renamed. */
  DELETED_WAL("deleted_wal"),
  /** The database file was deleted, renamed over or copied over while it was open. */
  REPLACED("replaced"),
  /** The file's structure is damaged. */
  CORRUPT("corrupt"),
  /** A full-text index is damaged; the rows that it indexes are not. */
  FTS_INDEX("fts_index"),
  /** Another connection holds a conflicting lock. */
  LOCKED("locked"),
  /** The volume or a quota is full. */
  DISK_FULL("disk_full"),
  /** The files or the connection may not be written. */
  READ_ONLY("read_only"),
  /** The operating system could not do what was asked. */
  IO("io"),
  /** The data violates a constraint of the schema. */
  CONSTRAINT("constraint"),
  /** The database needs a collation, function, tokenizer or module that is not loaded. */
  MISSING_EXTENSION("missing_extension"),
  /** None of the above. */
  UNKNOWN("unknown");

  private final String code;

  Cause(String code) {
    this.code = code;
  }

  /** The name in messages and JSON, such as {@code deleted_wal}. */
  public String code() {
    return code;
  }

  /** The cause with this code, if there is one. */
  public static Optional<Cause> ofCode(String code) {
    return Arrays.stream(values()).filter(cause -> cause.code().equals(code)).findFirst();
  }
}
