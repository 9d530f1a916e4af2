package dev.walguard.domain.generation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.ArrayBytes;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.fs.Bytes;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverlayBytesTest {
  private record Letters(int pageSize, long size, NavigableSet<Long> pages)
      implements JournalReader.Overlay {
    @Override
    public byte[] page(long number) {
      return (number == 2 ? "EFGH" : "QRST").getBytes(UTF_8);
    }
  }

  @ParameterizedTest
  @CsvSource({"20, abcdEFGHij......QRST", "24, abcdEFGHij......QRST....", "4, abcd"})
  void everyRangeReadsWithThePagesInPlaceAndZerosInGaps(int size, String picture) throws Exception {
    Bytes overlaid =
        new OverlayBytes(
            new ArrayBytes("abcdefghij".getBytes(UTF_8)),
            new Letters(4, size, new TreeSet<>(size < 20 ? List.<Long>of() : List.of(2L, 5L))));
    String expected = picture.replace('.', '\0');

    assertThat(overlaid.size()).isEqualTo(size);
    for (int offset = 0; offset <= size; offset++) {
      for (int length = 0; length <= size + 1; length++) {
        byte[] into = "?".repeat(30).getBytes(UTF_8);
        String range = expected.substring(offset, Math.min(size, offset + length));

        assertThat(overlaid.read(offset, into, length)).isEqualTo(range.length());
        assertThat(new String(into, UTF_8)).isEqualTo(range + "?".repeat(30 - range.length()));
      }
    }
  }
}
