package dev.walguard.domain;

import java.io.IOException;

/**
 * Runs cleanup or another optional step, and only logs its I/O failure. It is for steps whose
 * failure harms no data and must not be reported as a failure of the main work.
 */
public final class BestEffort {
  /** A step that is allowed to fail. */
  public interface Cleanup {
    void run() throws IOException;
  }

  private BestEffort() {}

  public static void run(Cleanup cleanup) {
    try {
      cleanup.run();
    } catch (IOException e) {
      System.getLogger("dev.walguard").log(System.Logger.Level.DEBUG, "Tidying up failed", e);
    }
  }
}
