package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.runtime.Time;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** {@link Time}. */
public interface TimeContract extends Contract {
  @Test
  default void aPauseIsNotCutShortByAnInterruptWhichStaysSet() {
    Time time = port(Time.class);
    long start = time.nanos();
    Thread.currentThread().interrupt();
    time.pause(Duration.ofMillis(5));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(time.nanos() - start).isGreaterThanOrEqualTo(Duration.ofMillis(5).toNanos());
    assertThat(time.now()).isAfter(Instant.parse("2025-01-01T00:00:00Z"));
  }
}
