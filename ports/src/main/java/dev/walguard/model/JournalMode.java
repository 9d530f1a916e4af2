package dev.walguard.model;

/**
 * The journal mode for a database that walguard opens. A database that is in WAL mode stays in it,
 * whichever value is used.
 */
public enum JournalMode {
  /**
   * A new database gets WAL, except where WAL mode is unsafe: on a network or shared file system,
   * as a file that is mounted alone, and with a SQLite that has the WAL-reset bug. There it gets a
   * rollback journal. An existing one keeps its mode.
   */
  AUTOMATIC,
  /** New and existing databases get WAL, on any file system. */
  WAL,
  /** A new database gets a rollback journal. An existing one keeps its mode. */
  DELETE
}
