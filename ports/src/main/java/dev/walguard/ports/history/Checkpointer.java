package dev.walguard.ports.history;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Opens the short-lived SQLite connections with which a recorder checkpoints a database. They
 * commit nothing.
 */
public interface Checkpointer {
  /**
   * Opens an existing database, and makes SQLite open its WAL, which that creates if there is none.
   */
  Session open(Path database) throws IOException;

  /**
   * Connections to one database. If nobody else has that open, closing them checkpoints and removes
   * its WAL.
   */
  interface Session extends AutoCloseable {
    /** Begins a read transaction, beyond whose last commit nobody can checkpoint. */
    void beginRead() throws IOException;

    /** Begins a write transaction, and returns whether the lock could be had within this time. */
    boolean beginWrite(Duration timeout) throws IOException;

    /** Ends the transaction, if there is one. */
    void end() throws IOException;

    /**
     * Copies what it can from the WAL to the main file, without waiting, and whatever transaction
     * is open.
     */
    void checkpoint() throws IOException;

    /** Checkpoints and empties the WAL, unless anyone is using it. This takes the write lock. */
    void truncate() throws IOException;

    @Override
    void close() throws IOException;
  }
}
