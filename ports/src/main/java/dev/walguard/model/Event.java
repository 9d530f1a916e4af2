package dev.walguard.model;

import java.nio.file.Path;
import java.time.Instant;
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
    REFUSED("refused"),
    /** Writes are refused from now on. */
    HALTED("halted"),
    /** A halt was lifted. */
    RESUMED("resumed"),
    /** A retired WAL was saved. */
    CAPTURED("captured"),
    /** A retired WAL could not be saved yet. */
    CAPTURE_FAILED("capture_failed"),
    /** The database was opened although it lacks commits that wait in a capture. */
    CAPTURE_WAITING("capture_waiting"),
    /** A lost WAL has its path again, and the same connections carry on. */
    HEALED("healed"),
    /** A retired WAL was put back beside its untouched main file. */
    REPLAYED("replayed"),
    /** All that a deleted WAL's holder has committed is saved, and it can be stopped. */
    SECURED("secured"),
    /** Retired generations were merged into the database. */
    MERGED("merged"),
    /** A retired generation was dropped, as asked. */
    DISCARDED("discarded"),
    /** A check found no problem. */
    CHECKED("checked"),
    /** A check found a problem. */
    DAMAGE_FOUND("damage_found"),
    /** A session store has given up its damaged search index, and goes on without. */
    SEARCH_DETACHED("search_detached"),
    /** A repair was installed. */
    REPAIRED("repaired"),
    /** A recovery wrote its new file. */
    RECOVERED("recovered"),
    /** A backup was made. */
    BACKED_UP("backed_up"),
    /** A backup or a forensic copy was put back. */
    RESTORED("restored"),
    /** A repair or another job failed, or was cancelled. */
    FAILED("failed"),
    /** The database is empty or missing, although walguard has seen it with tables. */
    EMPTIED("emptied"),
    /** The user has said that the database was emptied on purpose. */
    RESET_ACCEPTED("reset_accepted"),
    /** Rotation has kept an old backup, because the newer ones have far fewer rows. */
    BACKUP_HELD("backup_held");

    private final String code;

    Type(String code) {
      this.code = code;
    }

    /** The name in the event log, such as {@code capture_failed}. */
    public String code() {
      return code;
    }
  }
}
