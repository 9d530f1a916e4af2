package dev.walguard.ports;

/** The SQLite connection on whose behalf the guard is working. */
public interface Session {
  /** Makes SQLite open the WAL if the database has one, and says whether it now holds it. */
  boolean joinWal();

  /** Whether SQLite's own check finds damage outside the full-text indexes. */
  boolean findsStructuralDamage();
}
