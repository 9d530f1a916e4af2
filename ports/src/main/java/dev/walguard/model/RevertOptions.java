package dev.walguard.model;

import org.immutables.value.Value;

/** The settings of a revert. */
@Value.Immutable
public interface RevertOptions {
  /** Returns a builder that starts with the default options, for these changes. */
  static ImmutableRevertOptions.Builder builder(DiffOptions changes) {
    return ImmutableRevertOptions.builder().changes(changes);
  }

  /** The changes to take back. */
  DiffOptions changes();

  /**
   * Whether to bring back only the rows that the database lacks, and to update and delete nothing.
   * It needs {@link DiffOptions#file}.
   */
  @Value.Default
  default boolean missingOnly() {
    return false;
  }

  /**
   * Whether to copy the conflicting rows to side tables and revert the rest. By default, a conflict
   * keeps anything from being changed.
   */
  @Value.Default
  default boolean setAside() {
    return false;
  }

  /** The dry run, the progress callback and the work folder. */
  @Value.Default
  default RepairOptions job() {
    return RepairOptions.defaults();
  }

  /** Rejects values that make no sense. */
  @Value.Check
  default void validate() {
    if (missingOnly() && changes().file().isEmpty()) {
      throw new IllegalArgumentException("missingOnly needs a file to compare with");
    }
  }
}
