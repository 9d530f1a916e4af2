package dev.walguard.cli;

/** The exit statuses. */
final class Exit {
  static final int OK = 0;
  static final int READ_THE_REPORT = 1;
  static final int USAGE = 2;
  static final int REFUSED = 3;
  static final int FAILED = 4;

  private Exit() {}
}
