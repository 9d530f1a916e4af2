package dev.walguard.domain.salvage;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how the version of SQLite that wrote a file is compared with walguard's own. */
class SqliteVersionsTest {
  private static final int OWN = 3_045_002;

  @ParameterizedTest
  @CsvSource({
    "3045002, false, false",
    "3045001, true, false",
    "3045003, true, true",
    "4000000, true, false",
    "0, true, false"
  })
  void onlyALaterReleaseOfVersionThreeIsNewer(int writer, boolean differ, boolean newer) {
    assertThat(new SqliteVersions(writer, OWN).differ()).isEqualTo(differ);
    assertThat(new SqliteVersions(writer, OWN).writerIsNewer()).isEqualTo(newer);
  }

  @ParameterizedTest
  @CsvSource({
    "3046000, anything, true",
    "3034001, RETURNING, true",
    "3035000, returning, false",
    "3023000, nothing, true",
    "3024000, nothing, false",
    "3023000, select, false",
    "0, nothing, false"
  })
  void aSyntaxErrorIsExplainedByANewerWriterOrByAWordThatWasReservedLater(
      int writer, String word, boolean explained) {
    assertThat(
            new SqliteVersions(writer, OWN)
                .explainSyntaxError("near \"" + word + "\": syntax error"))
        .isEqualTo(explained);
  }

  @Test
  void versionsAreNamedAsTheirReleasesAre() {
    assertThat(new SqliteVersions(3_008_011, OWN).writerName()).isEqualTo("SQLite 3.8.11");
    assertThat(new SqliteVersions(3_008_011, OWN).ownName()).isEqualTo("SQLite 3.45.2");
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 0, 4_000_000})
  void anImpossibleVersionIsCalledUnknown(int writer) {
    assertThat(new SqliteVersions(writer, OWN).writerName())
        .isEqualTo("an unknown version of SQLite");
  }
}
