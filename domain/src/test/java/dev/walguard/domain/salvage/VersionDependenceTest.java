package dev.walguard.domain.salvage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.fakes.Entry;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.format.SqlValue;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests for which values two versions of SQLite are expected to compute different results. */
class VersionDependenceTest {
  private final VersionDependence dependence = new VersionDependence(UTF_8);

  @Test
  void aFunctionThatConvertsNothingNeverDiffers() {
    assertThat(mayDiffer("abs", 0.1)).isFalse();
  }

  @Test
  void anUnlistedFunctionMayAlwaysDiffer() {
    assertThat(mayDiffer("round", 1)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hex", "lower", "date", "json_extract"})
  void aListedFunctionDiffersForAFractionOrInvalidTextButNotForPlainValues(String function) {
    assertThat(mayDiffer(function, null, 1, "plain")).isFalse();
    assertThat(mayDiffer(function, 1, 0.1)).isTrue();
    assertThat(mayDiffer(function, "a\0b")).isTrue();
    assertThat(mayDiffer(function, SqlValue.text(new byte[] {(byte) 0xff}))).isTrue();
  }

  @Test
  void aBlobDiffersOnlyWhereItIsReadAsText() {
    assertThat(mayDiffer("length", (Object) new byte[1])).isFalse();
    assertThat(mayDiffer("lower", (Object) new byte[1])).isTrue();
  }

  @Test
  void aFractionDoesNotDifferIfTheResultIsANumberToo() {
    SchemaReader.Computation castToReal =
        new SchemaReader.Computation(Set.of("cast"), Set.of(), true);
    assertThat(dependence.mayDiffer(castToReal, List.of(SqlValue.real(0.1)), true)).isFalse();
    assertThat(dependence.mayDiffer(castToReal, List.of(SqlValue.integer(1)), false)).isTrue();
  }

  @Test
  void anEscapedNulDiffersOnlyInJson() {
    assertThat(mayDiffer("json_extract", "\"\\u0000\"")).isTrue();
    assertThat(mayDiffer("lower", "\"\\u0000\"")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"2023-02-30", "2023-04-31", "2023-01-01 24:00", "10:00:00.9996", "2460000.5"})
  void anImpossibleOrRoundedDateDiffersOnlyInDateFunctions(String date) {
    assertThat(mayDiffer("datetime", date)).isTrue();
    assertThat(mayDiffer("lower", date)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "0.5, false",
    "1e14, false",
    "1e15, true",
    "-1e15, true",
    "Infinity, true",
    "0.1234567890123, true"
  })
  void onlyAShortNumberHasTheSameTokensInEveryVersion(double number, boolean differs) {
    assertThat(dependence.tokensMayDiffer(SqlValue.real(number), false)).isEqualTo(differs);
  }

  @Test
  void onlyTheTrigramTokenizerSplitsTextWithANulDifferently() {
    assertThat(dependence.tokensMayDiffer(Entry.sqlValue("a\0b"), true)).isTrue();
    assertThat(dependence.tokensMayDiffer(Entry.sqlValue("a\0b"), false)).isFalse();
    assertThat(dependence.tokensMayDiffer(Entry.sqlValue("ab"), true)).isFalse();
    assertThat(dependence.tokensMayDiffer(Entry.sqlValue(1), true)).isFalse();
  }

  @Test
  void roundingChangesOnlyTheLastDigitsOfAFraction() {
    assertThat(equalButForRounding(1.0, 1 + 64 * Math.ulp(1.0))).isTrue();
    assertThat(equalButForRounding(1.0, 1 + 65 * Math.ulp(1.0))).isFalse();
    assertThat(equalButForRounding(1, Math.nextUp(1.0))).isTrue();
    assertThat(equalButForRounding(Math.nextUp(1.0), 1)).isTrue();
  }

  @Test
  void integersAndTextsMustBeExactlyEqual() {
    assertThat(equalButForRounding(Long.MAX_VALUE, Long.MAX_VALUE - 1)).isFalse();
    assertThat(equalButForRounding("a", "a")).isTrue();
    assertThat(equalButForRounding("a", 0.0)).isFalse();
    assertThat(equalButForRounding(0.0, "a")).isFalse();
  }

  private boolean mayDiffer(String function, Object... inputs) {
    return dependence.mayDiffer(
        new SchemaReader.Computation(Set.of(function), Set.of(), false),
        Entry.of(0, inputs).values(),
        false);
  }

  private static boolean equalButForRounding(Object one, Object other) {
    return VersionDependence.equalButForRounding(Entry.sqlValue(one), Entry.sqlValue(other));
  }
}
