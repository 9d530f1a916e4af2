package dev.walguard.domain.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.App;
import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests linking back the sidecars that another process has lost. */
class ExternalWalHealerTest extends RetiredWalFixture {
  private final ExternalWalHealer healer = world.app().get(ExternalWalHealer.class);
  private App.Guarded holder;
  private long salts;

  @BeforeEach
  void commitTwice() throws Exception {
    holder = guarded("a", "b");
    salts = log(db.wal()).salts();
  }

  @ParameterizedTest
  @ValueSource(strings = {"wal", "shm", "wal shm"})
  void theHolderCarriesOnWithAllItsCommits(String lost) throws Exception {
    delete(lost);

    assertThat(healer.attempt(db)).contains(new ExternalWalHealer.Healed(salts, 2, false));

    holder.write(World.note("c"));
    assertThat(holder.engine().checkpoint()).isTrue();
    assertThat(world.bodies()).containsExactly("n001", "a", "b", "c");
  }

  @Test
  void aForecastChangesNothing() throws Exception {
    world.deleteSidecars();
    Map<Path, String> before = disk.snapshot(db.folder());

    assertThat(healer.forecast(db)).contains(new ExternalWalHealer.Healed(salts, 2, false));
    assertThat(disk.snapshot(db.folder())).isEqualTo(before);
  }

  @Test
  void sidecarsAtTheirPathsNeedNoHeal() throws Exception {
    assertThat(healer.attempt(db)).isEmpty();
  }

  @Test
  void aWalWhoseHolderHasDiedIsNotLinkedBack() throws Exception {
    world.deleteSidecars();
    app.program.kill();

    assertNotHealed();
  }

  @Test
  void aWalIsNotLinkedBackWithoutAMainFile() throws Exception {
    delete("main wal shm");

    assertNotHealed();
  }

  @Test
  void aWalIsNotLinkedBackBesideAMainFileThatWasWrittenSince() throws Exception {
    world.deleteSidecars();
    touch(db.main());

    assertNotHealed();
  }

  @Test
  void aHolderThatDiesAtTheLastMomentStopsTheHeal() throws Exception {
    world.deleteSidecars();
    App rescuer = world.app();
    rescuer.program.before("OpenFile.tryLock", 1, app.program::kill);

    assertThat(rescuer.get(ExternalWalHealer.class).attempt(db)).isEmpty();
    assertThat(disk.exists(db.wal())).isFalse();
  }

  @Test
  void aHealByTheHolderAtTheLastMomentIsNotRepeated() throws Exception {
    world.deleteSidecars();
    App rescuer = world.app();
    rescuer.program.fail("SidecarLinkStore.noteHeal", broken);
    rescuer.program.before("OpenFile.tryLock", 1, () -> app.guards.heal(db.main()));

    assertThat(rescuer.get(ExternalWalHealer.class).attempt(db)).isPresent();
  }

  @Test
  void theHolderCannotCheckpointWhileItsWalIsLinkedBack() throws Exception {
    world.deleteSidecars();
    App rescuer = world.app();
    List<Boolean> checkpointed = new ArrayList<>();
    rescuer.program.before(
        "SidecarLinkStore.linkBack", 1, () -> checkpointed.add(holder.engine().checkpoint()));

    rescuer.get(ExternalWalHealer.class).attempt(db);

    assertThat(checkpointed).containsExactly(false);
  }

  @ParameterizedTest
  @CsvSource({"shm, true", "wal shm, false"})
  void theUserIsWarnedIfTheWalWasUsedWithASecondIndex(String lost, boolean warned)
      throws Exception {
    delete(lost);
    connect(other);
    other.kill();

    ExternalWalHealer.Healed healed = healer.attempt(db).orElseThrow();

    assertThat(healed.hadSecondIndex()).isEqualTo(warned);
    assertThat(healer.message(db, healed))
        .contains(warned ? "check the newest rows" : "is back with all its commits");
  }

  @Test
  void theMainFileIsInUseOnlyWhileAConnectionHasALockOnIt() throws Exception {
    assertThat(healer.isMainFileInUse(db)).isTrue();
    holder.close();
    assertThat(healer.isMainFileInUse(db)).isFalse();
  }

  private void assertNotHealed() throws IOException {
    assertThat(healer.forecast(db)).isEmpty();
    assertThat(healer.attempt(db)).isEmpty();
    assertThat(disk.exists(db.wal())).isFalse();
  }
}
