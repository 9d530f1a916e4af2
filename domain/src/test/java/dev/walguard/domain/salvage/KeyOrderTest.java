package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.KeyedRecords.cells;
import static dev.walguard.domain.salvage.KeyedRecords.key;
import static dev.walguard.domain.salvage.KeyedRecords.keyColumn;
import static dev.walguard.domain.salvage.KeyedRecords.shape;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.SqlValue;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyOrderTest {
  private static final KeyOrder BINARY = order("BINARY", UTF_8);
  private static final KeyOrder TWO_COLUMNS =
      new KeyOrder(
          shape(
              RecordLayout.Kind.KEYED_TABLE,
              2,
              keyColumn("BINARY", false),
              keyColumn("BINARY", true),
              keyColumn("icu", false)),
          UTF_8);

  private static KeyOrder order(String collation, Charset encoding) {
    return new KeyOrder(
        shape(RecordLayout.Kind.KEYED_TABLE, 1, keyColumn(collation, false)), encoding);
  }

  private static void assertAscending(KeyOrder order, List<RecordKey> keys) {
    for (int i = 0; i < keys.size(); i++) {
      for (int j = 0; j < keys.size(); j++) {
        assertThat(Integer.signum(order.compare(keys.get(i), keys.get(j))))
            .as("key %d against key %d", i, j)
            .isEqualTo(Integer.compare(i, j));
      }
    }
  }

  private static List<RecordKey> keys(Object... values) {
    return Stream.of(values).map(value -> key(value)).toList();
  }

  @Test
  void nullsComeBeforeNumbersTextAndBlobs() {
    assertAscending(
        BINARY,
        keys(
            SqlValue.NULL,
            Double.NEGATIVE_INFINITY,
            -1,
            0.5,
            1,
            Double.POSITIVE_INFINITY,
            "",
            "B",
            "a",
            "a ",
            "é",
            new byte[0],
            new byte[] {1},
            new byte[] {-1}));
  }

  @Test
  void integersAndRealsAreComparedExactly() {
    assertAscending(
        BINARY, keys(0x1p53, (1L << 53) + 1, Long.MAX_VALUE - 1, Long.MAX_VALUE, 0x1p63));
    assertThat(BINARY.compare(key(2), key(2.0))).isZero();
    assertThat(BINARY.compare(key(-0.0), key(0))).isZero();
    assertThat(BINARY.compare(key(0.0), key(-0.0))).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "nocase, AZ, az, 0",
    "NOCASE, a, B, -1",
    "NOCASE, _, A, -1",
    "NOCASE, @, `, -1",
    "NOCASE, [, {, -1",
    "NOCASE, É, é, -1",
    "NOCASE, z, é, -1",
    "NOCASE, a, AB, -1",
    "NOCASE, ab, AC, -1",
    "RTRIM, 'a  ', a, 0",
    "RTRIM, '  ', '', 0",
    "RTRIM, ' a', a, -1",
    "RTRIM, A, a, -1",
    "RTRIM, 'a ', ab, -1",
    "icu, A, a, -1",
    "icu, a, a, 0"
  })
  void textFollowsItsCollationInEveryEncoding(
      String collation, String left, String right, int sign) {
    for (Charset encoding : List.of(UTF_8, UTF_16LE)) {
      RecordKey one = key(SqlValue.text(left, encoding));
      RecordKey other = key(SqlValue.text(right, encoding));

      assertThat(Integer.signum(order(collation, encoding).compare(one, other))).isEqualTo(sign);
      assertThat(Integer.signum(order(collation, encoding).compare(other, one))).isEqualTo(-sign);
    }
  }

  @Test
  void behindANulOnlyTheLengthCountsUnderNocase() {
    KeyOrder order = order("NOCASE", UTF_8);

    assertThat(order.compare(key("a\0x"), key("A\0y"))).isZero();
    assertAscending(order, keys("a\0z", "a\0aa", "ab"));
  }

  @Test
  void onlyBinaryComparesUtf16AsItIsStored() {
    RecordKey low = key(SqlValue.text("a", UTF_16LE));
    RecordKey high = key(SqlValue.text("Ā", UTF_16LE));

    assertAscending(order("BINARY", UTF_16LE), List.of(high, low));
    assertAscending(order("RTRIM", UTF_16LE), List.of(low, high));
  }

  @Test
  void laterColumnsBreakTiesEachInItsOwnDirection() {
    assertAscending(TWO_COLUMNS, List.of(key(1, 9), key(1, 2), key(2, 5)));
  }

  @Test
  void theOrderIsKnownUnlessAKeyColumnHasAForeignCollation() {
    assertThat(TWO_COLUMNS.isKnown()).isTrue();
    assertThat(order("icu", UTF_8).isKnown()).isFalse();
  }

  @Test
  void aTableWithRowidsGoesByThem() throws IOException {
    KeyOrder order = new KeyOrder(KeyedRecords.ROWIDS, UTF_8);

    assertThat(order.keyOf(cells(Entry.of(7, "a")).get(0))).contains(RecordKey.ofRowid(7));
    assertAscending(
        order,
        List.of(
            RecordKey.ofRowid(Long.MIN_VALUE),
            RecordKey.ofRowid(0),
            RecordKey.ofRowid(Long.MAX_VALUE)));
  }

  @Test
  void aKeyIsReadFromItsOverflowChainIfThatIsWhole() throws IOException {
    List<Optional<RecordKey>> keys = new ArrayList<>();
    for (Cell cell :
        cells(
            Entry.of(0, "a", "b", "c"),
            Entry.of(0, "a", "b").withChain(2, 1),
            Entry.of(0, "a", "b", "c").withChain(9, 1),
            Entry.of(0, "a", "b").withChain(9, 1),
            Entry.of(0, "a"))) {
      keys.add(TWO_COLUMNS.keyOf(cell));
    }

    Optional<RecordKey> whole = Optional.of(key("a", "b"));
    assertThat(keys).containsExactly(whole, whole, whole, Optional.empty(), Optional.empty());
  }

  @Test
  void aKeyIsDescribedAsSqlWouldSpellItUpToTwoHundredBytesAValue() {
    assertThat(RecordKey.ofRowid(-7).describe(UTF_8)).isEqualTo("-7");
    assertThat(key(null, 1, 2.5, "it's", new byte[] {10, -1}).describe(UTF_8))
        .isEqualTo("(NULL, 1, 2.5, 'it''s', x'0aff')");
    assertThat(key(SqlValue.text("é".repeat(101), UTF_16LE)).describe(UTF_16LE))
        .isEqualTo("('" + "é".repeat(100) + "')");
  }
}
