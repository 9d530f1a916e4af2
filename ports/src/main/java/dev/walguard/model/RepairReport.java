package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** What a repair or recovery found, did, and lost. */
@Value.Immutable
public interface RepairReport {
  /** How it ended. A refusal or a failure is an exception instead. */
  enum Outcome {
    /** Nothing was wrong. */
    HEALTHY,
    /** Repaired, and every row and schema object is accounted for. */
    REPAIRED,
    /** Repaired with the loss or doubt that the account lists. */
    REPAIRED_WITH_LOSS,
    /** A repair exists, but loses what the account lists. Nothing was changed. */
    NEEDS_CONSENT
  }

  /** The database, with links resolved. */
  Path database();

  /** After a dry run, what the real run's would be. */
  Outcome outcome();

  /** Whether nothing was kept, whatever the outcome. */
  boolean dryRun();

  /** What was wrong, and what could not be checked. */
  List<Finding> findings();

  /** The steps that led to the result, in order. */
  List<Rung> rungs();

  /** What the result lacks. */
  Account account();

  /** The folder with the bytes as they were. */
  Optional<Path> forensicCopy();

  /** The folder with a WAL that was taken away. */
  Optional<Path> walSetAside();

  /** The backup that has rows which are lost here. */
  Optional<Path> backup();

  /** The new file of a recovery. */
  Optional<Path> output();
}
