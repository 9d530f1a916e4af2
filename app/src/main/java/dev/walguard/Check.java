package dev.walguard;

/** When a database that is being opened is checked for damage. Damage halts writes; reads go on. */
public enum Check {
  /** Not at all. Damage halts writes when a statement meets it. */
  NEVER,
  /**
   * In full before the open returns, and then in the background at intervals. Above the size limit
   * the open only probes the file, and the first full check starts in the background at once.
   */
  AT_OPEN,
  /** In the background: at once, and then at intervals. */
  IN_BACKGROUND
}
