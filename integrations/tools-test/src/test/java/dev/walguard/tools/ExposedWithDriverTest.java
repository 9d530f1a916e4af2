package dev.walguard.tools;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** This class has its own JVM, so nothing has loaded walguard's driver before Exposed does. */
class ExposedWithDriverTest extends ToolTest {
  @Test
  void itFindsTheDialectOfWalguardsUrlWhenTheDriverIsNamed() throws Exception {
    assertThat(
            ExposedUser.write(
                ExposedUser.connect(url("jdbc:walguard:"), "dev.walguard.jdbc.WalGuardDriver")))
        .isEqualTo("SQLite");
    assertGuardedWith("one");
  }
}
