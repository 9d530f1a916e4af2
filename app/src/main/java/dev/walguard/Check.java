package dev.walguard;

/**
 * The policy for when a database's integrity is checked, set by {@link OpenOptions#check}. If a
 * check finds structural damage, further writes are refused, and reads continue.
 */
public enum Check {
  /** No check runs. Writes are still refused once a statement runs into damage. */
  NEVER,
  /**
   * A full check runs before the open returns, and is then repeated in the background. If the file
   * is larger than {@link OpenOptions#fullCheckLimit}, the open runs only a quick probe, and the
   * first full check starts in the background at once.
   */
  AT_OPEN,
  /** A full check starts in the background at once, and is then repeated at intervals. */
  IN_BACKGROUND
}
