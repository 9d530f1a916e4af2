package dev.walguard.domain.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.merge.MergeKeyCheck.Identity;
import dev.walguard.ports.engine.SharedRows.Evidence;
import dev.walguard.ports.engine.SharedRows.Trace;
import dev.walguard.ports.engine.SharedRows.Version;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergeKeyCheckTest {
  @ParameterizedTest
  @CsvSource({
    "ABSENT,  true,  true,  false, OTHER_ROW",
    "CHANGED, true,  false, true,  SAME_ROW",
    "CHANGED, false, true,  false, SAME_ROW",
    "CHANGED, false, true,  true,  UNCERTAIN",
    "CHANGED, false, false, false, UNCERTAIN",
    "CHANGED, false, false, true,  OTHER_ROW",
    ",        false, false, true,  OTHER_ROW"
  })
  void aChangedRowIsJudgedByItsCommitsFirstThenItsRowidThenItsTexts(
      Trace trace,
      boolean rowidKept,
      boolean uniqueTextKept,
      boolean textChanged,
      Identity expected) {
    Version version =
        new Version(
            true, true, true, Optional.of(new Evidence(rowidKept, uniqueTextKept, textChanged)));
    assertThat(MergeKeyCheck.identity(version, Optional.ofNullable(trace))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"true, ABSENT, OTHER_ROW", "true, CHANGED, SAME_ROW", "false, ABSENT, SAME_ROW"})
  void withoutEvidenceOnlyAKeyThatCameBackIsAnotherRow(
      boolean exists, Trace trace, Identity expected) {
    Version version = new Version(exists, !exists, true, Optional.empty());
    assertThat(MergeKeyCheck.identity(version, Optional.of(trace))).isEqualTo(expected);
  }
}
