package dev.walguard.cli;

/** The exit codes of the {@code walguard} command. */
final class Exit {
  static final int OK = 0;

  /** A problem was found, or the job finished with loss or doubt. */
  static final int READ_THE_REPORT = 1;

  static final int USAGE = 2;
  static final int REFUSED = 3;
  static final int FAILED = 4;

  private Exit() {}
}
