package dev.walguard.model;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

/**
 * Something that walguard did or noticed. It never holds row content.
 *
 * @param location the capture or copy that the event is about
 */
public record Event(
    Instant time,
    Type type,
    Path database,
    Optional<Cause> cause,
    String message,
    Optional<Path> location) {

  /** The kinds of event. Later releases may add more. */
  public enum Type {
    /** An open, a repair or another job was refused. */
    REFUSED,
    /** Writes are refused from now on. */
    HALTED,
    /** A halt was lifted. */
    RESUMED,
    /** A retired WAL was saved. */
    CAPTURED,
    /** A retired WAL could not be saved yet. */
    CAPTURE_FAILED,
    /** The database was opened although it lacks commits that wait in a capture. */
    CAPTURE_WAITING,
    /** A lost WAL has its path again, and the same connections carry on. */
    HEALED,
    /** A retired WAL was put back beside its untouched main file. */
    REPLAYED,
    /** All that a deleted WAL's holder has committed is saved, and it can be stopped. */
    SECURED,
    /** Retired generations were merged into the database. */
    MERGED,
    /** A retired generation was dropped, as asked. */
    DISCARDED,
    /** A check found no problem. */
    CHECKED,
    /** A check found a problem. */
    DAMAGE_FOUND,
    /** A session store has given up its damaged search index, and goes on without. */
    SEARCH_DETACHED,
    /** A repair was installed. */
    REPAIRED,
    /** A recovery wrote its new file. */
    RECOVERED,
    /** A backup was made. */
    BACKED_UP,
    /** A backup or a forensic copy was put back. */
    RESTORED,
    /** A repair or another job failed, or was cancelled. */
    FAILED;

    /** The name in the event log, such as {@code capture_failed}. */
    public String code() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
