package dev.walguard.internal.sessions;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;

/** Generates the ids and timestamps of new sessions and messages. */
public final class Ids {
  private static final java.security.SecureRandom RANDOM = new java.security.SecureRandom();

  private Ids() {}

  /**
   * Returns a version 7 UUID. It starts with the time, so new ids are inserted next to each other
   * in an index, however large the index is.
   */
  public static String next() {
    return new UUID(
            System.currentTimeMillis() << 16 | 0x7000 | RANDOM.nextInt(0x1000),
            RANDOM.nextLong() >>> 2 | Long.MIN_VALUE)
        .toString();
  }

  /**
   * Returns the current time in whole microseconds, which is the precision that the store keeps.
   */
  public static Instant now() {
    return Instant.now().truncatedTo(ChronoUnit.MICROS);
  }
}
