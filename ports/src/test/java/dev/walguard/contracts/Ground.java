package dev.walguard.contracts;

import dev.walguard.ports.engine.ConnectionProbe;
import dev.walguard.ports.sessions.SessionFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * What a contract needs in order to stage its cases: an empty folder, the adapters, and a SQLite.
 */
public interface Ground {
  Path folder();

  <T> T port(Class<T> port);

  /** Whether a held file can lose its name, and its holders and their locks can be seen. */
  boolean seesHolders();

  /** An existing file is emptied first, and keeps its identity. */
  void write(Path file, byte[] bytes) throws IOException;

  byte[] read(Path file) throws IOException;

  boolean exists(Path path);

  void symlink(Path name, Path target) throws IOException;

  /** All that has been logged. */
  String eventLog() throws IOException;

  /** This process's SQLite opens the database, creating it if need be. */
  Client connect(Path database) throws IOException;

  /** Another process opens the file until the test ends. Returns its pid. */
  long holdElsewhere(Path file) throws IOException;

  /** Runs the work on a store, creating an empty file for it if need be, and commits. */
  <T> T inStore(Path store, SessionFiles.Work<T> work) throws IOException;

  /** A connection. */
  interface Client extends AutoCloseable {
    void run(String script) throws IOException;

    /** Each row's values between bars. */
    List<String> rows(String table) throws IOException;

    void checkpoint() throws IOException;

    ConnectionProbe own();

    @Override
    void close() throws IOException;
  }
}
