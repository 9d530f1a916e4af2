package dev.walguard.ports.sessions;

import dev.walguard.model.sessions.Message;
import dev.walguard.model.sessions.Session;
import dev.walguard.ports.engine.IntegrityChecker;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Reads session stores, and reads and formats the files that sessions are imported from and
 * exported to.
 */
public interface SessionFiles {
  /** The maximum length of one line of JSON Lines, in bytes. */
  int MAX_LINE_LENGTH = 64 << 20;

  /** Runs the work on a store, in one read transaction. */
  <T> T read(Path store, IntegrityChecker.Reading reading, Work<T> work) throws IOException;

  /** Copies a pipe, to its end, into an empty file. */
  void drain(Path pipe, Path file) throws IOException;

  /** Passes the sessions and messages of a JSON Lines file to the reader, in the file's order. */
  void readLines(Path file, Reader reader) throws IOException;

  /**
   * Passes the sessions of a private copy of a Hermes Agent database to the reader, and then its
   * messages.
   */
  void readHermes(Path copy, HermesReader reader) throws IOException;

  /** Formats a session as one line of JSON, without a line terminator. */
  String line(Session session);

  String line(Message message);

  /** Work on a store's rows. */
  interface Work<T> {
    T run(SessionRows rows) throws IOException;
  }

  /**
   * Receives the sessions and messages of a file. {@code where} names the line or row, for error
   * messages.
   */
  interface Reader {
    void session(Session session, String where) throws IOException;

    void message(Message message, String where) throws IOException;
  }

  /** Receives the rows of a Hermes Agent database. */
  interface HermesReader {
    void session(Session session, String where) throws IOException;

    void message(HermesMessage row, String where) throws IOException;

    /** Receives a column that holds values and was not read, as {@code table.column}. */
    void unreadColumn(String column);
  }

  /**
   * A row of Hermes Agent's table of messages.
   *
   * @param message the message, whose content is the text of {@code storedContent}
   * @param storedContent the content as Hermes stored it, which may be structured
   * @param active whether Hermes still sends the message to the model
   * @param compacted whether Hermes has replaced the message with a summary
   */
  record HermesMessage(Message message, String storedContent, boolean active, boolean compacted) {}

  /** Thrown for a file that is not in the expected format. The message says where and why. */
  final class BadInput extends IOException {
    private static final long serialVersionUID = 1;

    public BadInput(String message) {
      super(message);
    }
  }
}
