package dev.walguard.domain.generation;

import dev.walguard.model.Holder;

/**
 * The result of checking whether the database files that a process has open are still at their
 * paths and undamaged.
 */
public sealed interface GenerationStatus {
  /** The paths still name the open files, and no damage was found. */
  record Intact() implements GenerationStatus {}

  /** The {@code -wal} or {@code -shm} was deleted or renamed. */
  record SidecarLost(Holder.Role role) implements GenerationStatus {}

  /**
   * The {@code -wal} was truncated or overwritten in place, and lacks commits that it had.
   *
   * @param salts the salts that it should have
   * @param frames how many committed frames it should have
   */
  record WalDamaged(long salts, long frames) implements GenerationStatus {}

  /**
   * The {@code -shm} was truncated or overwritten in place. The WAL still has every commit.
   *
   * @param size the length that processes may have mapped
   */
  record IndexDamaged(long size) implements GenerationStatus {}

  /**
   * The path no longer names the main file that was opened, or that file was overwritten in place.
   */
  record Replaced(How how) implements GenerationStatus {}

  /** The ways to lose a main file. */
  enum How {
    REMOVED("deleted"),
    RENAMED_OVER("replaced by another file"),
    COPIED_OVER("overwritten");

    public final String description;

    How(String words) {
      this.description = words;
    }
  }
}
