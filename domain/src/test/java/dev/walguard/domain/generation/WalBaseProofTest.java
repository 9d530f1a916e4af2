package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.fakes.Engine;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WalBaseProofTest extends RetiredWalFixture {
  private Engine engine;
  private WalBaseProof baseProof;

  private void hold() throws IOException {
    engine = connect(gateway, "a", "b");
    baseProof =
        app.get(WalBaseProof.Factory.class)
            .create(
                db,
                app.get(OpenFiles.class).open(db.main(), false),
                app.get(SidecarOpener.class).open(db.wal(), Optional.of(db.shm()), false));
  }

  private void checkpointAndCommit() throws IOException {
    engine.checkpoint();
    engine.run(World.note("c"));
  }

  private boolean proven(boolean watched) throws IOException {
    return baseProof.prove(Optional.empty(), watched).isPresent();
  }

  private static Optional<SidecarLinkStore.Baseline> recordOf(FileStamp stamp) {
    return Optional.of(new SidecarLinkStore.Baseline(stamp, Optional.empty()));
  }

  /** As on a file system whose times are whole seconds. */
  private void coarsenTimes() {
    app.program.hook(
        call -> {
          Object result = call.proceed();
          return switch (call.name()) {
            case "OpenFile.facts" -> coarse((FileFacts) result);
            case "OpenFile.born" -> OptionalLong.of(coarse(((OptionalLong) result).getAsLong()));
            case "FileLookup.stat" ->
                ((Optional<?>) result).map(found -> coarse((FileFacts) found));
            default -> result;
          };
        });
  }

  private static FileFacts coarse(FileFacts file) {
    return new FileFacts(
        file.id(),
        file.kind(),
        file.size(),
        coarse(file.modified()),
        coarse(file.changed()),
        file.links(),
        file.ownership());
  }

  private static long coarse(long nanos) {
    return nanos - nanos % 1_000_000_000;
  }

  @Test
  void aFileThatIsOlderThanTheWalIsItsBase() throws IOException {
    hold();
    WalReader.WalIndex index = new WalReader.WalIndex(log(db.wal()).salts(), 2, 0, 0);
    world.deleteSidecars();
    assertThat(baseProof.prove(Optional.empty(), false))
        .contains(new SidecarLinkStore.Baseline(stamp(), Optional.of(index)));
  }

  @Test
  void aRecordHoldsUntilTheFileIsWritten() throws IOException {
    hold();
    touch(db.main());
    Optional<SidecarLinkStore.Baseline> recorded = recordOf(stamp());
    assertThat(baseProof.prove(recorded, false)).isEqualTo(recorded);
    touch(db.main());
    assertThat(baseProof.prove(recorded, true)).isEmpty();
  }

  @Test
  void aChangeOfRightsIsAcceptedOnlyIfTheFileHasItsSizeAndWasNotOverwritten() throws IOException {
    hold();
    FileStamp then = stamp();
    disk.chmod(db.main(), true, true);
    assertThat(baseProof.prove(recordOf(then), true).map(SidecarLinkStore.Baseline::main))
        .contains(stamp());
    assertThat(baseProof.prove(recordOf(then), false)).isEmpty();
    assertThat(
            baseProof.prove(
                recordOf(new FileStamp(then.inode(), 1, then.modified(), then.changed())), true))
        .isEmpty();
  }

  @Test
  void aFileThatChangedAfterTheWalsLastWriteMayBeACopyUnlessItWasWatched() throws IOException {
    hold();
    engine.checkpoint();
    world.deleteSidecars();
    assertThat(proven(false)).isFalse();
    assertThat(proven(true)).isTrue();
  }

  @Test
  void aFileThatLacksTheLastCheckpointIsNotTheBase() throws IOException {
    hold();
    checkpointAndCommit();
    disk.patch(db.main(), 0, backup());
    world.deleteSidecars();
    assertThat(proven(true)).isFalse();
  }

  @Test
  void nothingIsProvenDuringACheckpoint() throws IOException {
    hold();
    checkpointAndCommit();
    world.deleteSidecars();
    engine.hold(LockRange.CHECKPOINT);
    assertThat(proven(false)).isFalse();
    engine.release(LockRange.CHECKPOINT);
    assertThat(proven(false)).isTrue();
  }

  @Test
  void nothingIsProvenOfAFileThatChangesMeanwhile() throws IOException {
    hold();
    app.program.before("WalReader.walIndex", 1, () -> touch(db.main()));
    assertThat(proven(true)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"wal", "shm"})
  void aCheckpointBeforeTheLossCannotBeASecondGenerations(String lost) throws IOException {
    hold();
    checkpointAndCommit();
    delete(lost);
    disk.write(path(lost), new byte[0]);
    assertThat(proven(false)).isTrue();
  }

  @Test
  void aWriteToTheWalWipesOutTheTimeOfItsLoss() throws IOException {
    hold();
    delete("wal");
    disk.write(db.wal(), new byte[0]);
    checkpointAndCommit();
    assertThat(proven(false)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"wal", "shm", "wal shm"})
  void aCheckpointAfterTheLossIsTheHoldersOwnUnlessASecondWalWasWritten(String lost)
      throws IOException {
    hold();
    delete(lost);
    checkpointAndCommit();
    assertThat(proven(false)).isTrue();
    disk.write(db.journal(), new byte[0]);
    disk.delete(db.journal());
    assertThat(proven(false)).isTrue();

    disk.write(lost.equals("shm") ? db.shm() : db.wal(), new byte[] {1});
    checkpointAndCommit();
    assertThat(proven(false)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"wal", "shm"})
  void aCheckpointAfterTheLossMayBeThatOfWhoeverMadeANewSidecar(String made) throws IOException {
    hold();
    world.deleteSidecars();
    disk.write(path(made), new byte[0]);
    checkpointAndCommit();
    assertThat(proven(false)).isFalse();
  }

  @Test
  void withCoarseTimesAFileMadeInTheSameTickAsItsWalIsItsBase() throws IOException {
    coarsenTimes();
    hold();
    world.deleteSidecars();
    assertThat(proven(false)).isTrue();
  }

  @Test
  void withCoarseTimesACheckpointACommitAndTheLossMayShareATick() throws IOException {
    coarsenTimes();
    hold();
    pass(1000);
    checkpointAndCommit();
    world.deleteSidecars();
    assertThat(proven(false)).isTrue();
  }

  @Test
  void aSecondWalThatWasCreatedAfterTheCheckpointDidNotWriteIt() throws IOException {
    hold();
    world.deleteSidecars();
    checkpointAndCommit();

    disk.write(db.wal(), new byte[] {1});

    assertThat(proven(false)).isTrue();
  }
}
