package dev.walguard.torture;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class AdviceTest {
  @Test
  void aCommandEndsWhereItsSentenceGoesOn() {
    Advice advice =
        Advice.in(
            "Now stop pid 7 (java). Then run: walguard rescue /srv/a.db --generation"
                + " 5e1f0c2a9b7d4e60 (or add --discard), or walguard doctor /srv/a.db.");
    assertThat(advice)
        .isEqualTo(
            new Advice(
                true,
                List.of(7L),
                List.of("rescue /srv/a.db --generation 5e1f0c2a9b7d4e60", "doctor /srv/a.db")));
  }

  @Test
  void aWarningAgainstStoppingIsNoAdviceToStop() {
    assertThat(Advice.in("Do not stop pid 7 (java) yet.").saysStop()).isFalse();
  }
}
