package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.model.Cause;
import dev.walguard.ports.runtime.Time;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FurtherConnectionTest {
  private final World world = new World();
  private final App app = world.app();
  private final List<String> calls = new ArrayList<>();
  private App.Guarded first;

  @BeforeEach
  void openSeveralInARow() throws Exception {
    world.create(World.WAL + World.NOTES);
    first = app.open();
    for (int i = 0; i < 3; i++) {
      app.open().close();
    }
    app.program.hook(
        call -> {
          calls.add(call.name());
          return call.proceed();
        });
  }

  @Test
  void whileNothingHappensToTheFilesNeitherTheyNorTheirRightsAreChecked() throws Exception {
    app.open().close();

    assertThat(calls)
        .contains("DamageRecords.exists")
        .doesNotContain("FileLookup.stat", "FileLookup.access");
  }

  @Test
  void aFileCheckThatFindsTheSameRightsSkipsThePermissionCheck() throws Exception {
    // As SQLite does at each open by root.
    world.disk.chmod(world.db.wal(), true, true);
    app.get(Time.class).pause(Duration.ofSeconds(1));

    app.open().close();

    assertThat(calls).contains("FileLookup.stat").doesNotContain("FileLookup.access");
  }

  @ParameterizedTest
  @ValueSource(strings = {"app.db", "app.db-wal", "app.db-shm"})
  void aFileThatCanNoLongerBeWrittenRefusesEveryWritableOpen(String name) throws Exception {
    world.disk.chmod(world.db.folder().resolve(name), true, false);

    World.assertRefused(Cause.READ_ONLY, app::open);
    World.assertRefused(Cause.READ_ONLY, app::open);
  }

  @Test
  void aCopyInPlaceIsNoticedAfterACommitHasStartedTheWalAgain() throws Exception {
    byte[] backup = world.disk.read(world.db.main());
    first.write(World.notes(1, 1));
    first.checkpoint();
    for (int i = 0; i < 3; i++) {
      first.connectionGuard().beforeWrite(first.engine());
    }
    first.commit(World.notes(2, 2));

    world.disk.patch(world.db.main(), 0, backup);

    World.assertRefused(Cause.REPLACED, () -> first.write(World.notes(3, 3)));
  }
}
