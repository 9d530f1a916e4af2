package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests whether a change to a main file is attributed to its own WAL or to something else. */
class WalBaseChangeTest extends RetiredWalFixture {
  private Engine engine;
  private OpenSidecars sidecars;
  private WalBaseProof proof;
  private SidecarLinkStore.Baseline recent;

  @BeforeEach
  void holdAWalWithTwoCommits() throws IOException {
    engine = connect(gateway, "a", "b");
    hold(Optional.of(db.shm()));
  }

  private void hold(Optional<Path> shm) throws IOException {
    sidecars = app.get(SidecarOpener.class).open(db.wal(), shm, false);
    proof =
        app.get(WalBaseProof.Factory.class)
            .create(db, app.get(OpenFiles.class).open(db.main(), false), sidecars);
    recent = new SidecarLinkStore.Baseline(stamp(), sidecars.index());
  }

  private void setIndex(long otherSalts, long frames, long backfilled, long attempted)
      throws IOException {
    disk.write(
        db.shm(),
        FakeFormats.index(
            new WalReader.WalIndex(
                log(db.wal()).salts() + otherSalts, frames, backfilled, attempted)));
  }

  @Test
  void aFileWithUnchangedContentIsStillTheBase() throws Exception {
    assertThat(proof.proveSince(recent)).contains(recent);
    disk.chmod(db.main(), true, true);
    assertThat(proof.proveSince(recent))
        .contains(new SidecarLinkStore.Baseline(stamp(), recent.index()));
  }

  @Test
  void aWriteIsExplainedOnlyByACheckpointOfThisWal() throws Exception {
    engine.checkpoint();
    recent = proof.proveSince(recent).orElseThrow();
    assertThat(recent.main()).isEqualTo(stamp());
    touch(db.main());
    assertThat(proof.proveSince(recent)).isEmpty();
  }

  @Test
  void aCheckpointThatWasAlreadyRunningExplainsAWrite() throws Exception {
    engine.checkpoint(0);
    hold(Optional.of(db.shm()));
    touch(db.main());
    assertThat(proof.proveSince(recent)).isPresent();
  }

  @Test
  void withoutAnIndexAWriteIsTakenForACheckpoint() throws Exception {
    delete("shm");
    hold(Optional.empty());
    touch(db.main());
    assertThat(proof.proveSince(recent)).isPresent();
  }

  @ParameterizedTest
  @CsvSource({"0, 2, true", "0, 1, false", "1, 2, false"})
  void anUnusedIndexIsEvidenceOnlyIfItCoversThisWal(long otherSalts, long frames, boolean proven)
      throws Exception {
    gateway.kill();
    setIndex(otherSalts, frames, frames, frames);
    touch(db.main());
    assertThat(proof.proveSince(recent).isPresent()).isEqualTo(proven);
  }

  @ParameterizedTest
  @CsvSource({"reader, true", "writer, false", "unreadable, false"})
  void aSecondWalCastsDoubtUnlessItWasNeverWritten(String second, boolean proven) throws Exception {
    world.deleteSidecars();
    if (second.equals("writer")) {
      connect(other, "x");
    } else {
      connect(other);
    }
    disk.chmod(db.wal(), !second.equals("unreadable"), true);
    engine.checkpoint();
    assertThat(proof.proveSince(recent).isPresent()).isEqualTo(proven);
  }

  @Test
  void aWriteAfterTheLastCommitWithoutACheckpointContradictsTheWal() throws Exception {
    assertThat(proof.isContradicted()).isFalse();
    touch(db.main());
    assertThat(proof.isContradicted()).isTrue();
  }

  @Test
  void aFileThatLacksTheLastCheckpointContradictsTheWal() throws Exception {
    engine.checkpoint();
    assertThat(proof.isContradicted()).isFalse();
    disk.write(db.main(), backup());
    assertThat(proof.isContradicted()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "2, 2"})
  void anEmptyIndexOrAnUnfinishedCheckpointContradictsNothing(long frames, long attempted)
      throws Exception {
    setIndex(0, frames, 0, attempted);
    disk.write(db.main(), backup());
    assertThat(proof.isContradicted()).isFalse();
  }

  @Test
  void aCheckpointThatBeginsDuringTheCheckContradictsNothing() throws Exception {
    touch(db.main());
    app.program.before("WalReader.read", 1, engine::checkpoint);
    assertThat(proof.isContradicted()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "lose second checkpoint, true",
    "lose second, false",
    "checkpoint, false",
    "lose checkpoint, false",
    "lose checkpoint second, false",
    "lose reader checkpoint, false",
    "checkpoint lose second secondCheckpoint, false",
    "lose second commit checkpoint secondCheckpoint, true",
    "lose copy checkpoint, false"
  })
  void aCheckpointIsUnderASecondGenerationOnlyIfItFollowsThatOnesCommits(
      String steps, boolean expected) throws Exception {
    byte[] copy = disk.read(db.wal());
    Engine second = other.connect(db.main());
    for (String step : steps.split(" ")) {
      switch (step) {
        case "lose" -> world.deleteSidecars();
        case "reader" -> second.rows("notes");
        case "second" -> second.run(World.note("x"));
        case "secondCheckpoint" -> second.checkpoint();
        case "copy" -> disk.write(db.wal(), copy);
        case "commit" -> engine.run(World.note("c"));
        default -> engine.checkpoint();
      }
    }
    assertThat(proof.wasCheckpointedUnderSecondGeneration()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"true, 0, true", "false, 0, false", "true, 512, false"})
  void afterATruncatingCheckpointTheFileMustHaveEveryPageThatTheWalLacks(
      boolean restarted, int missing, boolean proven) throws Exception {
    engine.run("CREATE TABLE tags(name TEXT)");
    engine.checkpoint();
    disk.truncate(db.wal(), 0);
    gateway.kill();
    connect(other).run("CREATE TABLE more(name TEXT)");
    disk.truncate(db.main(), facts(db.main()).size() - missing);
    world.deleteSidecars();
    app.program.hook(
        call -> call.name().equals("WalReader.walWasRestarted") ? restarted : call.proceed());
    assertThat(proof.prove(Optional.empty(), true).isPresent()).isEqualTo(proven);
  }

  @Test
  void aWriteAfterTheLossIsNotTheHoldersOwnIfTheFolderChangedLater() throws Exception {
    world.deleteSidecars();
    engine.checkpoint();
    assertThat(proof.prove(Optional.empty(), true)).isPresent();
    disk.write(db.wal(), new byte[0]);
    delete("wal");
    assertThat(proof.prove(Optional.empty(), true)).isEmpty();
  }

  @Test
  void aWriteThatNoCheckpointMadeIsNotOneUnderASecondGeneration() throws Exception {
    world.deleteSidecars();
    connect(other, "x");
    touch(db.main());
    assertThat(proof.wasCheckpointedUnderSecondGeneration()).isFalse();
  }

  @Test
  void aSecondWalThatIsDeletedDuringTheCheckIsNoEvidence() throws Exception {
    world.deleteSidecars();
    connect(other, "x");
    engine.checkpoint();
    app.program.before("OpenFiles.open", 1, () -> delete("wal"));
    assertThat(proof.wasCheckpointedUnderSecondGeneration()).isFalse();
  }
}
