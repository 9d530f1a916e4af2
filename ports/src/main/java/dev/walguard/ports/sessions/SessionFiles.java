package dev.walguard.ports.sessions;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.engine.IntegrityChecker;
import java.io.IOException;
import java.nio.file.Path;

/** Reads and writes the files that sessions travel in. */
public interface SessionFiles {
  /** The most bytes of one line of JSON Lines. */
  int MAX_LINE_LENGTH = 64 << 20;

  /** Runs the work on a store, in one read transaction. */
  <T> T read(Path store, IntegrityChecker.Reading reading, Work<T> work) throws IOException;

  /** Copies a pipe, to its end, into an empty file. */
  void drain(Path pipe, Path file) throws IOException;

  /** Hands over what a file of JSON Lines holds, in its order. */
  void readLines(Path file, Reader reader) throws IOException;

  /** Hands over the sessions of a private copy of a Hermes Agent database, then its messages. */
  void readHermes(Path copy, Reader reader) throws IOException;

  /** One line of JSON, without its end. */
  String line(Session session);

  String line(Message message);

  /** Work on a store's rows. */
  interface Work<T> {
    T run(SessionRows rows) throws IOException;
  }

  /** Takes what a file holds. {@code where} names the line or row. */
  interface Reader {
    void session(Session session, String where) throws IOException;

    void message(Message message, boolean active, String where) throws IOException;
  }

  /** The input is not what it has to be. The message says where and why. */
  final class BadInput extends IOException {
    private static final long serialVersionUID = 1;

    public BadInput(String message) {
      super(message);
    }
  }
}
