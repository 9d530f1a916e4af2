package dev.walguard.model;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;

/**
 * Something that walguard did or noticed, as delivered to listeners and written to the event log.
 * An event never contains the content of rows.
 *
 * @param location the folder of the capture or copy that the event is about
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
    /** The database was opened, although it lacks commits that are saved in a capture. */
    CAPTURE_WAITING("capture_waiting"),
    /** A deleted WAL was linked back to its path, and the open connections continue to use it. */
    HEALED("healed"),
    /** A retired WAL was put back beside its main file, which had not changed in the meantime. */
    REPLAYED("replayed"),
    /**
     * Every commit of a process that holds a deleted WAL is saved, so the process can be stopped.
     */
    SECURED("secured"),
    /** Retired generations were merged into the database. */
    MERGED("merged"),
    /** A retired generation was discarded at the user's request. */
    DISCARDED("discarded"),
    /** A check found no problem. */
    CHECKED("checked"),
    /** A check found a problem. */
    DAMAGE_FOUND("damage_found"),
    /** A session store has stopped using its damaged search index, and continues without it. */
    SEARCH_DETACHED("search_detached"),
    /** A repair was installed. */
    REPAIRED("repaired"),
    /** A recovery wrote its new file. */
    RECOVERED("recovered"),
    /** A backup was made. */
    BACKED_UP("backed_up"),
    /** A backup or a forensic copy was restored. */
    RESTORED("restored"),
    /** A repair or another job failed, or was cancelled. */
    FAILED("failed"),
    /** The database is empty or missing, although walguard has seen it with tables. */
    EMPTIED("emptied"),
    /** The user has said that the database was emptied on purpose. */
    RESET_ACCEPTED("reset_accepted"),
    /** Rotation has kept an old backup, because the newer ones have far fewer rows. */
    BACKUP_HELD("backup_held"),
    /** This process has begun to record the database's history. */
    FOLLOWING("following"),
    /** Commits were missed, and the history has one entry for all of them. */
    HISTORY_GAP("history_gap"),
    /** Commits are not reaching the history's store. */
    HISTORY_LAGGING("history_lagging"),
    /** The history's store has all commits again. */
    HISTORY_CAUGHT_UP("history_caught_up"),
    /** The history protects less than it could, or has had to be started anew. */
    HISTORY_WARNING("history_warning"),
    /** Changes were taken back. */
    REVERTED("reverted");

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
