package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** What a rescue found and did. */
@Value.Immutable
public interface RescueReport {
  /** How it ended. A refusal or a failure is an exception instead. */
  enum Outcome {
    /** There is no retired generation. */
    NOTHING_WAITS,
    /** Every commit is back, or was discarded as asked. */
    DONE,
    /** The generations list conflicts or doubts, or one was left waiting. */
    DONE_WITH_DOUBT,
    /**
     * A holder has not stopped. What it has committed so far is saved, and the database is
     * unchanged.
     */
    STILL_HELD,
    /** The database needs a repair first, which loses something. Nothing was changed. */
    NEEDS_CONSENT
  }

  /** The database, with links resolved. */
  Path database();

  /** After a dry run, what the real run's would be once the holders have stopped. */
  Outcome outcome();

  /** Whether nothing was kept, whatever the outcome. */
  boolean dryRun();

  /** What became of each retired generation. */
  List<RescuedGeneration> generations();

  /** Those that have yet to stop. */
  List<Holder> holders();

  /** Captures that cannot be trusted, and what could not be looked at. */
  List<Finding> findings();

  /** The account of a repair that had to come first. */
  Optional<Account> repair();

  /** The folder with the database as it was before a merge. */
  Optional<Path> forensicCopy();
}
