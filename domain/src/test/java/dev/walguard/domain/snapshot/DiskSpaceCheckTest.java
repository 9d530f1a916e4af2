package dev.walguard.domain.snapshot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.walguard.domain.Jobs;
import dev.walguard.domain.World;
import dev.walguard.domain.generation.JobLock;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.model.Cause;
import dev.walguard.model.ImmutableRepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.Setback;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DiskSpaceCheckTest extends RepairCase {
  private static final long MIB = 1 << 20;
  private static final Path OTHER = Path.of("/other");

  private static ImmutableRepairOptions.Builder tight() {
    return options().headroom(0).acceptLoss(true);
  }

  private void needs(long bytes, JobLock.Work<?> job) {
    freeSpace(bytes - 1);
    assertThat(refusedUnchanged(Cause.DISK_FULL, job::run).setback()).isEqualTo(Setback.REFUSED);
    assertThat(disk.exists(db.sideFolder().resolve("scratch"))).isFalse();
    freeSpace(bytes);
    assertThatCode(job::run).doesNotThrowAnyException();
  }

  private long databaseWithWal() throws IOException {
    world.create(World.WAL + World.NOTES + World.notes(1, 2));
    world.outsideCrashesAfter(World.notes(3, 3));
    disk.write(db.journal(), new byte[100]);
    return disk.read(db.main()).length + disk.read(db.wal()).length + 100;
  }

  @ParameterizedTest
  @CsvSource({"1000, 256", "25000, 500", "1000000, 1024"})
  void headroomIsTwoPercentOfTheVolumeWithinBounds(long volume, long headroom) {
    assertThat(DiskSpaceCheck.headroom(new FileLookup.Space(0, volume * MIB)))
        .isEqualTo(headroom * MIB);
  }

  @Test
  void refusalSaysWhatIsNeededForWorkAndToSpare() throws Exception {
    notes(1);
    freeSpace(5000);

    assertThat(
            refusedUnchanged(
                Cause.DISK_FULL, () -> app.jobs(options().headroom(2048).build()).repair()))
        .hasMessageContaining(
            "needs 6.0 KiB free (4.0 KiB for the work and 2.0 KiB to spare) and has 4.9 KiB");
  }

  @Test
  void repairNeedsFourTimesTheFilesAndHeadroom() throws Exception {
    needs(4 * databaseWithWal() + 1024 * MIB, () -> app.jobs().repair());
  }

  @Test
  void recoveryNeedsThreeTimes() throws Exception {
    needs(3 * databaseWithWal(), () -> app.jobs(tight().build()).recover(NEW));
  }

  @Test
  void backupIntoTheSideFolderNeedsTwice() throws Exception {
    needs(2 * databaseWithWal(), () -> app.jobs(tight().build()).backup(Optional.empty()));
  }

  @Test
  void backupIntoANewFileNeedsOnce() throws Exception {
    needs(databaseWithWal(), () -> app.jobs(tight().build()).backup(Optional.of(NEW)));
  }

  @Test
  void restoreMakesRoomForALargerBackup() throws Exception {
    notes(1);
    disk.write(NEW, bytesOf(World.NOTES + World.notes(1, 12)));

    needs(
        1024 + 3L * disk.read(NEW).length,
        () -> app.jobs(tight().build()).restore(Optional.of(NEW)));
  }

  @Test
  void undoMakesRoomForTheFileAndTheWalThatComeBack() throws Exception {
    long incoming = databaseWithWal() - 100;
    disk.write(NEW, bytesOf(World.NOTES));
    app.jobs().restore(Optional.of(NEW));

    needs(1024 + 3 * incoming, () -> app.jobs(tight().build()).undo());
  }

  @Test
  void workFolderOnTheSameVolumeAddsToTheInstallation() throws Exception {
    notes(1);

    needs(5 * 1024, () -> app.jobs(tight().workDir(TEMPORARY).build()).repair());
  }

  @Test
  void withWorkOnAnotherVolumeOnlyTheInstallationNeedsRoomBesideTheDatabase() throws Exception {
    long size = databaseWithWal();
    disk.folder(OTHER);
    stub(
        "FileLookup.identity",
        call -> call.arguments().contains(OTHER) ? Optional.of(new FileId(2, 1)) : call.proceed());
    AtomicLong free = new AtomicLong(2 * size - 1024 - 1);
    stub(
        "FileLookup.space",
        call ->
            Optional.of(
                new FileLookup.Space(
                    call.arguments().contains(OTHER) ? 4 * size : free.get(), MIB)));
    Jobs jobs = app.jobs(tight().workDir(OTHER).build());

    assertThat(refusedUnchanged(Cause.DISK_FULL, jobs::repair))
        .hasMessageContaining(db.folder() + " needs");
    free.incrementAndGet();
    assertThat(jobs.repair().outcome()).isEqualTo(RepairReport.Outcome.HEALTHY);
  }

  @Test
  void unknownFreeSpaceRefuses() throws Exception {
    notes(1);
    disk.capacity = -1;

    assertThat(refusedUnchanged(Cause.DISK_FULL, () -> app.jobs().repair()))
        .hasMessageContaining("cannot be found out");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void missingWorkFolderIsBadInputAndIsNotMade(boolean dryRun) throws Exception {
    notes(1);

    assertThat(
            refusedUnchanged(
                Cause.IO, () -> app.jobs(options().workDir(OTHER).dryRun(dryRun).build()).repair()))
        .hasMessageContaining(OTHER + " does not exist");
    assertThat(disk.exists(OTHER)).isFalse();
  }

  @Test
  void sizeThatAJournalClaimsIsNotCopiedWithoutRoom() throws Exception {
    notes(1);
    journal(true, Arrays.copyOf(content(), 16 * 1024), 1);
    freeSpace(16 * 1024 - 1);

    assertThat(refusedUnchanged(Cause.DISK_FULL, () -> app.jobs(tight().build()).recover(NEW)))
        .hasMessageContaining("no space left for a copy of 16.0 KiB");
    freeSpace(16 * 1024);
    assertThat(app.jobs(tight().build()).recover(NEW).account().rowsBack()).isEqualTo(1);
  }

  @Test
  void dryRunOfARepairNeedsThreeTimes() throws Exception {
    needs(3 * databaseWithWal(), () -> app.jobs(tight().dryRun(true).build()).repair());
  }
}
