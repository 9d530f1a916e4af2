package dev.walguard.model;

/** The journal mode for a database that walguard opens. No choice takes a database out of WAL. */
public enum JournalMode {
  /** A new database gets WAL wherever that is safe. An existing one keeps its mode. */
  AUTOMATIC,
  /** New and existing databases get WAL, on any file system. */
  WAL,
  /** A new database gets a rollback journal. An existing one keeps its mode. */
  DELETE
}
