package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FileCheckCacheTest extends GuardTestBase {
  private final FileCheckCache checkCache = new FileCheckCache(app.ports.changeNotifier(), db);

  @BeforeEach
  void openTheWal() throws IOException {
    world.create(World.WAL + World.NOTES);
    connectedOutsider();
  }

  @Test
  void aLookFromBeforeTheAlarmWasSetStartsNoLull() {
    checkCache.begin();
    assertThat(checkCache.isValid()).isFalse();

    checkCache.begin();
    assertThat(checkCache.isValid()).isTrue();
  }

  @Test
  void aLullIsOverForGoodOnceTheAlarmHasRung() throws Exception {
    settle();
    touch();

    assertThat(checkCache.isValid()).isFalse();
    assertThat(checkCache.isValid()).isFalse();
  }

  @Test
  void whatALookHasSeenDoesNotEndTheNextLull() throws Exception {
    settle();
    touch();

    checkCache.end();
    checkCache.begin();

    assertThat(checkCache.isValid()).isTrue();
  }

  @Test
  void withoutAnAlarmThereIsNoLullUntilOtherSidecarsAreHeld() throws Exception {
    world.deleteSidecars();
    settle();
    assertThat(checkCache.isValid()).isFalse();

    connectedOutsider();
    checkCache.close();
    settle();
    assertThat(checkCache.isValid()).isTrue();
  }

  private void settle() {
    checkCache.isValid();
    checkCache.end();
    checkCache.begin();
  }
}
