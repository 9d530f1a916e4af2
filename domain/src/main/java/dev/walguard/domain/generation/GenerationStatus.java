package dev.walguard.domain.generation;

import dev.walguard.model.Holder;

/** Whether the paths still name the generation that is held. */
public sealed interface GenerationStatus {
  /** They do. */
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

  /** The main file is not the one that was opened, or no longer holds what it held. */
  record Replaced(How how) implements GenerationStatus {}

  /** The ways to lose a main file. */
  enum How {
    REMOVED("deleted"),
    RENAMED_OVER("replaced by another file"),
    COPIED_OVER("overwritten");

    public final String words;

    How(String words) {
      this.words = words;
    }
  }
}
