package dev.walguard.model;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A quick summary of one database. It is made without a full check.
 *
 * @param problems what needs attention
 * @param lastCheck when {@code watch} last checked the database in full
 * @param historyLag for how long the oldest commit has waited to reach the history; empty if there
 *     is no history
 * @param recording whether a process records the history now
 * @param bytesUsed the space that walguard's own files take, apart from the history's store
 */
public record DatabaseStatus(
    Path database,
    List<Finding> problems,
    Optional<Instant> lastCheck,
    Optional<Instant> lastBackup,
    Optional<Duration> historyLag,
    boolean recording,
    boolean watched,
    long bytesUsed) {
  public boolean needsAttention() {
    return !problems.isEmpty();
  }
}
