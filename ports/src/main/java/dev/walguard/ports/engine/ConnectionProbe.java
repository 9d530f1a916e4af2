package dev.walguard.ports.engine;

import java.util.Optional;

/**
 * Queries a database through the application's own SQLite connection, on behalf of the guard that
 * protects that connection.
 */
public interface ConnectionProbe {
  /**
   * Makes SQLite open the WAL if the database has one, and returns whether the connection now has
   * it open. Unless {@code patient} is set, it waits only briefly for a lock.
   */
  boolean joinWal(boolean patient);

  /**
   * Makes SQLite open the WAL, waiting only briefly. This is cheaper than {@link #joinWal}, because
   * it returns no answer.
   */
  default void touchWal() {
    joinWal(/* patient= */ false);
  }

  /** Runs SQLite's integrity check on the database, through this connection. */
  IntegrityChecker.Inspection inspect();

  /**
   * Whether an FTS5 table lacks one of its shadow tables. FTS5 reports that with the same result
   * code as structural damage.
   */
  boolean lacksFullTextTables();

  /** Whether the connection is known to have neither a temporary nor an attached database. */
  boolean hasOneFile();

  /** Whether the database is known to have no tables besides SQLite's own. */
  boolean hasNoTables();

  /** Empty if there is no schema, or it cannot be read just now. */
  Optional<SchemaMap> schemaMap();

  /**
   * Whether the schema cookie, the user version and the application id are known to be those of
   * this map. This is much cheaper than {@link #schemaMap}.
   */
  default boolean hasVersionsOf(SchemaMap map) {
    return false;
  }
}
