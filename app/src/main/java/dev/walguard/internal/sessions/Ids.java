package dev.walguard.internal.sessions;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;

/** Ids and times for new sessions and messages. */
public final class Ids {
  private static final java.security.SecureRandom RANDOM = new java.security.SecureRandom();

  private Ids() {}

  /** A version 7 UUID. It starts with the time, so new ids lie together in an index of any size. */
  public static String next() {
    return new UUID(
            System.currentTimeMillis() << 16 | 0x7000 | RANDOM.nextInt(0x1000),
            RANDOM.nextLong() >>> 2 | Long.MIN_VALUE)
        .toString();
  }

  public static Instant now() {
    return Instant.now().truncatedTo(ChronoUnit.MICROS);
  }
}
