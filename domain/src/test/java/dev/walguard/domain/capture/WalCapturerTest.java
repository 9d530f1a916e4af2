package dev.walguard.domain.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.RetiredWalFixture;
import dev.walguard.domain.World;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Sheets;
import dev.walguard.model.Cause;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.CaptureManifest;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WalCapturerTest extends RetiredWalFixture {
  private static final int FRAME = FakeFormats.FRAME_HEADER + Sheets.PAGE_SIZE;

  private Optional<WalCapturer.Saved> capture(boolean withMain) throws IOException {
    WalCapturer capturer = app.get(WalCapturer.class);
    try (OpenFile main = app.program.open(db.main(), false);
        OpenFile wal = app.program.open(db.wal(), false)) {
      return capturer.save(
          db,
          Disk.OWNER,
          capturer.manifest(Cause.DELETED_WAL, main),
          wal,
          withMain ? Optional.of(main) : Optional.empty());
    }
  }

  private void restartUnderTheCopy(int times) throws IOException {
    Engine writer = connect(gateway, "a");
    for (int nth = 1; nth <= times; nth++) {
      app.program.before(
          "CaptureStore.save",
          nth,
          () -> {
            writer.checkpoint();
            writer.run(World.note("later"));
          });
    }
  }

  @Test
  void aCaptureHoldsTheCommitsAndSaysWhatItIsOf() throws IOException {
    connect(gateway, "a").run("CREATE TABLE tags(name TEXT)");
    WalCapturer.Saved saved = capture(false).orElseThrow();
    assertThat(saved)
        .isEqualTo(new WalCapturer.Saved(captures().get(0).folder(), log(db.wal()).salts(), 2));
    assertThat(bodiesOf(db.main(), captures().get(0).wal())).containsExactly("n001", "a");
    assertThat(onlyManifest())
        .extracting(
            CaptureManifest::cause,
            CaptureManifest::witnessed,
            CaptureManifest::main,
            CaptureManifest::salts,
            CaptureManifest::frames,
            CaptureManifest::commits)
        .containsExactly("deleted_wal", true, stamp(), saved.salts(), 3L, 2L);
  }

  @Test
  void aWalWithoutCommitsIsSavedOnlyAlongWithAMainFile() throws IOException {
    connect(gateway);
    assertThat(capture(false)).isEmpty();
    assertThat(captures()).isEmpty();
    assertThat(capture(true).orElseThrow().commits()).isZero();
    assertThat(disk.read(captures().get(0).main())).isEqualTo(disk.read(db.main()));
  }

  @ParameterizedTest
  @CsvSource({"2,2", "1,3"})
  void aTornLastCommitIsLeftOutButCommitsBehindADamagedFrameAreKept(
      int soundFrames, int framesSaved) throws IOException {
    connect(gateway, "a", "b", "c");
    disk.patch(db.wal(), FakeFormats.WAL_HEADER + (soundFrames + 1L) * FRAME - 1, new byte[] {1});
    assertThat(capture(false).orElseThrow().commits()).isEqualTo(soundFrames);
    assertThat(disk.read(captures().get(0).wal()))
        .isEqualTo(
            Arrays.copyOf(disk.read(db.wal()), FakeFormats.WAL_HEADER + framesSaved * FRAME));
  }

  @Test
  void aCopyMadeInBlocksEndsAtTheLastCommitAlthoughTheWalGrows() throws IOException {
    Engine writer = connect(gateway, "a");
    byte[] committed = disk.read(db.wal());
    ByteArrayOutputStream copied = new ByteArrayOutputStream();
    app.program.hook(
        call -> {
          if (call.name().equals("CaptureStore.save")) {
            writer.run(World.note("b"));
            for (int offset = 0; offset < 2 * committed.length; offset += 100) {
              copied.writeBytes(((Bytes) call.arguments().get(4)).read(offset, 100));
            }
          }
          return call.proceed();
        });
    capture(false);
    assertThat(copied.toByteArray()).isEqualTo(committed);
  }

  @Test
  void aWalThatStartsAgainUnderTheCopyIsCopiedAnew() throws IOException {
    restartUnderTheCopy(4);
    assertThat(capture(false).orElseThrow().salts()).isEqualTo(log(db.wal()).salts());
    assertThat(onlyManifest().salts()).isEqualTo(log(db.wal()).salts());
    assertThat(bodiesOf(db.main(), captures().get(0).wal())).isEqualTo(world.bodies());
  }

  @Test
  void anEarlierCaptureIsKeptWhenItsWalIsEmptiedUnderASecondCopy() throws IOException {
    connect(gateway, "a");
    Path first = capture(false).orElseThrow().folder();
    app.program.before("WalReader.walSalts", 1, () -> disk.truncate(db.wal(), 0));
    capture(false);
    assertThat(world.side("captures")).containsExactly(first);
  }

  @Test
  void aWalThatKeepsStartingAgainLeavesNoCapture() throws IOException {
    restartUnderTheCopy(5);
    assertThatThrownBy(() -> capture(false))
        .isInstanceOf(EOFException.class)
        .hasMessageContaining("started again");
    assertThat(captures()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "deleted_wal, true, false, 3",
    "deleted_wal, false, false, 0",
    "replaced, true, false, 0",
    "replaced, true, true, 3"
  })
  void framesThatOnlyTheIndexCountsAreLostIfTheLossWasSeen(
      String cause, boolean witnessed, boolean withMain, long lost) throws Exception {
    connect(gateway, "a", "b");
    saveWithIndex(
        cause, witnessed, withMain, new WalReader.WalIndex(log(db.wal()).salts(), 5, 0, 0));
    assertThat(onlyManifest().lostFrames()).isEqualTo(lost);
  }

  @ParameterizedTest
  @CsvSource({"true, 4, 5", "true, 5, 0", "false, 4, 0"})
  void anIndexWithOtherSaltsShowsALossOnlyOfAnEmptiedWalThatWasNotCheckpointed(
      boolean emptied, long backfilled, long lost) throws Exception {
    connect(gateway, "a", "b");
    if (emptied) {
      disk.truncate(db.wal(), 0);
    }
    saveWithIndex("deleted_wal", true, true, new WalReader.WalIndex(7, 5, backfilled, backfilled));
    assertThat(onlyManifest().lostFrames()).isEqualTo(lost);
  }

  private void saveWithIndex(
      String cause, boolean witnessed, boolean withMain, WalReader.WalIndex index)
      throws IOException {
    WalCapturer capturer = app.get(WalCapturer.class);
    try (OpenFile main = app.program.open(db.main(), false)) {
      capturer.save(
          db,
          Disk.OWNER,
          capturer.manifest(Cause.DELETED_WAL, main).cause(cause).witnessed(witnessed).index(index),
          new ArrayBytes(disk.read(db.wal())),
          withMain ? Optional.of(main) : Optional.empty());
    }
  }
}
