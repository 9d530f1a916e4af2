package dev.walguard.internal;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.ports.runtime.Time;
import java.time.Duration;
import java.time.Instant;

/** Implements the {@link Time} port with the system clock. An interrupt does not end a pause. */
public final class SystemTime implements Time {
  @Override
  public Instant now() {
    return Instant.now();
  }

  @Override
  public long nanos() {
    return System.nanoTime();
  }

  @Override
  public void pause(Duration duration) {
    Uninterruptibles.sleepUninterruptibly(duration);
  }
}
