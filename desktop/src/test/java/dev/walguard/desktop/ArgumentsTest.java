package dev.walguard.desktop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.sessions.SessionStore;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArgumentsTest {
  @Test
  void theHistoryMayComeBeforeOrAfterTheStore() {
    Arguments both = new Arguments(Path.of("a.db"), "s3://bucket/a=b");
    assertThat(Arguments.parse("a.db", "--history", "s3://bucket/a=b")).isEqualTo(both);
    assertThat(Arguments.parse("--history=s3://bucket/a=b", "a.db")).isEqualTo(both);
    assertThat(Arguments.parse()).isEqualTo(new Arguments(SessionStore.defaultPath(), ""));
  }

  @Test
  void aMistakeIsNotTakenForTheNameOfAStore() {
    for (String wrong : List.of("--history", "--history=", "--histroy", "a.db b.db")) {
      assertThatThrownBy(() -> Arguments.parse(wrong.split(" ")))
          .as(wrong)
          .isInstanceOf(IllegalArgumentException.class);
    }
  }
}
