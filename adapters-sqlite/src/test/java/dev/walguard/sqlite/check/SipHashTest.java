package dev.walguard.sqlite.check;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SipHashTest {
  /** The expected value is from OpenSSL's SIPHASH, with one and three rounds. */
  @Test
  void theHashOfTheBytesFromZeroToFifteenIsTheReferenceValue() {
    long first = 0x0706050403020100L;
    long second = 0x0f0e0d0c0b0a0908L;
    SipHash hash = new SipHash(first, second);

    hash.hash(new long[] {first, second, 0}, 2);

    assertThat("%016X%016X".formatted(Long.reverseBytes(hash.low), Long.reverseBytes(hash.high)))
        .isEqualTo("D0A8D95715518EEBB513B0F83D9E1793");
  }
}
