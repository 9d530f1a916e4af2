package dev.walguard.ports.runtime;

import java.time.Duration;
import java.time.Instant;

/** Tells the time and waits, so that the domain needs no clock of its own. */
public interface Time {
  Instant now();

  /** A monotonic reading in nanoseconds, for measuring durations. */
  long nanos();

  /** Waits. An interrupt does not cut it short, and stays set. */
  void pause(Duration duration);
}
