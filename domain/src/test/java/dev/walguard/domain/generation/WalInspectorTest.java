package dev.walguard.domain.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Sheets;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests what can be told about a WAL from its content. */
class WalInspectorTest extends RetiredWalTestBase {
  private final WalInspector inspector = app.get(WalInspector.class);

  @BeforeEach
  void createDatabase() throws IOException {
    create(TWO_TABLES);
  }

  /** A WAL with one commit, which writes this page and leaves the database with so many pages. */
  private void writeWal(int page, int pages, byte[] image) throws IOException {
    disk.write(db.wal(), FakeFormats.walHeader(7, Sheets.PAGE_SIZE));
    disk.patch(db.wal(), FakeFormats.WAL_HEADER, FakeFormats.frame(7, 7, page, pages, image));
  }

  private boolean isCheckpointed() throws IOException {
    try (OpenSidecars files =
        app.get(SidecarOpener.class)
            .open(db.wal(), Optional.of(db.shm()).filter(disk::exists), false)) {
      return inspector.isCheckpointed(files, new ArrayBytes(disk.read(db.main())));
    }
  }

  @ParameterizedTest
  @CsvSource({"1, true", "2, false"})
  void aWalIsAWholeDatabaseOnlyIfItHasEveryPage(int pages, boolean whole) throws Exception {
    writeWal(1, pages, new byte[Sheets.PAGE_SIZE]);
    assertThat(inspector.hasEveryPage(db.wal())).isEqualTo(whole);
  }

  @ParameterizedTest
  @CsvSource({"0, 3", "1, 2", "2, 0"})
  void onlySeveralCommitsBehindABadFrameCountAsDamage(int frame, long commits) throws Exception {
    byte[] wal = wal(World.note("a"), World.note("b"), World.note("c"));
    wal[(int) log(wal).committed().get(frame).offset()] ^= 1;
    disk.write(db.wal(), wal);
    assertThat(inspector.commitsBehindDamage(db.wal())).isEqualTo(commits);
  }

  @Test
  void aWalWithoutCommitsNeedsNoCheckpoint() throws Exception {
    disk.write(db.wal(), new byte[0]);
    assertThat(isCheckpointed()).isTrue();
    disk.write(db.wal(), FakeFormats.walHeader(7, Sheets.PAGE_SIZE));
    assertThat(isCheckpointed()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"1, false", "2, true"})
  void theIndexProvesACheckpointOnlyOfAllFrames(long backfilled, boolean proven) throws Exception {
    byte[] wal = wal(World.note("a"), tag(1, "x"));
    keep(wal, index(wal, backfilled, backfilled));
    assertThat(isCheckpointed()).isEqualTo(proven);
  }

  @Test
  void thePagesProveACheckpointOnceAllAreInTheMainFile() throws Exception {
    byte[] wal = wal(World.note("a"), tag(1, "x"));
    disk.write(db.wal(), wal);
    backfill(wal, 0);
    assertThat(isCheckpointed()).isFalse();
    backfill(wal, 1);
    assertThat(isCheckpointed()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "true, 1, 18, true",
    "true, 1, 27, true",
    "true, 1, 99, true",
    "true, 1, 28, false",
    "false, 1, 18, false",
    "true, 2, 18, false"
  })
  void onlyTheHeaderFieldsThatLeavingWalModeRewritesMayDiffer(
      boolean leftWalMode, int page, int offset, boolean checkpointed) throws Exception {
    world.create((leftWalMode ? "" : World.WAL) + World.NOTES);
    long start = (page - 1L) * Sheets.PAGE_SIZE;
    byte[] image = new ArrayBytes(disk.read(db.main())).read(start, Sheets.PAGE_SIZE);
    image[offset] = 1;
    writeWal(page, 2, image);
    disk.patch(db.main(), start + offset, new byte[] {2});
    assertThat(isCheckpointed()).isEqualTo(checkpointed);
  }

  @Test
  void aWalStartsWithItsShorterCopyButNotTheOtherWayRound() throws Exception {
    Path shorter = Path.of("/data/shorter");
    disk.write(shorter, wal(World.note("a")));
    disk.write(db.wal(), continued(disk.read(shorter), World.note("b")));
    assertThat(inspector.startsWith(db.wal(), shorter)).isTrue();
    assertThat(inspector.startsWith(shorter, db.wal())).isFalse();
  }
}
