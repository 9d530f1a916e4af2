package dev.walguard.model;

import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import org.immutables.value.Value;

/** Chooses a database's history, and the commits in it that a call is about. */
@Value.Immutable
public interface HistoryOptions {
  /**
   * Returns the options for the history that the database's side folder names, and its latest
   * commit.
   */
  static HistoryOptions defaults() {
    return builder().build();
  }

  /** Returns a builder that starts with the default options. */
  static ImmutableHistoryOptions.Builder builder() {
    return ImmutableHistoryOptions.builder();
  }

  /**
   * The folder or {@code s3://bucket/prefix} that holds the history. It is needed only if the side
   * folder is gone.
   */
  Optional<String> destination();

  /**
   * The history's id, or the start of it. It is needed only if the destination has several that fit
   * the database.
   */
  Optional<String> id();

  /** The commit to restore. */
  OptionalLong commit();

  /** Restore the last commit that was recorded at or before this time. */
  Optional<Instant> at();

  /** List only the commits from this time on. */
  Optional<Instant> since();

  /** List only the commits that changed this table. */
  Optional<String> table();

  /** List at most this many commits. The default is 50. */
  @Value.Default
  default int limit() {
    return 50;
  }

  /** Rejects values that make no sense. */
  @Value.Check
  default void validate() {
    if (limit() < 1 || (commit().isPresent() && at().isPresent())) {
      throw new IllegalArgumentException(
          "the limit must be at least 1, and only one of commit and at may be set");
    }
  }
}
