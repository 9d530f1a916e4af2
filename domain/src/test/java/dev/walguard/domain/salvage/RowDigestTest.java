package dev.walguard.domain.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RowDigestTest {
  private static RowDigest of(Entry... rows) throws IOException {
    RowDigest digest = RowDigest.EMPTY;
    for (Entry row : rows) {
      digest = digest.plus(row);
    }
    return digest;
  }

  @Test
  void theOrderOfRowsDoesNotMatter() throws IOException {
    assertThat(of(Entry.of(1, "a"), Entry.of(2, "b")))
        .isEqualTo(of(Entry.of(2, "b"), Entry.of(1, "a")))
        .extracting(RowDigest::rows)
        .isEqualTo(2L);
  }

  @Test
  void takingARowAwayLeavesTheDigestOfTheRest() throws IOException {
    assertThat(of(Entry.of(1, "a"), Entry.of(2, "b")).minus(Entry.of(1, "a")))
        .isEqualTo(of(Entry.of(2, "b")));
  }

  @Test
  void changedMovedAndExchangedRowsAreAllNoticed() throws IOException {
    assertThat(
            List.of(
                of(Entry.of(1, "a"), Entry.of(4, "b")),
                of(Entry.of(1, "a"), Entry.of(4, "c")),
                of(Entry.of(2, "a"), Entry.of(3, "b")),
                of(Entry.of(1, "b"), Entry.of(4, "a"))))
        .doesNotHaveDuplicates();
  }

  @Test
  void aChangeOfSizeCannotMakeUpForAChangeOfChecksum() {
    Set<Long> hashes = new HashSet<>();
    for (int size = 0; size < 10; size++) {
      for (int checksum = 0; checksum < 10; checksum++) {
        hashes.add(RowDigest.hash(1, size, checksum));
      }
    }
    assertThat(hashes).hasSize(100);
  }

  @Test
  void aRowidOfZeroStillCounts() {
    assertThat(RowDigest.mix(0)).isNotZero();
  }

  @Test
  void everyBitOfTheInputFlipsEveryBitOfTheResultAboutHalfTheTime() {
    int[] flips = new int[64 * 64];
    for (long value = 0; value < 256; value++) {
      for (int in = 0; in < 64; in++) {
        long changed = RowDigest.mix(value) ^ RowDigest.mix(value ^ (1L << in));
        for (int out = 0; out < 64; out++) {
          flips[in * 64 + out] += (int) (changed >>> out) & 1;
        }
      }
    }
    assertThat(Arrays.stream(flips).min().orElseThrow()).isGreaterThan(64);
    assertThat(Arrays.stream(flips).max().orElseThrow()).isLessThan(192);
  }
}
