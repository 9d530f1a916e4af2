package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.walguard.domain.World;
import dev.walguard.domain.guard.GuardTestBase;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.runtime.Time;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExclusiveLockTest extends GuardTestBase {
  private static final Duration TIMEOUT = Duration.ofSeconds(1);
  private OpenFile main;

  @BeforeEach
  void openTheFile() throws IOException {
    world.create(World.WAL + World.NOTES);
    main = app.get(OpenFiles.class).open(db.main(), true);
  }

  @Test
  void nobodyCanConnectUntilItEnds() throws Exception {
    assertThat(ExclusiveLock.tryAcquire(app.get(Time.class), TIMEOUT, main)).isTrue();
    assertThat(world.outsider().joinWal(true)).isFalse();

    ExclusiveLock.release(main);
    assertThat(world.outsider().joinWal(true)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"900, true", "1200, false"})
  void aConnectionIsWaitedForButNotForEver(long millis, boolean had) throws Exception {
    world.machine.after(Duration.ofMillis(millis), connectedOutsider()::close);

    assertThat(ExclusiveLock.tryAcquire(app.get(Time.class), TIMEOUT, main)).isEqualTo(had);
  }

  @Test
  void aFailureToUnlockDoesNotFailTheWork() {
    app.program.fail("OpenFile.unlock", BROKEN);

    assertThatCode(() -> ExclusiveLock.release(main)).doesNotThrowAnyException();
  }
}
