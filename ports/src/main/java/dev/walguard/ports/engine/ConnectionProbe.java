package dev.walguard.ports.engine;

import java.util.Optional;

/** The SQLite connection on whose behalf the guard is working. */
public interface ConnectionProbe {
  /**
   * Makes SQLite open the WAL if the database has one, and says whether it now holds it. Unless
   * {@code patient}, it waits only a moment for a lock.
   */
  boolean joinWal(boolean patient);

  /** The same, briefly, and for less where the answer is not needed. */
  default void touchWal() {
    joinWal(false);
  }

  /** Whether SQLite's own check finds damage outside the full-text indexes. */
  boolean findsStructuralDamage();

  /** FTS5 reports a missing shadow table with the code of structural damage. */
  boolean lacksFullTextTables();

  /** Whether it is known to have neither a temporary nor an attached database. */
  boolean hasOneFile();

  /** Whether it is known to have no tables besides SQLite's own. */
  boolean hasNoTables();

  /** Empty if there is no schema, or it cannot be read just now. */
  Optional<SchemaMap> schemaMap();
}
