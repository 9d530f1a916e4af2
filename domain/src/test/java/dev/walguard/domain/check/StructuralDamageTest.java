package dev.walguard.domain.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.engine.IntegrityChecker;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests which of SQLite's complaints mean damage that further writes could spread. */
class StructuralDamageTest {
  @ParameterizedTest
  @CsvSource({
    "PAGES, true",
    "INDEX, true",
    "RTREE, true",
    "RULE, false",
    "FULL_TEXT, false",
    "ROUNDING, false"
  })
  void onlyDamagedPagesIndexesAndRtreesCanSpread(IntegrityChecker.Topic topic, boolean spreads) {
    IntegrityChecker.Complaint complaint = new IntegrityChecker.Complaint(topic, "notes", "wrong");
    assertThat(
            StructuralDamage.isIn(
                new IntegrityChecker.Inspection(List.of(complaint), List.of(), false)))
        .isEqualTo(spreads);
  }
}
