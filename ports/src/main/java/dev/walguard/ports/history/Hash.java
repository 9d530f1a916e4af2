package dev.walguard.ports.history;

/**
 * The first 128 bits of the SHA-256 of a page's number and content. The hash of a database is the
 * XOR of those of its pages, so a commit updates it from the changed pages alone.
 */
public record Hash(long high, long low) {
  /** The hash of a page that does not exist, and of a database without pages. */
  public static final Hash NONE = new Hash(0, 0);

  public Hash xor(Hash other) {
    return new Hash(high ^ other.high, low ^ other.low);
  }

  /** Compares without the method handles of a record, because it is called for every page. */
  public boolean matches(Hash other) {
    return high == other.high && low == other.low;
  }
}
