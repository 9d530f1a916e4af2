package dev.walguard.domain.guard;

import dev.walguard.ports.engine.ConnectionProbe;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.runtime.Time;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Decides when a guard reads a database's schema and stores it for a later salvage. A small schema
 * is stored after each change. A large one is stored in at most a twentieth of the running time, so
 * that creating thousands of tables does not take quadratic time.
 */
final class SchemaRecorder {
  private static final int SMALL_SCHEMA_OBJECTS = 48;
  private static final int PAUSE_TO_WORK_RATIO = 20;

  private final Time time;
  private final Consumer<SchemaMap> store;
  private volatile Optional<SchemaMap> recorded = Optional.empty();
  private volatile boolean inherited;
  private volatile long nextRecording;

  /** {@code store} is called while {@link #recorded} is still the previous map. */
  SchemaRecorder(Time time, Consumer<SchemaMap> store) {
    this.time = time;
    this.store = store;
  }

  Optional<SchemaMap> recorded() {
    return recorded;
  }

  /**
   * Takes over the map of the previous guard if it is still current, and returns whether it was.
   */
  boolean inherit(Optional<SchemaMap> previous, ConnectionProbe probe, boolean walMode) {
    if (previous.filter(map -> map.wal() == walMode && probe.hasVersionsOf(map)).isPresent()) {
      recorded = previous;
      inherited = true;
    }
    return inherited;
  }

  void record(ConnectionProbe probe) {
    long start = time.nanos();
    inherited = false;
    Optional<SchemaMap> current = probe.schemaMap();
    if (current.isPresent()) {
      store.accept(current.get());
      recorded = current;
    }
    long end = time.nanos();
    nextRecording = end + PAUSE_TO_WORK_RATIO * (end - start);
  }

  /** Records the schema unless that has to wait. Returns whether it did. */
  boolean recordIfDue(ConnectionProbe probe) {
    boolean due =
        inherited
            || recorded.filter(map -> map.rows().size() > SMALL_SCHEMA_OBJECTS).isEmpty()
            || time.nanos() - nextRecording >= 0;
    if (due) {
      record(probe);
    }
    return due;
  }

  /** Records the schema before the last close, unless the inherited map is still current. */
  void recordAtClose(ConnectionProbe probe, boolean walMode) {
    if (!inherited
        || recorded.filter(map -> map.wal() == walMode && probe.hasVersionsOf(map)).isEmpty()) {
      record(probe);
    }
  }
}
