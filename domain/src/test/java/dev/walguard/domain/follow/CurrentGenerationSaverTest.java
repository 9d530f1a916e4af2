package dev.walguard.domain.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.Engine;
import dev.walguard.ports.store.CaptureManifest;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CurrentGenerationSaverTest extends RetiredWalFixture {
  private final CurrentGenerationSaver current =
      app.get(CurrentGenerationSaver.Factory.class).create(db);

  private void save(boolean isTheirAncestor) throws Refusal, IOException {
    current.save(app.program.open(db.main(), false), Set.of(), isTheirAncestor);
  }

  private List<Long> commitsSaved() throws IOException {
    return manifests().stream().map(CaptureManifest::commits).toList();
  }

  private Engine savedAfterEachOf(String... bodies) throws Refusal, IOException {
    Engine engine = connect(gateway);
    for (String body : bodies) {
      engine.run(World.note(body));
      save(true);
    }
    return engine;
  }

  @Test
  void theCommonAncestorWithoutNewCommitsIsNotSaved() throws Exception {
    save(true);
    Engine second = connect(gateway);
    save(true);
    second.run(World.note("a"));
    current.save(app.program.open(db.main(), false), Set.of(facts(db.wal()).id()), true);
    assertThat(captures()).isEmpty();
  }

  @Test
  void aSecondWalIsSavedWithItsMainFileAsTheBase() throws Exception {
    savedAfterEachOf("a");
    assertThat(onlyManifest().witnessed()).isTrue();
    assertThat(onlyManifest().base())
        .contains(new SidecarLinkStore.Baseline(stamp(), Optional.empty()));
    assertThat(bodiesOf(captures().get(0).main(), captures().get(0).wal()))
        .containsExactly("n001", "a");
  }

  @Test
  void aChangedMainFileWithoutASecondWalIsSavedAsNobodysGeneration() throws Exception {
    save(false);
    assertThat(onlyManifest().witnessed()).isFalse();
    assertThat(onlyManifest().base()).isEmpty();
    assertThat(disk.read(captures().get(0).main())).isEqualTo(disk.read(db.main()));
  }

  @Test
  void theMainFileIsCopiedOnceAndEachLongerWalReplacesTheLast() throws Exception {
    savedAfterEachOf("a", "b", "c");
    assertThat(commitsSaved()).containsExactly(1L, 3L);
    assertThat(captures()).extracting(CaptureStore.Stored::hasMain).containsExactly(true, false);
    touch(db.wal());
    save(true);
    assertThat(commitsSaved()).containsExactly(1L, 3L);
    app.program.fail("CaptureStore.save", broken);
    save(true);
    assertThat(app.program.openFiles()).containsOnly(db.main());
  }

  @Test
  void aWalThatDoesNotContinueTheLastOneDoesNotReplaceIt() throws Exception {
    savedAfterEachOf("a", "b");
    world.deleteSidecars();
    connect(other, "x", "y", "z");
    save(true);
    assertThat(commitsSaved()).containsExactly(1L, 2L, 3L);
  }

  @Test
  void itTakesRoomForTheMainFileOnlyTheFirstTime() throws Exception {
    Engine second = connect(gateway, "a");
    disk.capacity = disk.used() + facts(db.main()).size() + facts(db.wal()).size() - 1;
    assertThatThrownBy(() -> save(true)).hasMessageContaining("no space left");
    disk.capacity += 10;
    save(true);
    disk.capacity *= 2;
    second.run(World.note("b"));
    disk.capacity = disk.used() + facts(db.wal()).size() + 10;
    save(true);
    assertThat(commitsSaved()).containsExactly(1L, 2L);
  }

  @Test
  void itsOwnCopiesGoIfTheDatabaseStillHasAllOfThem() throws Exception {
    connect(other, "retired");
    app.get(CurrentGenerationSaver.Factory.class)
        .create(db)
        .save(app.program.open(db.main(), false), Set.of(), true);
    List<Path> foreign = world.side("captures");
    world.deleteSidecars();
    savedAfterEachOf("a", "b").run(World.note("c"));
    current.removeIfUnharmed(app.program.open(db.main(), false));
    assertThat(world.side("captures")).hasSize(1).isEqualTo(foreign);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theCopiesStayIfTheWalWasUnlinkedOrTheMainFileWritten(boolean unlinked) throws Exception {
    savedAfterEachOf("a", "b");
    if (unlinked) {
      world.deleteSidecars();
    } else {
      touch(db.main());
    }
    current.removeIfUnharmed(app.program.open(db.main(), false));
    assertThat(commitsSaved()).containsExactly(1L, 2L);
  }

  @Test
  void checkpointsAreHeldBackInEveryShmThatHasHadThePathUntilTheClose() throws Exception {
    Engine second = connect(gateway, "a");
    app.program.open(db.shm(), false);
    current.blockCheckpoints();
    world.deleteSidecars();
    Engine third = connect(other, "b");
    current.blockCheckpoints();
    assertThat(List.of(second.checkpoint(), third.checkpoint())).containsOnly(false);
    current.close();
    assertThat(List.of(second.checkpoint(), third.checkpoint())).containsOnly(true);
  }

  @Test
  void aShmThatIsNoLongerInUseIsReleasedForTheNextProgram() throws Exception {
    connect(gateway, "a");
    current.blockCheckpoints();
    gateway.kill();
    current.blockCheckpoints();
    assertThat(connect(other).checkpoint()).isTrue();
  }

  @Test
  void checkpointsCanBeBlockedAgainAfterTheyWereAllowed() throws Exception {
    Engine second = connect(gateway, "a");
    current.blockCheckpoints();
    current.allowCheckpoints();
    current.blockCheckpoints();
    assertThat(second.checkpoint()).isFalse();
  }

  @Test
  void aShmThatComesBackUnderTheOpenIsNotHeldTwice() throws Exception {
    connect(gateway, "a");
    current.blockCheckpoints();
    Path aside = Path.of("/data/aside");
    disk.rename(db.shm(), aside);
    disk.write(db.shm(), new byte[0]);
    app.program.before("OpenFiles.open", 1, () -> disk.rename(aside, db.shm()));
    current.blockCheckpoints();
    current.close();
    assertThat(app.openFiles()).isEmpty();
  }

  @Test
  void aShmThatCannotBeOpenedIsAFailureUnlessItHasGone() throws Exception {
    connect(gateway, "a");
    disk.chmod(db.shm(), false, false);
    assertThatThrownBy(current::blockCheckpoints).isInstanceOf(AccessDeniedException.class);
    app.program.before("OpenFiles.open", 1, () -> delete("shm"));
    assertThatCode(current::blockCheckpoints).doesNotThrowAnyException();
  }
}
