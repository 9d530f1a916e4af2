package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LullTest extends GuardStage {
  private final Lull lull = new Lull(app.ports.alarms(), db);

  @BeforeEach
  void openTheWal() throws IOException {
    world.create(World.WAL + World.NOTES);
    connectedOutsider();
  }

  @Test
  void aLookFromBeforeTheAlarmWasSetStartsNoLull() {
    lull.begin();
    assertThat(lull.lasts()).isFalse();

    lull.begin();
    assertThat(lull.lasts()).isTrue();
  }

  @Test
  void aLullIsOverForGoodOnceTheAlarmHasRung() throws Exception {
    settle();
    touch();

    assertThat(lull.lasts()).isFalse();
    assertThat(lull.lasts()).isFalse();
  }

  @Test
  void whatALookHasSeenDoesNotEndTheNextLull() throws Exception {
    settle();
    touch();

    lull.end();
    lull.begin();

    assertThat(lull.lasts()).isTrue();
  }

  @Test
  void withoutAnAlarmThereIsNoLullUntilOtherSidecarsAreHeld() throws Exception {
    world.deleteSidecars();
    settle();
    assertThat(lull.lasts()).isFalse();

    connectedOutsider();
    lull.close();
    settle();
    assertThat(lull.lasts()).isTrue();
  }

  private void settle() {
    lull.lasts();
    lull.end();
    lull.begin();
  }
}
