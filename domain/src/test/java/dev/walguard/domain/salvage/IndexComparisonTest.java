package dev.walguard.domain.salvage;

import static dev.walguard.domain.salvage.DamagedFileFixture.BY_BODY;
import static dev.walguard.domain.salvage.DamagedFileFixture.NOTES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.ports.format.SqlValue;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests the comparison of a stored index with the same index after a rebuild. */
class IndexComparisonTest {
  private static final List<Entry> REBUILT = List.of(entry("a", 1), entry("c", 2));

  @Test
  void eachDifferingRowIsPresentedOnceWithBothOfItsEntries() throws Exception {
    List<String> seen = new ArrayList<>();
    boolean accepted =
        compare(BY_BODY, entry("a", 1), entry("b", 2))
            .differsOnlyAs(
                (row, difference) ->
                    seen.add(
                        row.rowid()
                            + " "
                            + describe(difference.stored)
                            + " "
                            + describe(difference.rebuilt)));
    assertThat(accepted).isTrue();
    assertThat(seen).containsExactly("2 ('b', 2) ('c', 2)");
  }

  @Test
  void anEntryThatOnlyOneIndexHasIsADifference() throws Exception {
    assertThat(
            compare(BY_BODY, entry("a", 1))
                .differsOnlyAs((row, difference) -> difference.stored == null))
        .isTrue();
    assertThat(
            compare(BY_BODY, entry("a", 1), entry("c", 2), entry("d", 3))
                .differsOnlyAs((row, difference) -> difference.rebuilt == null))
        .isTrue();
  }

  @Test
  void oneRejectedDifferenceRejectsTheIndex() throws Exception {
    assertThat(
            compare(BY_BODY, entry("x", 1), entry("y", 2))
                .differsOnlyAs((row, difference) -> row.rowid() == 1))
        .isFalse();
  }

  @Test
  void equalIndexesExplainNothing() throws Exception {
    assertThat(isAcceptable(entry("a", 1), entry("c", 2))).isFalse();
  }

  @Test
  void anIndexThatIsOutOfOrderOrRepeatsAnEntryIsDamaged() throws Exception {
    assertThat(isAcceptable(entry("d", 1), entry("c", 2))).isFalse();
    assertThat(isAcceptable(entry("a", 1), entry("a", 1), entry("b", 2))).isFalse();
  }

  @Test
  void theOrderOfAnUnknownCollationIsNotChecked() throws Exception {
    assertThat(
            compare(
                    "CREATE INDEX by_body ON notes(body COLLATE runic)",
                    entry("d", 1),
                    entry("c", 2))
                .differsOnlyAs((row, difference) -> true))
        .isTrue();
  }

  @Test
  void twoDifferingEntriesForOneRowAreDamage() throws Exception {
    assertThat(isAcceptable(entry("a", 1), entry("b", 2), entry("d", 2))).isFalse();
  }

  @Test
  void anEntryWithoutARowidIsDamage() throws Exception {
    assertThat(isAcceptable(entry("a", 1), Entry.of(0, "b", "two"))).isFalse();
    assertThat(isAcceptable(entry("a", 1), Entry.of(0, "b"))).isFalse();
  }

  private static boolean isAcceptable(Entry... stored) throws Exception {
    return compare(BY_BODY, stored).differsOnlyAs((row, difference) -> true);
  }

  private static IndexComparison compare(String index, Entry... stored) throws Exception {
    return new IndexComparison(
        new DamagedFileFixture(NOTES + index).fill("by_body", List.of(stored)).pageScan(),
        new DamagedFileFixture(NOTES + index).fill("by_body", REBUILT).pageScan(),
        "by_body");
  }

  private static Entry entry(String body, int rowid) {
    return Entry.of(0, body, rowid);
  }

  private static String describe(List<SqlValue> values) {
    return new RecordKey(0, values).describe(UTF_8);
  }
}
