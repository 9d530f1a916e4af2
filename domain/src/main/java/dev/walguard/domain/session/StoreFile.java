package dev.walguard.domain.session;

import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.sessions.SessionRows;
import java.io.IOException;

/**
 * Reads the header of the file at a session store's path, to tell whether it is a store. Both tests
 * return false if the file cannot be read.
 */
public final class StoreFile {
  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;

  public StoreFile(Ports ports, DescriptorCache descriptorCache, DatabaseFiles db) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
  }

  /**
   * Whether the header marks the file as a session store. A store must not repair another database
   * that was named by mistake.
   */
  public boolean hasStoreApplicationId() {
    try (DescriptorCache.Lease main = descriptorCache.lease(ports, db.main(), false)) {
      return ports.tools().pageFiles().header(main.file()).applicationId()
          == SessionRows.APPLICATION_ID;
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Whether the file has no database header, and no schema map shows that it ever was a database.
   * Such a path is a mistake, so messages are not spooled for it.
   */
  public boolean isNoDatabase() {
    try (DescriptorCache.Lease main = descriptorCache.lease(ports, db.main(), false)) {
      return ports.headerReader().database(main.file()).isEmpty()
          && ports.schemas().read(db).isEmpty();
    } catch (IOException e) {
      return false;
    }
  }
}
