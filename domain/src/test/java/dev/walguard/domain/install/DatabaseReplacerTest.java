package dev.walguard.domain.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.World;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableRepairOptions;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.DamageRecords;
import dev.walguard.ports.store.RepairRecords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the replacement of a locked database's content, its undo point and the room it needs. */
class DatabaseReplacerTest extends RepairCase {
  private static final IOException BROKEN = new IOException("Input/output error");

  private final DatabaseReplacer replacer = app.get(DatabaseReplacer.class);
  private final UndoPoints undoPoints = app.get(UndoPoints.class);
  private final RepairRecords records = app.get(RepairRecords.class);

  private JobRequest job(ImmutableRepairOptions.Builder options) {
    return app.jobs(options.headroom(0).build()).job();
  }

  private LockedDatabase lock() throws Exception {
    return replacer.lock(job(options()), Disk.OWNER, 0);
  }

  private Path result(LockedDatabase locked, byte[] content) throws IOException {
    return locked.workspace().scratch().copyOf(new ArrayBytes(content), Progress.NONE);
  }

  private Path install(byte[] content) throws Exception {
    try (LockedDatabase locked = lock()) {
      return replacer.install(locked, result(locked, content));
    }
  }

  private Path installNotes(int count) throws Exception {
    return install(bytesOf(World.NOTES + World.notes(1, count)));
  }

  private Optional<IOException> putBack(Path copy) throws Exception {
    try (LockedDatabase locked = lock()) {
      return undoPoints.read(copy, files -> replacer.installExactly(locked, files));
    }
  }

  private void notesWithAWal() throws IOException {
    world.create(World.WAL + World.NOTES + World.notes(1, 1));
    world.outsideCrashesAfter(World.notes(2, 2));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theHeaderTellsIdleConnectionsOfTheChangeAndCountsThePages(boolean countIsCurrent)
      throws Exception {
    notes(1);
    header(header -> header.changeCounter(40).validFor(40).schemaCookie(70));
    Sheets result = Tables.of(World.NOTES + World.notes(1, 9)).sheets();
    int pages = result.count();
    if (countIsCurrent) {
      result.set(pages + 1, Sheet.ZEROED);
    } else {
      result.header = result.header.toBuilder().pageCount(1).validFor(-1).build();
    }
    List<String> stages = stages();

    install(result.bytes());

    assertThat(world.sheets().header)
        .extracting(
            FileHeader::changeCounter,
            FileHeader::validFor,
            FileHeader::schemaCookie,
            FileHeader::pageCount)
        .containsExactly(41, 41, 71, pages);
    assertThat(stages).endsWith("installing");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void recordsOfDamageAndFailedRepairsGoOnceTheDatabaseIsSound(boolean installed) throws Exception {
    notes(1);
    app.get(DamageRecords.class).write(db, Disk.OWNER, world.machine.now());
    Path attempts = db.sideFolder().resolve("ledger.json");
    disk.write(attempts, new byte[0]);

    if (installed) {
      installNotes(2);
    } else {
      try (LockedDatabase locked = lock()) {
        replacer.confirmSound(locked);
      }
    }

    assertThat(app.get(DamageRecords.class).exists(db)).isFalse();
    assertThat(disk.exists(attempts)).isFalse();
  }

  @Test
  void contentMadeFromTheMainFileAloneDiscardsTheWal() throws Exception {
    notesWithAWal();

    try (LockedDatabase locked = lock()) {
      replacer.installWithoutSidecars(locked, locked.take(locked.workspace(), false));
    }

    assertThat(world.bodies()).containsExactly("n001");
  }

  @Test
  void aForensicCopyComesBackAsTheSameMainFileAndWal() throws Exception {
    notesWithAWal();
    byte[] main = disk.read(db.main());
    byte[] wal = disk.read(db.wal());

    assertThat(putBack(installNotes(5))).isEmpty();

    assertThat(disk.read(db.main())).isEqualTo(main);
    assertThat(disk.read(db.wal())).isEqualTo(wal);
  }

  @Test
  void aWalThatCannotBeRecreatedIsReportedAndItsRowsAreBack() throws Exception {
    notesWithAWal();
    Path copy = installNotes(5);
    failOnce("JournalWriter.draftCopy", BROKEN);

    assertThat(putBack(copy)).contains(BROKEN);
    assertThat(world.bodies()).isEqualTo(bodies(1, 2));
  }

  @Test
  void theUndoPointNamesBothCopiesOnlyDuringAnInstallation() throws Exception {
    notes(1);
    Path first = installNotes(2);
    List<RepairRecords.UndoPoint> during = new ArrayList<>();
    app.program.before("Draft.publish", 1, () -> during.add(records.undoPoint(db).orElseThrow()));

    Path second = installNotes(3);

    assertThat(during).containsExactly(new RepairRecords.UndoPoint(second, Optional.of(first)));
    assertThat(undoPoints.recorded(db))
        .contains(new RepairRecords.UndoPoint(second, Optional.empty()));
  }

  @Test
  void aFailedInstallationLeavesTheEarlierUndoPoint() throws Exception {
    notes(1);
    Path first = installNotes(2);
    failOnce("Draft.publish", BROKEN);

    assertThatThrownBy(() -> installNotes(3)).isSameAs(BROKEN);
    assertThat(undoPoints.recorded(db))
        .contains(new RepairRecords.UndoPoint(first, Optional.empty()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKilledInstallationCountsForUndoOnlyIfItCommitted(boolean committed) throws Exception {
    notes(1);
    Path first = installNotes(2);
    byte[] before = disk.read(db.main());
    Path second = installNotes(3);
    records.setUndoPoint(
        db, Disk.OWNER, Optional.of(new RepairRecords.UndoPoint(second, Optional.of(first))));
    if (!committed) {
      disk.write(db.main(), before);
    }

    try (LockedDatabase locked = lock()) {
      assertThat(undoPoints.find(db, locked.fileSet())).contains(committed ? second : first);
    }
  }

  @Test
  void anUndoPointIsAsLargeAsItsLargerCopyWithThatCopysWal() throws Exception {
    notesWithAWal();
    long size = disk.read(db.main()).length + disk.read(db.wal()).length;
    Path larger = installNotes(1);
    Path smaller = installNotes(2);

    assertThat(undoPoints.sizeOf(new RepairRecords.UndoPoint(smaller, Optional.of(larger))))
        .isEqualTo(size);
    assertThat(UndoPoints.filesOf(larger))
        .filteredOn(disk::exists)
        .containsExactly(larger.resolve(CopyStore.MAIN), larger.resolve(CopyStore.WAL));
  }

  @ParameterizedTest
  @CsvSource({"false, 0", "false, 50000", "true, 0", "true, 50000"})
  void aJobNeedsRoomForItsCopiesAndWithAWorkFolderAlsoForTheJournal(
      boolean workFolder, long incoming) throws Exception {
    notesWithAWal();
    long wal = disk.read(db.wal()).length;
    long files = disk.read(db.main()).length + wal;
    long largest = Math.max(files, incoming);
    long needed = files + 3 * largest + (workFolder ? wal + largest : 0);
    JobRequest job = job(workFolder ? options().workDir(TEMPORARY) : options());

    freeSpace(needed - 1);
    refusedUnchanged(Cause.DISK_FULL, () -> replacer.lock(job, Disk.OWNER, incoming));
    assertThat(disk.snapshot(Path.of("/")).keySet()).noneMatch(path -> path.endsWith("scratch"));

    freeSpace(needed);
    replacer.lock(job, Disk.OWNER, incoming).close();
    assertThat(app.openFiles()).isEmpty();
  }

  @Test
  void aMissingDatabaseIsCreatedOnlyIfTheJobFits() throws Exception {
    freeSpace(2999);
    World.assertRefused(
        Cause.DISK_FULL, () -> replacer.lockCreating(job(options()), Disk.OWNER, 1000));
    assertThat(disk.exists(db.main())).isFalse();

    freeSpace(3000);
    replacer.lockCreating(job(options()), Disk.OWNER, 1000).close();
    assertThat(disk.read(db.main())).isEmpty();
  }

  @Test
  void aSearchForHoldersThatWasLimitedIsNoted() throws Exception {
    notes(1);
    stub(
        "OpenFileScanner.scanAllHolders",
        call -> new OpenFileScanner.Scan(List.of(), List.of(), Optional.of("No process list.")));

    try (LockedDatabase locked = lock()) {
      assertThat(locked.notes()).extracting(Finding::kind).containsExactly(Finding.Kind.UNCHECKED);
    }
    assertThat(app.rescue().findings())
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.UNCHECKED);
  }
}
