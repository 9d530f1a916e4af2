package dev.walguard.model;

import java.util.Set;
import org.immutables.value.Value;

/** How to rescue retired generations. */
@Value.Immutable
public interface RescueOptions {
  /** The defaults. */
  static RescueOptions defaults() {
    return builder().build();
  }

  /** Starts from the defaults. */
  static ImmutableRescueOptions.Builder builder() {
    return ImmutableRescueOptions.builder();
  }

  /**
   * Whether to wait for the processes that hold a deleted WAL to stop: yes. Cancelling ends the
   * wait.
   */
  @Value.Default
  default boolean waitForHolders() {
    return true;
  }

  /** Whether a deleted WAL is linked back under its running program where that is safe: yes. */
  @Value.Default
  default boolean heal() {
    return true;
  }

  /** Generations to merge although they would be left alone, or the only ones to discard. */
  Set<String> generations();

  /** Drop the generations that wait, and their commits, for good. */
  @Value.Default
  default boolean discard() {
    return false;
  }

  /**
   * The options that all jobs share: progress, dry run, disk space, and consent should the database
   * need a repair first.
   */
  @Value.Default
  default RepairOptions job() {
    return RepairOptions.defaults();
  }
}
