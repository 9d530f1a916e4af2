package dev.walguard.domain.recording;

import java.time.Duration;

/**
 * Where and how a database's history is recorded.
 *
 * @param destination the result of {@link Destinations#normalize}
 * @param retention how long a commit stays restorable
 * @param spoolLimit how many bytes may wait in the side folder for the store
 */
public record RecordingSettings(
    String destination, Duration retention, long spoolLimit, Writers writers) {

  /** What the recorder may ask of the database's writers, so that the WAL can restart. */
  public enum Writers {
    /** Nothing. Commits can then be missed. */
    UNDISTURBED,
    /** It may take SQLite's write lock for a moment. */
    LOCKED_OUT,
    /**
     * Guarded writers wait at the {@link WriteGate}. If others write too, it takes the write lock.
     */
    GUARDED
  }
}
