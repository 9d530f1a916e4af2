package dev.walguard.tools;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExposedByUrlTest extends ToolTest {
  @ParameterizedTest
  @org.junit.jupiter.params.provider.NullSource
  @ValueSource(strings = "org.sqlite.JDBC")
  void onlyTheUrlChanges(String driver) throws Exception {
    assertThat(ExposedUser.write(ExposedUser.connect(url("jdbc:sqlite-walguard:"), driver)))
        .isEqualTo("SQLite");
    assertGuardedWith("one");
  }
}
