package dev.walguard.model;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.immutables.value.Value;

/**
 * How to repair, recover, back up, restore or undo. Each job reads the options that apply to it.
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

  /** Consent to install a result that has less than the original. */
  @Value.Default
  default boolean acceptLoss() {
    return false;
  }

  /** Do the work on a temporary copy, report, and keep nothing. */
  @Value.Default
  default boolean dryRun() {
    return false;
  }

  /** Try even though repair has failed three times on the same damage. */
  @Value.Default
  default boolean force() {
    return false;
  }

  /** Another copy of the database, or a file of SQL, for schema rows that are lost. */
  Optional<Path> schemaFrom();

  /** A backup whose older copies of lost rows are to be added. */
  Optional<Path> fillFrom();

  /** A folder, usually on another volume, for the forensic copy and scratch. */
  Optional<Path> workDir();

  /** The bytes to leave free. By default 2% of the volume, between 256 MiB and 1 GiB. */
  OptionalLong headroom();

  /** How long to wait for another repair, or for connections to finish: 60 s. */
  @Value.Default
  default Duration lockWait() {
    return Duration.ofSeconds(60);
  }

  /** How many backups to keep in the side folder: 7. */
  @Value.Default
  default int keepBackups() {
    return 7;
  }

  /** Follows the work, and can cancel it. */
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
