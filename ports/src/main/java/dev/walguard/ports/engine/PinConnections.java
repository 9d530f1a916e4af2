package dev.walguard.ports.engine;

import java.io.IOException;
import java.nio.file.Path;

/**
 * Keeps a database in use through a SQLite connection, so that no other connection checkpoints it
 * on closing. It is for systems where a descriptor cannot have locks of its own.
 */
public interface PinConnections {
  /**
   * Opens a read-only connection that has the WAL open. While it is open, closing another
   * connection cannot checkpoint. Closing this connection never checkpoints.
   */
  PinConnection open(Path database) throws IOException;

  /** A connection that blocks the checkpoint at close for as long as it is open. */
  interface PinConnection extends AutoCloseable {
    @Override
    void close() throws IOException;
  }
}
