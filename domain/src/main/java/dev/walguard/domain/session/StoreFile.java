package dev.walguard.domain.session;

import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.sessions.SessionRows;
import java.io.IOException;

/** What the file at a store's path says of itself. One that cannot be read says nothing. */
public final class StoreFile {
  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;

  public StoreFile(Ports ports, DescriptorCache descriptorCache, DatabaseFiles db) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
  }

  /** A database that is named by mistake is not for a store to repair. */
  public boolean saysItIsAStore() {
    try (DescriptorCache.Lease main = descriptorCache.lease(ports, db.main(), false)) {
      return ports.tools().images().header(main.file()).applicationId()
          == SessionRows.APPLICATION_ID;
    } catch (IOException e) {
      return false;
    }
  }

  /** A path that never was a store is a mistake, and nothing to spool for. */
  public boolean isNoDatabase() {
    try (DescriptorCache.Lease main = descriptorCache.lease(ports, db.main(), false)) {
      return ports.headers().database(main.file()).isEmpty() && ports.schemas().read(db).isEmpty();
    } catch (IOException e) {
      return false;
    }
  }
}
