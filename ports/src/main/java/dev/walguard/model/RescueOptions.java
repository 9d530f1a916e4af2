package dev.walguard.model;

import java.util.Set;
import org.immutables.value.Value;

/**
 * The options of a rescue, which brings back the commits of retired generations. A generation is a
 * main file with its {@code -wal} and {@code -shm}. It is retired when one of them is deleted or
 * replaced while it is in use.
 */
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
   * Whether to wait until the processes that hold a deleted WAL have stopped. The default is true.
   * Cancelling ends the wait.
   */
  @Value.Default
  default boolean waitForHolders() {
    return true;
  }

  /**
   * Whether to link a deleted WAL back to its path while its program is running, where that is
   * safe. The default is true.
   */
  @Value.Default
  default boolean heal() {
    return true;
  }

  /**
   * The names of generations to merge although a rescue would leave them alone. With {@link
   * #discard}, the names of the only generations to discard.
   */
  Set<String> generations();

  /** Whether to delete the waiting generations, with their commits, permanently. */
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
