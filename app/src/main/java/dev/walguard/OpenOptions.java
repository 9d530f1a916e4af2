package dev.walguard;

import dev.walguard.model.JournalMode;
import java.time.Duration;
import java.util.Map;
import org.immutables.value.Value;

/** The settings with which {@link WalGuard#open(Path, OpenOptions)} opens a database. */
@Value.Immutable
public interface OpenOptions {
  /** Returns the default options. */
  static OpenOptions defaults() {
    return builder().build();
  }

  /** Returns a builder that starts with the default options. */
  static ImmutableOpenOptions.Builder builder() {
    return ImmutableOpenOptions.builder();
  }

  /** The journal mode to use. By default, a new database uses WAL mode wherever that is safe. */
  @Value.Default
  default JournalMode journalMode() {
    return JournalMode.AUTOMATIC;
  }

  /**
   * Whether to open the database read-only. A read-only open creates no database, and also works on
   * systems where walguard cannot protect a writer. The default is false.
   */
  @Value.Default
  default boolean readOnly() {
    return false;
  }

  /**
   * How long a read or write waits for a connection or a lock before it fails with the cause {@code
   * locked}. The default is 30 seconds.
   */
  @Value.Default
  default Duration deadline() {
    return Duration.ofSeconds(30);
  }

  /** How many reads can run at once. The default is 4. */
  @Value.Default
  default int readers() {
    return 4;
  }

  /**
   * Whether a deleted WAL is linked back at once if that is safe, as with the JDBC option {@code
   * onLoss=heal}. The default is false.
   */
  @Value.Default
  default boolean healOnLoss() {
    return false;
  }

  /**
   * Whether a copy of the database is saved if it is deleted while it is open. The default is true.
   * Turn it off for data that has to be gone once it is deleted.
   */
  @Value.Default
  default boolean saveDeleted() {
    return true;
  }

  /**
   * Whether concurrent writes share one transaction, each in its own savepoint. The default is
   * false.
   *
   * <p>This is the fastest setting for many threads. But the work may then run on another writer's
   * thread, and may run a second time if another writer's failure has rolled it back. The work must
   * therefore do nothing but run statements on its connection, and must set no pragma.
   */
  @Value.Default
  default boolean sharedTransactions() {
    return false;
  }

  /** When to check the database for damage. The default is {@link Check#NEVER}. */
  @Value.Default
  default Check check() {
    return Check.NEVER;
  }

  /**
   * The size in bytes of the largest file that is checked in full before the open returns. The
   * default is 2 GiB.
   */
  @Value.Default
  default long fullCheckLimit() {
    return 2L << 30;
  }

  /** The time between checks in the background. The default is 30 minutes. */
  @Value.Default
  default Duration checkInterval() {
    return Duration.ofMinutes(30);
  }

  /**
   * Whether to check the database at open and, if it is damaged, try one repair that loses nothing.
   * If no such repair is possible, the database opens unrepaired, and the listeners are told. The
   * default is false.
   */
  @Value.Default
  default boolean repairAtOpen() {
    return false;
  }

  /**
   * The folder or {@code s3://bucket/prefix} in which this process records every commit, other
   * processes' too. The default is empty, for no history. S3 needs the dependency {@code
   * walguard-adapters-s3}.
   */
  @Value.Default
  default String history() {
    return "";
  }

  /** How long a commit stays in the history. The default is seven days. */
  @Value.Default
  default Duration historyRetention() {
    return Duration.ofDays(7);
  }

  /**
   * How many bytes may wait in the side folder while the history's store is slow or down. The
   * default is 512 MiB.
   */
  @Value.Default
  default long historySpoolLimit() {
    return 512L << 20;
  }

  /** Properties of sqlite-jdbc for every connection, such as {@code foreign_keys}. */
  Map<String, String> properties();

  /** Rejects values that make no sense. */
  @Value.Check
  default void validate() {
    if (readers() < 1 || deadline().isNegative()) {
      throw new IllegalArgumentException(
          "readers must be at least 1, and the deadline not negative");
    }
    if (checkInterval().compareTo(Duration.ZERO) <= 0) {
      throw new IllegalArgumentException("the check interval must be positive");
    }
    if (historyRetention().compareTo(Duration.ZERO) <= 0 || historySpoolLimit() < 1 << 20) {
      throw new IllegalArgumentException(
          "the history's retention must be positive, and its spool limit at least 1 MiB");
    }
    if (properties().containsKey("journal_mode")) {
      throw new IllegalArgumentException("set journalMode(), not the journal_mode property");
    }
  }
}
