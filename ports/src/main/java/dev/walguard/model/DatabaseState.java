package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Whether a database that was opened through walguard accepts reads and writes.
 *
 * @param halt the reason why writes are refused; empty if they are accepted
 * @param message the text of the error that a refused write gets
 * @param captures the folders in which this process has saved the retired WAL, oldest first
 */
public record DatabaseState(Optional<Cause> halt, Optional<String> message, List<Path> captures) {
  /** Nothing is wrong. */
  public static final DatabaseState LIVE =
      new DatabaseState(Optional.empty(), Optional.empty(), List.of());

  /** Whether writes are accepted. */
  public boolean writable() {
    return halt.isEmpty();
  }

  /**
   * Whether reads are accepted. A corrupt database can still be read, but one whose files were
   * deleted or replaced cannot.
   */
  public boolean readable() {
    return halt.isEmpty() || halt.get() == Cause.CORRUPT;
  }
}
