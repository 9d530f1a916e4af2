package dev.walguard.contracts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.Hash;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.PageTable;
import dev.walguard.ports.history.WalCommits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** {@link HistoryRecords}. */
public interface HistoryRecordsContract extends Contract {
  String HISTORY_ID = "0f0f0f0f-0000-4000-8000-000000000001";

  @Test
  default void theLinkComesBack() throws IOException {
    HistoryRecords records = port(HistoryRecords.class);
    HistoryRecords.Link link =
        new HistoryRecords.Link("s3://bucket/prefix", HISTORY_ID, db().main());
    assertThat(records.link(db())).isEmpty();
    records.setLink(db(), owner(), link);
    assertThat(records.link(db())).contains(link);
  }

  @Test
  default void theLastCompleteStateComesBackWhereverItsFileIsCut() throws IOException {
    HistoryRecords.Local local = port(HistoryRecords.class).open(db(), owner(), HISTORY_ID);
    assertThat(local.load()).isEmpty();
    PageTable pages = new PageTable();
    List<Hash> totals = new ArrayList<>();
    for (int pageCount : List.of(3, 2, 5)) {
      pages.resize(pageCount);
      pages.setHash(pageCount, new Hash(pageCount, 7));
      pages.setHash(1, new Hash(1, pageCount));
      pages.setRoot(pageCount, 2);
      totals.add(pages.total());
      local.save(
          new HistoryRecords.State(
              new CommitRecord(
                  totals.size(),
                  1,
                  NOON,
                  false,
                  false,
                  512,
                  pageCount,
                  0,
                  pages.total(),
                  List.of(),
                  CommitRecord.Origin.UNKNOWN),
              new WalCommits.Position(-1, 2, 3),
              Optional.empty(),
              "token",
              HistoryRecords.ImageAge.NONE,
              List.of(new SchemaRow("table", "t", "t", 2, Optional.of("CREATE TABLE t(a)"))),
              pages));
    }
    assertThat(local.load().orElseThrow().pages().root(5)).isEqualTo(2);
    Path file = db().sideFolder().resolve("history/" + HISTORY_ID + "/state");
    byte[] whole = ground().read(file);
    Set<Long> seen = new TreeSet<>();
    for (int length = 0; length <= whole.length; length++) {
      ground().write(file, Arrays.copyOf(whole, length));
      local
          .load()
          .ifPresent(
              state -> {
                seen.add(state.head().number());
                assertThat(state.pages().total())
                    .isEqualTo(totals.get((int) state.head().number() - 1));
              });
    }
    assertThat(seen).containsExactly(1L, 2L, 3L);
  }
}
