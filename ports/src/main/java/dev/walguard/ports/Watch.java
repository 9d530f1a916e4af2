package dev.walguard.ports;

import java.io.InterruptedIOException;

/** Follows long work, and can stop it. It may be asked from several threads. */
public interface Watch {
  /** Follows nothing and never stops. */
  Watch NONE = (stage, done, total) -> {};

  /** {@code total} is zero if it is not known. */
  void report(String stage, long done, long total);

  default boolean cancelled() {
    return false;
  }

  /** Reports, then throws if the work is to stop. */
  default void step(String stage, long done, long total) throws InterruptedIOException {
    report(stage, done, total);
    if (cancelled()) {
      throw new InterruptedIOException("cancelled");
    }
  }
}
