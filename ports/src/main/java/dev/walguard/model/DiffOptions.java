package dev.walguard.model;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.immutables.value.Value;

/**
 * Chooses the changes to show or to take back. Exactly one of {@link #commit}, {@link #since} and
 * {@link #file} must be set.
 */
@Value.Immutable
public interface DiffOptions {
  /** Returns a builder in which nothing is chosen yet. */
  static ImmutableDiffOptions.Builder builder() {
    return ImmutableDiffOptions.builder();
  }

  /** The changes of this commit in the history. */
  OptionalLong commit();

  /** The changes of all recorded commits after this time. */
  Optional<Instant> since();

  /**
   * The changes since this copy was made. It is a backup's folder or any database file, and needs
   * no history.
   */
  Optional<Path> file();

  /** Only the changes to these tables. By default, those to all tables. */
  List<String> tables();

  /** Says where the history is, if the side folder does not. Only its destination and id count. */
  @Value.Default
  default HistoryOptions history() {
    return HistoryOptions.defaults();
  }

  /** Rejects values that make no sense. */
  @Value.Check
  default void validate() {
    if (commit().stream().count() + since().stream().count() + file().stream().count() != 1) {
      throw new IllegalArgumentException("exactly one of commit, since and file must be set");
    }
  }
}
