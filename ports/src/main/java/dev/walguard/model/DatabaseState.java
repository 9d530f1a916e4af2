package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Whether a guarded database is in service.
 *
 * @param halt why writes are refused, if they are
 * @param message the refusal's text
 * @param captures where this process has saved the retired WAL, oldest first
 */
public record DatabaseState(Optional<Cause> halt, Optional<String> message, List<Path> captures) {
  /** Nothing is wrong. */
  public static final DatabaseState LIVE =
      new DatabaseState(Optional.empty(), Optional.empty(), List.of());

  /** Whether writes are accepted. */
  public boolean writable() {
    return halt.isEmpty();
  }

  /** Whether reads are accepted. They go on in a corrupt database, and stop in a retired one. */
  public boolean readable() {
    return halt.isEmpty() || halt.get() == Cause.CORRUPT;
  }
}
