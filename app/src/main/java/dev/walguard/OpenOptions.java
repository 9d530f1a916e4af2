package dev.walguard;

import dev.walguard.model.JournalMode;
import java.time.Duration;
import java.util.Map;
import org.immutables.value.Value;

/** How {@link WalGuard#open(Path, OpenOptions)} opens a database. */
@Value.Immutable
public interface OpenOptions {
  /** The defaults. */
  static OpenOptions defaults() {
    return builder().build();
  }

  /** Starts from the defaults. */
  static ImmutableOpenOptions.Builder builder() {
    return ImmutableOpenOptions.builder();
  }

  /** By default a new database gets WAL wherever that is safe. */
  @Value.Default
  default JournalMode journalMode() {
    return JournalMode.AUTOMATIC;
  }

  /** A read-only open creates no database, and works where walguard cannot protect a writer. */
  @Value.Default
  default boolean readOnly() {
    return false;
  }

  /** How long a read or write waits for its turn before it fails with {@code locked}: 30 s. */
  @Value.Default
  default Duration deadline() {
    return Duration.ofSeconds(30);
  }

  /** How many reads can run at once: 4. */
  @Value.Default
  default int readers() {
    return 4;
  }

  /** Whether a deleted WAL is put back at once if that is safe, as with {@code onLoss=heal}: no. */
  @Value.Default
  default boolean healOnLoss() {
    return false;
  }

  /**
   * Whether the database is saved if it is deleted while it is open: yes. Turn it off for data that
   * has to be gone once it is deleted.
   */
  @Value.Default
  default boolean saveDeleted() {
    return true;
  }

  /**
   * Whether writes that come together share one transaction, each in a savepoint: no. It is the
   * fastest way for many threads, but the work may then run on another writer's thread, and again
   * if another's failure has rolled it back. So it must do nothing but run statements on its
   * connection, and set no pragma.
   */
  @Value.Default
  default boolean sharedTransactions() {
    return false;
  }

  /** When to check for damage: never. */
  @Value.Default
  default Check check() {
    return Check.NEVER;
  }

  /** The largest file that is checked in full before the open returns: 2 GiB. */
  @Value.Default
  default long fullCheckLimit() {
    return 2L << 30;
  }

  /** The time between checks in the background: 30 minutes. */
  @Value.Default
  default Duration checkInterval() {
    return Duration.ofMinutes(30);
  }

  /**
   * Whether to check at open and, if that finds damage, try one repair that loses nothing. If there
   * is none, the database opens as it is, and the listeners are told.
   */
  @Value.Default
  default boolean repairAtOpen() {
    return false;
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
    if (properties().containsKey("journal_mode")) {
      throw new IllegalArgumentException("set journalMode(), not the journal_mode property");
    }
  }
}
