package dev.walguard.domain;

import java.io.IOException;

/** For tidying up, whose failure harms no data and must not be taken for a failure of the work. */
public final class BestEffort {
  /** Something to try. */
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
