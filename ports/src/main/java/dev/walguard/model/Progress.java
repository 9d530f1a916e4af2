package dev.walguard.model;

import java.io.InterruptedIOException;

/**
 * Receives the progress of a long job, and can cancel the job. It may be called from more than one
 * thread.
 */
@FunctionalInterface
public interface Progress {
  /** Ignores progress, and never cancels. */
  Progress NONE = (stage, done, total) -> {};

  /** Reports how far a stage of the job has come. {@code total} is zero if it is not known. */
  void update(String stage, long done, long total);

  /**
   * Return true to stop the work with the database unchanged. Interrupting the thread that started
   * the work does the same. The last step, which installs the result, is not interrupted.
   */
  default boolean cancelled() {
    return false;
  }

  /**
   * Calls {@link #update}, and then throws if the work is to stop. Walguard calls this between its
   * steps.
   */
  default void step(String stage, long done, long total) throws InterruptedIOException {
    update(stage, done, total);
    if (cancelled()) {
      throw new InterruptedIOException("cancelled");
    }
  }
}
