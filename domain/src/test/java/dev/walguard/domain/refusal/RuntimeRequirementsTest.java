package dev.walguard.domain.refusal;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RuntimeRequirementsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "3.45.3.0",
        "3.45.3",
        "3.45.3.1",
        "3.46.0.0-SNAPSHOT",
        "3.100.0.0",
        "4.0",
        "unknown"
      })
  void aVersionThatIsNewEnoughOrUnknownIsAccepted(String version) {
    assertThatCode(() -> RuntimeRequirements.requireSqliteJdbc(version)).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(strings = {"3.45.2.0", "3.8.11.2", "3.7.2", "3.45.2.0-SNAPSHOT"})
  void anOlderVersionIsRefusedWithBothVersions(String version) {
    assertThatThrownBy(() -> RuntimeRequirements.requireSqliteJdbc(version))
        .hasMessageContainingAll("3.45.3.0 or newer", "version " + version);
  }
}
