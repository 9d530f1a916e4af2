package dev.walguard.internal.jdbc;

import dev.walguard.domain.recording.Recording;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The histories that this process records. A database's recording begins with the first connection
 * that asks for it, and ends with the last. A process must have exactly one instance.
 */
public final class Recordings {
  /**
   * One database's recording. Its monitor guards its fields, and makes a connection wait until an
   * earlier recording has ended.
   */
  private static final class Shared {
    volatile @Nullable Recording recording;
    String destination = "";
    int connections;
    boolean ended;
  }

  private final Map<Path, Shared> byDatabase = new ConcurrentHashMap<>();
  private volatile boolean exiting;

  /**
   * Returns the database's recording, which {@code start} begins if there is none. Each call needs
   * a {@link #leave}.
   */
  Recording join(Path database, String destination, Supplier<Recording> start) throws SQLException {
    while (true) {
      Shared shared = byDatabase.computeIfAbsent(database, unused -> new Shared());
      synchronized (shared) {
        if (shared.ended) {
          continue;
        }
        Recording recording = shared.recording;
        if (recording == null) {
          recording = start.get();
          shared.recording = recording;
          shared.destination = destination;
        } else if (!shared.destination.equals(destination)) {
          throw new SQLException(
              "The history of %s goes to %s already. All connections of a process must name the same place."
                  .formatted(database, shared.destination));
        }
        shared.connections++;
        return recording;
      }
    }
  }

  void leave(Path database) {
    Shared shared = Objects.requireNonNull(byDatabase.get(database));
    synchronized (shared) {
      if (--shared.connections == 0) {
        try {
          Objects.requireNonNull(shared.recording).close();
        } finally {
          shared.ended = true;
          byDatabase.remove(database);
        }
      }
    }
  }

  /** Empty if this process does not record the database. */
  public Optional<Recording> find(Path database) {
    return Optional.ofNullable(byDatabase.get(database)).map(shared -> shared.recording);
  }

  /**
   * Stores all commits so far. Other shutdown hooks may still commit, and each such commit is then
   * stored before it returns.
   */
  public void beforeExit() {
    exiting = true;
    byDatabase.keySet().forEach(database -> find(database).ifPresent(Recording::flush));
  }

  boolean isExiting() {
    return exiting;
  }
}
