package dev.walguard.ports.fs;

/** A file's numeric owner and group, and its permission bits. */
public record Ownership(int user, int group, int mode) {
  /** For a file that stays with whoever creates it, and that nobody else may read. */
  public static final Ownership PRIVATE = new Ownership(-1, -1, 0600);
}
