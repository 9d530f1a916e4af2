package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.KeyedRecords.key;
import static dev.walguard.domain.salvage.KeyedRecords.keyColumn;
import static dev.walguard.domain.salvage.KeyedRecords.leaf;
import static dev.walguard.domain.salvage.KeyedRecords.shape;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.ports.engine.RecordLayout;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CellOrderCheckTest {
  private static CellOrderCheck orderCheck(RecordLayout shape, Entry... entries)
      throws IOException {
    return new CellOrderCheck(
        new BtreeScan(1, shape, 2, UTF_8), leaf(List.of(entries)), null, null);
  }

  @ParameterizedTest
  @CsvSource({
    "in order, 1 2 3, , , 1 2 3, false, false",
    "up to its upper bound, 2 3, 1, 3, 2 3, false, false",
    "on its lower bound, 1 2 3, 1, 3, 1 2 3, true, false",
    "past its upper bound, 2 3 4, 1, 3, 2 3 4, true, false",
    "one key too high, 1 9 3 4, , , 1 3 4, false, false",
    "one key too low, 3 4 1 5, , , 3 4 5, false, false",
    "the first too high, 9 2 3 4, , , 2 3 4, false, false",
    "the last too low, 2 3 4 1, , , 2 3 4, false, false",
    "a wrong key that the bounds give away, 2 9 4, 1, 5, 2 4, false, false",
    "either of two could be wrong, 1 2 2 3, , , 1 3, false, false",
    "two pointers swapped, 1 4 3 2 5, , , 1 2 3 4 5, false, true",
    "the first two swapped, 2 1 3, , , 1 2 3, false, true",
    "a swap that would leave a double, 1 1 3 2 4, , , 4, false, false",
    "a shuffled middle, 1 2 5 6 3 4 7 8, , , 1 2 7 8, false, false",
    "all reversed, 4 3 2 1, , , '', false, false"
  })
  void onlyRowsInKeyOrderAreTrusted(
      String page,
      String rowids,
      Long after,
      Long upTo,
      String trusted,
      boolean outOfBounds,
      boolean swapped)
      throws IOException {
    CellOrderCheck orderCheck =
        new CellOrderCheck(
            new BtreeScan(1, KeyedRecords.ROWIDS, 2, UTF_8),
            leaf(
                Stream.of(rowids.split(" "))
                    .map(rowid -> Entry.of(Long.parseLong(rowid), "x"))
                    .toList()),
            after == null ? null : RecordKey.ofRowid(after),
            upTo == null ? null : RecordKey.ofRowid(upTo));

    assertThat(
            orderCheck.trustedCells().stream()
                .map(cell -> orderCheck.key(cell).describe(UTF_8))
                .collect(Collectors.joining(" ")))
        .as(page)
        .isEqualTo(trusted);
    assertThat(orderCheck.isOutOfBounds()).as(page).isEqualTo(outOfBounds);
    assertThat(orderCheck.hasSwappedPair()).as(page).isEqualTo(swapped);
  }

  @Test
  void aCellBesideDamageOrWithoutAReadableKeyIsNotTrusted() throws IOException {
    RecordLayout keyed = shape(RecordLayout.Kind.KEYED_TABLE, 1, keyColumn("BINARY", false));

    CellOrderCheck orderCheck =
        orderCheck(
            keyed,
            Entry.of(0, "a").nextToDamage(),
            Entry.of(0, "b").withChain(9, 1),
            Entry.of(0, "c"));

    assertThat(orderCheck.trustedCells()).containsExactly(2);
    assertThat(orderCheck.keyIfReadable(0)).contains(key("a"));
    assertThat(orderCheck.keyIfReadable(1)).isEmpty();
    assertThat(orderCheck(keyed).trustedCells()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"INDEX, BINARY", "KEYED_TABLE, icu"})
  void theOrderOfAnIndexOrOfAForeignCollationIsNotJudged(RecordLayout.Kind kind, String collation)
      throws IOException {
    assertThat(
            orderCheck(
                    shape(kind, 1, keyColumn(collation, false)), Entry.of(0, "b"), Entry.of(0, "a"))
                .trustedCells())
        .containsExactly(0, 1);
  }
}
