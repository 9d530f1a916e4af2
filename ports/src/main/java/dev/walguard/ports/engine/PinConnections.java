package dev.walguard.ports.engine;

import java.io.IOException;
import java.nio.file.Path;

/**
 * For systems where a descriptor cannot have locks of its own: keeps a database in use through
 * SQLite.
 */
public interface PinConnections {
  /**
   * A read-only connection that has joined the WAL. While it is open no close can checkpoint, and
   * its own never does.
   */
  PinConnection open(Path database) throws IOException;

  /** Such a connection. */
  interface PinConnection extends AutoCloseable {
    @Override
    void close() throws IOException;
  }
}
