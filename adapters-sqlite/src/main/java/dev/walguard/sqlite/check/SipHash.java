package dev.walguard.sqlite.check;

/**
 * SipHash-1-3 with 128 bits of output, for a message of whole 64-bit words. Without its random key,
 * nobody can construct different messages with the same hash. It is for one thread.
 */
final class SipHash {
  private static final int FINAL_ROUNDS = 3;

  private final long key0;
  private final long key1;

  /** The two halves of the last hash. */
  long low;

  long high;

  SipHash(long key0, long key1) {
    this.key0 = key0;
    this.key1 = key1;
  }

  /** Hashes the first words of the array, and overwrites the word after them. */
  void hash(long[] words, int count) {
    long v0 = key0 ^ 0x736f6d6570736575L;
    long v1 = key1 ^ 0x646f72616e646f6dL ^ 0xee;
    long v2 = key0 ^ 0x6c7967656e657261L;
    long v3 = key1 ^ 0x7465646279746573L;
    // The last block holds the length in bytes.
    words[count] = ((long) count * Long.BYTES) << 56;
    // One loop runs a round for each block, and then the final rounds for each half of the result.
    for (int round = 0; round <= count + 2 * FINAL_ROUNDS; round++) {
      long block = round <= count ? words[round] : 0;
      if (round == count + 1) {
        v2 ^= 0xee;
      } else if (round == count + 1 + FINAL_ROUNDS) {
        low = v0 ^ v1 ^ v2 ^ v3;
        v1 ^= 0xdd;
      }
      v3 ^= block;
      v0 += v1;
      v1 = Long.rotateLeft(v1, 13) ^ v0;
      v0 = Long.rotateLeft(v0, 32);
      v2 += v3;
      v3 = Long.rotateLeft(v3, 16) ^ v2;
      v0 += v3;
      v3 = Long.rotateLeft(v3, 21) ^ v0;
      v2 += v1;
      v1 = Long.rotateLeft(v1, 17) ^ v2;
      v2 = Long.rotateLeft(v2, 32);
      v0 ^= block;
    }
    high = v0 ^ v1 ^ v2 ^ v3;
  }
}
