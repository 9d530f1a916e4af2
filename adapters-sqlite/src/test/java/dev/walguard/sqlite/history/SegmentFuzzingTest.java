package dev.walguard.sqlite.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.Hash;
import dev.walguard.ports.history.SegmentIndex;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.InflaterInputStream;
import org.junit.jupiter.api.Test;

class SegmentFuzzingTest {
  private static byte[] sampleIndex() throws IOException {
    CommitRecord commit =
        new CommitRecord(
            1,
            1,
            Instant.EPOCH,
            false,
            false,
            512,
            2,
            2,
            Hash.NONE,
            List.of("t"),
            CommitRecord.Origin.UNKNOWN);
    byte[] compressed =
        SegmentLayout.encode(
            new SegmentIndex(
                "id",
                Hash.NONE,
                List.of(commit),
                Map.of("t", 1L),
                List.of(new SegmentIndex.PageRun(1, 2))));
    return new InflaterInputStream(new ByteArrayInputStream(compressed)).readAllBytes();
  }

  private static byte[] samplePages() throws IOException {
    ByteArrayOutputStream pages = new ByteArrayOutputStream();
    for (int page = 1; page <= 2; page++) {
      byte[] content = new byte[512];
      content[100 * page] = 1;
      pages.write(2 * page + 1);
      pages.write(new byte[16]);
      new PageDelta().encode(new byte[512], content, pages);
    }
    return pages.toByteArray();
  }

  @Test
  void aSegmentWithRightChecksumsAndWrongContentIsRefusedWithoutACrash() throws IOException {
    Random random = new Random(1);
    Set<Integer> pagesRead = new TreeSet<>();
    for (int i = 0; i < 5000; i++) {
      byte[] index = sampleIndex();
      byte[] pages = samplePages();
      byte[] changed = random.nextBoolean() ? index : pages;
      int at = random.nextInt(changed.length);
      Arrays.fill(
          changed,
          at,
          Math.min(changed.length, at + 1 + random.nextInt(4)),
          (byte) (random.nextBoolean() ? -1 : random.nextInt()));
      pagesRead.add(SegmentFuzzing.read(SegmentFuzzing.segmentOf(index, pages)));
    }
    assertThat(pagesRead).containsExactly(0, 1, 2);
  }
}
