package dev.walguard.model;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.immutables.value.Value;

/**
 * The options of every job on a database, despite the name: repair, recover, backup, restore, undo
 * and, through {@link RescueOptions#job}, rescue. Each job reads the options that apply to it, and
 * ignores the others.
 */
@Value.Immutable
public interface RepairOptions {
  /** The defaults. */
  static RepairOptions defaults() {
    return builder().build();
  }

  /** Starts from the defaults. */
  static ImmutableRepairOptions.Builder builder() {
    return ImmutableRepairOptions.builder();
  }

  /**
   * Whether a result that lacks some of the original's data may be installed. The default is false.
   */
  @Value.Default
  default boolean acceptLoss() {
    return false;
  }

  /** Whether to work on a temporary copy and report the result, without keeping anything. */
  @Value.Default
  default boolean dryRun() {
    return false;
  }

  /** Whether to try again even though repair has failed three times on the same damage. */
  @Value.Default
  default boolean force() {
    return false;
  }

  /**
   * Another copy of the database, or a SQL script, from which to take the definitions of lost
   * schema objects.
   */
  Optional<Path> schemaFrom();

  /** A backup from which to add older versions of the rows that were lost. */
  Optional<Path> fillFrom();

  /**
   * A folder, usually on another volume, for temporary files and for the forensic copy (the
   * database's bytes as they were before the job).
   */
  Optional<Path> workDir();

  /** The bytes to leave free. By default 2% of the volume, between 256 MiB and 1 GiB. */
  OptionalLong headroom();

  /**
   * How long to wait for another repair, or for connections to finish. The default is 60 seconds.
   */
  @Value.Default
  default Duration lockWait() {
    return Duration.ofSeconds(60);
  }

  /** How many backups to keep in the side folder. The default is 7. */
  @Value.Default
  default int keepBackups() {
    return 7;
  }

  /**
   * A folder, usually on another disk, for this backup and all later ones. The side folder
   * remembers it.
   */
  @Value.Default
  @SuppressWarnings("immutables:untype") // An abstract method would break existing implementations.
  default Optional<Path> backupDir() {
    return Optional.empty();
  }

  /** Receives the job's progress, and can cancel the job. */
  @Value.Default
  default Progress progress() {
    return Progress.NONE;
  }

  /** Rejects values that make no sense. */
  @Value.Check
  default void validate() {
    if (keepBackups() < 1 || headroom().orElse(0) < 0 || lockWait().isNegative()) {
      throw new IllegalArgumentException(
          "keep at least 1 backup, and give no negative headroom or wait");
    }
  }
}
