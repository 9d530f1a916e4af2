package dev.walguard.torture;

/** How a story is played. */
enum Way {
  /** Without walguard. The other ways are compared with this one. */
  PLAIN,
  /** The application opens its database through {@code jdbc:walguard:}. */
  DRIVER,
  /** The programs use plain SQLite, and {@code walguard watch} is running. */
  WATCH,
  /** The programs use plain SQLite, and the user runs {@code walguard rescue} afterwards. */
  RESCUE
}
