package dev.walguard.ports.sessions;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** Messages that a halted store could not take, in its side folder. */
public interface Spool {
  /** After a crash the batch is whole or not listed. Returns its file. */
  Path add(DatabaseFiles store, Ownership ownership, Batch batch) throws IOException;

  /** Oldest first. */
  List<Path> list(DatabaseFiles store) throws IOException;

  Batch read(Path file) throws IOException;

  /** Does nothing if it is gone already. */
  void remove(Path file) throws IOException;

  /** One append, with the sessions that it was to create if need be. */
  record Batch(Instant time, List<Session> sessions, List<Message> messages) {}
}
