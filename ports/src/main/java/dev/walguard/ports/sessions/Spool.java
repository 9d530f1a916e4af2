package dev.walguard.ports.sessions;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/**
 * Keeps the messages that a halted session store could not accept, in its side folder, until they
 * can be replayed.
 */
public interface Spool {
  /**
   * Saves a batch, and returns its file. After a crash, the batch is either complete or not listed.
   */
  Path add(DatabaseFiles store, Ownership ownership, Batch batch) throws IOException;

  /** Lists the files of the waiting batches, oldest first. */
  List<Path> list(DatabaseFiles store) throws IOException;

  Batch read(Path file) throws IOException;

  /** Does nothing if it is gone already. */
  void remove(Path file) throws IOException;

  /** The messages of one append, with the sessions to create for them if those do not exist. */
  record Batch(Instant time, List<Session> sessions, List<Message> messages) {}
}
