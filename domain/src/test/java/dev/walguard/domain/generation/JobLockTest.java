package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.Disk;
import dev.walguard.model.Cause;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Tests the lock that keeps two jobs from working on one database at once. */
class JobLockTest extends RetiredWalFixture {
  private final List<String> stages = new ArrayList<>();

  private OpenFile acquire(App job, JobLock.Kind kind) throws Refusal, IOException {
    return job.get(JobLock.class)
        .acquire(
            db, Disk.OWNER, kind, Duration.ofSeconds(1), (stage, done, total) -> stages.add(stage));
  }

  @Test
  void aSecondJobWaitsAndIsThenRefusedWithNothingLeftOpen() throws Exception {
    acquire(world.app(), JobLock.Kind.JOBS);
    assertThat(
            millisOf(
                () -> World.assertRefused(Cause.LOCKED, () -> acquire(app, JobLock.Kind.JOBS))))
        .isBetween(1000L, 1025L);
    assertThat(stages).containsOnly("waiting for another job");
    assertThat(app.program.openFiles()).isEmpty();
  }

  @Test
  void aSystemWithoutSafeLocksIsRefusedBeforeAnythingIsCreated() throws Exception {
    app.program.whyUnprotected = Optional.of("no locks");
    assertThat(World.assertRefused(Cause.IO, () -> acquire(app, JobLock.Kind.JOBS)))
        .hasMessageContaining("cannot be locked here: no locks.");
    assertThat(disk.exists(db.sideFolder())).isFalse();
  }
}
