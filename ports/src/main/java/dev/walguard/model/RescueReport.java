package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** What a rescue found and did. */
@Value.Immutable
public interface RescueReport {
  /** How the rescue ended. A refusal or a failure is thrown as an exception instead. */
  enum Outcome {
    /** There is no retired generation. */
    NOTHING_WAITS,
    /** Every commit is back, or was discarded as asked. */
    DONE,
    /** The generations list conflicts or doubts, or one was left waiting. */
    DONE_WITH_DOUBT,
    /**
     * A process still holds a deleted WAL. Its commits so far are saved, and the database is
     * unchanged.
     */
    STILL_HELD,
    /** The database needs a repair first, which loses something. Nothing was changed. */
    NEEDS_CONSENT
  }

  /** The database, with links resolved. */
  Path database();

  /**
   * How the rescue ended. After a dry run, this is how the real run would end once the holders have
   * stopped.
   */
  Outcome outcome();

  /** Whether this was a dry run, which keeps nothing whatever its outcome. */
  boolean dryRun();

  /** What became of each retired generation. */
  List<RescuedGeneration> generations();

  /** The holders that are still running. */
  List<Holder> holders();

  /** Captures that cannot be trusted, and notes on what could not be inspected. */
  List<Finding> findings();

  /** The loss report of a repair, if the database had to be repaired first. */
  Optional<Account> repair();

  /** The folder with the database as it was before a merge. */
  Optional<Path> forensicCopy();
}
