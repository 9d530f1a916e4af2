package dev.walguard.domain.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.store.BackupRecords.Entry;
import dev.walguard.ports.store.BackupRecords.Hold;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackupRotationTest {
  /** Backups named 0, 1, 2 and so on, each given as the rows of its tables, such as "100/5". */
  private static List<Entry> history(String backups) {
    List<Entry> index = List.of();
    for (String backup : backups.split(" ", -1)) {
      Map<String, Long> rows = new HashMap<>();
      for (String count : backup.split("/", -1)) {
        rows.put("t" + rows.size(), Long.parseLong(count));
      }
      index =
          BackupRotation.add(index, String.valueOf(index.size()), Optional.of(new RowCounts(rows)));
    }
    return index;
  }

  @ParameterizedTest
  @CsvSource({
    "1000 1100 0 1 2, 1",
    "1000 501 600, ''",
    "1000 500, 0",
    "1000 700 400 390, 0",
    "3 0, 0",
    "0 0, ''",
    "9000/9 9000/0, ''",
    "9000/10 9000/0, 0",
    "9000/198 9000/99, ''",
    "9000/200 9000/100, 0",
    "9000/500 9000, 0",
    "900/900 0/900 0/0, 0 1",
    "1000 0 300 0, 0 2",
    "9000 0 100 0 500 0 200 0 300 0 400 0 10 0, 0 4 8 10 12"
  })
  void theLastBackupBeforeEachCollapseIsHeld(String backups, String held) {
    assertThat(
            history(backups).stream()
                .filter(Entry::isHeld)
                .map(Entry::name)
                .collect(Collectors.joining(" ")))
        .isEqualTo(held);
  }

  @ParameterizedTest
  @CsvSource({"'', 2, 0 1 2", "3 4, 2, 0", "2 3 4, 1, 0 2 3", "0 1, 3, 0 1", "0 1 2 3 4, 4, 0"})
  void onlyVerifiedBackupsDisplaceAVerifiedOne(String doubtful, int keep, String removed) {
    assertThat(BackupRotation.surplus(history("1 2 3 4 5"), Set.of(doubtful.split(" ", -1)), keep))
        .containsExactly(removed.split(" ", -1));
  }

  @Test
  void aBackupThatCannotBeCountedDoesNotHideACollapse() {
    List<Entry> index = BackupRotation.add(history("1000"), "1", Optional.empty());

    assertThat(
            BackupRotation.surplus(
                BackupRotation.add(index, "2", Optional.of(RowCounts.NONE)), Set.of(), 1))
        .containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource({"1000, NONE", "0, HELD"})
  void holdOnARestoredBackupEndsOnlyIfItsRowsAreStillThere(long rows, Hold hold) {
    List<Entry> index = new ArrayList<>(history("1000 0"));
    index.set(0, index.get(0).with(Hold.RESTORED));
    assertThat(
            BackupRotation.add(index, "2", Optional.of(new RowCounts(Map.of("t0", rows))))
                .get(0)
                .hold())
        .isEqualTo(hold);
  }

  @Test
  void holdWithTheSmallestLossEndsAndIsNotRenewedByTheNextBackup() {
    assertThat(history("100 0 200 0 300 0 400 0 500 0 600 0").get(0).hold()).isEqualTo(Hold.NONE);
    List<Entry> index = new ArrayList<>(history("1000 0"));
    index.set(0, index.get(0).with(Hold.NONE));
    assertThat(BackupRotation.add(index, "2", Optional.of(RowCounts.NONE)))
        .noneMatch(Entry::isHeld);
  }
}
