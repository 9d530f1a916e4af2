package dev.walguard.ports.runtime;

import java.time.Duration;
import java.time.Instant;

/** The clock. */
public interface Time {
  Instant now();

  /** A reading that only moves forward, for measuring. */
  long nanos();

  /** Waits. An interrupt does not cut it short, and stays set. */
  void pause(Duration duration);
}
