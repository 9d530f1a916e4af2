package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.Hash;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.history.HistoryStores;
import dev.walguard.ports.history.SegmentIndex;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link HistoryFormat}, on segments that {@link HistoryRecords} writes. */
public interface HistoryFormatContract extends Contract {
  @ParameterizedTest
  @ValueSource(ints = {512, 4096, 65536})
  default void pagesComeBackFromTheirDeltasAndASmallChangeTakesFewBytes(int pageSize)
      throws IOException {
    Random random = new Random(pageSize);
    List<byte[]> versions = new ArrayList<>(List.of(new byte[pageSize]));
    random.nextBytes(versions.get(0));
    while (versions.size() < 100) {
      byte[] next = versions.get(versions.size() - 1).clone();
      int length = random.nextInt(pageSize / 2);
      System.arraycopy(
          next, random.nextInt(pageSize - length), next, random.nextInt(pageSize - length), length);
      next[versions.size() % 2 == 0 ? pageSize - 1 : random.nextInt(pageSize)]++;
      versions.add(next);
    }
    HistoryRecords.Local local =
        port(HistoryRecords.class).open(db(), owner(), HistoryRecordsContract.HISTORY_ID);
    SegmentIndex index =
        new SegmentIndex(
            "id",
            new Hash(1, 2),
            List.of(
                new CommitRecord(
                    7,
                    2,
                    NOON,
                    true,
                    false,
                    pageSize,
                    100,
                    100,
                    new Hash(3, 4),
                    List.of("a", "ü"),
                    new CommitRecord.Origin(-5, 6, true, 7))),
            Map.of("a", 9L),
            List.of(new SegmentIndex.PageRun(1, 100)));
    try (HistoryRecords.SegmentWriter writer = local.newSegment()) {
      for (int i = 0; i < versions.size(); i++) {
        writer.add(i + 1, new Hash(i, i), versions.get(i), i == 0 ? null : versions.get(i - 1));
      }
      assertThat(writer.finish("id/log/7", index))
          .isLessThan(pageSize + 100 * (100 + pageSize / 50));
    }
    try (HistoryFormat.SegmentReader reader =
        port(HistoryFormat.class).open(local.spool(), local.spool().list("id/log").get(0))) {
      assertThat(reader.index()).isEqualTo(index);
      for (int i = 0; i < versions.size(); i++) {
        assertThat(reader.nextPage()).isEqualTo(i + 1);
        assertThat(reader.hash()).isEqualTo(new Hash(i, i));
        byte[] page = new byte[pageSize];
        reader.decode(versions.get(Math.max(0, i - 1)), page);
        assertThat(Arrays.mismatch(page, versions.get(i))).isEqualTo(-1);
      }
      reader.verify();
    }
  }

  @Test
  default void aDescriptorComesBackAndAnythingElseIsDamage() throws IOException {
    HistoryFormat format = port(HistoryFormat.class);
    HistoryFormat.Descriptor descriptor =
        new HistoryFormat.Descriptor("id", "host", "/data/\"app\".db", 0640, NOON);
    HistoryStore store = port(HistoryStores.class).open(ground().folder().toString(), owner());
    store.create("id/good", format.encode(descriptor));
    store.create("id/bad", bytesOf("{}"));

    assertThat(format.descriptor(store, "id/good")).isEqualTo(descriptor);
    assertThatThrownBy(() -> format.descriptor(store, "id/bad"))
        .isInstanceOf(HistoryFormat.Damaged.class);
    assertThatThrownBy(() -> format.index(store, store.list("id").get(1)))
        .isInstanceOf(HistoryFormat.Damaged.class);
  }
}
