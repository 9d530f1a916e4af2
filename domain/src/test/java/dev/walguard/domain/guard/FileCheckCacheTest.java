package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.ports.fs.FileChangeNotifier;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FileCheckCacheTest extends GuardTestBase {
  private final FileCheckCache checkCache =
      new FileCheckCache(app.get(FileChangeNotifier.class), db);

  @BeforeEach
  void openTheWal() throws IOException {
    world.create(World.WAL + World.NOTES);
    connectedOutsider();
  }

  @Test
  void aCheckFromBeforeTheSubscriptionIsNotCached() {
    checkCache.begin();
    assertThat(checkCache.isValid()).isFalse();

    checkCache.begin();
    assertThat(checkCache.isValid()).isTrue();
  }

  @Test
  void theCacheStaysInvalidOnceAChangeWasReported() throws Exception {
    startCaching();
    touch();

    assertThat(checkCache.isValid()).isFalse();
    assertThat(checkCache.isValid()).isFalse();
  }

  @Test
  void aChangeFromBeforeACheckDoesNotInvalidateIt() throws Exception {
    startCaching();
    touch();

    checkCache.end();
    checkCache.begin();

    assertThat(checkCache.isValid()).isTrue();
  }

  @Test
  void withoutASubscriptionNothingIsCachedUntilOtherSidecarsAreHeld() throws Exception {
    world.deleteSidecars();
    startCaching();
    assertThat(checkCache.isValid()).isFalse();

    connectedOutsider();
    checkCache.close();
    startCaching();
    assertThat(checkCache.isValid()).isTrue();
  }

  private void startCaching() {
    checkCache.isValid();
    checkCache.end();
    checkCache.begin();
  }
}
