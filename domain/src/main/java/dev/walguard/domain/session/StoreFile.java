package dev.walguard.domain.session;

import dev.walguard.domain.generation.MainFileHeaders;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.sessions.SessionRows;
import dev.walguard.ports.store.SchemaMaps;
import java.io.IOException;

/**
 * Reads the header of the file at a session store's path, to tell whether it is a store. Both tests
 * return false if the file cannot be read.
 */
public final class StoreFile {
  private final MainFileHeaders mainFileHeaders;
  private final SchemaMaps schemaMaps;

  public StoreFile(MainFileHeaders mainFileHeaders, SchemaMaps schemaMaps) {
    this.mainFileHeaders = mainFileHeaders;
    this.schemaMaps = schemaMaps;
  }

  /**
   * Whether the header marks the file as a session store. A store must not repair another database
   * that was named by mistake.
   */
  public boolean hasStoreApplicationId(DatabaseFiles db) {
    try {
      return mainFileHeaders.readAsFound(db.main()).applicationId() == SessionRows.APPLICATION_ID;
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Whether the file has no database header, and no schema map shows that it ever was a database.
   * Such a path is a mistake, so messages are not spooled for it.
   */
  public boolean isNoDatabase(DatabaseFiles db) {
    try {
      return mainFileHeaders.read(db.main()).isEmpty() && schemaMaps.read(db).isEmpty();
    } catch (IOException e) {
      return false;
    }
  }
}
