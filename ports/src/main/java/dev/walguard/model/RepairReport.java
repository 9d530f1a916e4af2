package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** What a repair or recovery found, did, and lost. */
@Value.Immutable
public interface RepairReport {
  /** How the job ended. A refusal or a failure is thrown as an exception instead. */
  enum Outcome {
    /** Nothing was wrong. */
    HEALTHY,
    /** Repaired, and every row and schema object is accounted for. */
    REPAIRED,
    /** Repaired, with the loss or doubt that {@link RepairReport#account} lists. */
    REPAIRED_WITH_LOSS,
    /**
     * A repair is possible, but would lose what {@link RepairReport#account} lists. Nothing was
     * changed.
     */
    NEEDS_CONSENT
  }

  /** The database, with links resolved. */
  Path database();

  /** How the job ended. After a dry run, this is how the real run would end. */
  Outcome outcome();

  /** Whether this was a dry run, which keeps nothing whatever its outcome. */
  boolean dryRun();

  /** What was wrong, and what could not be checked. */
  List<Finding> findings();

  /** The repair steps that produced the result, in order. */
  List<Rung> rungs();

  /** The rows and schema objects that the result lacks, or that could not be verified. */
  Account account();

  /** The folder that holds the database's files as they were before the repair. */
  Optional<Path> forensicCopy();

  /** The folder that holds a WAL which the repair moved away from the database. */
  Optional<Path> walSetAside();

  /** A backup that has rows which the repair could not recover. */
  Optional<Path> backup();

  /** The new file that a recovery wrote. */
  Optional<Path> output();
}
