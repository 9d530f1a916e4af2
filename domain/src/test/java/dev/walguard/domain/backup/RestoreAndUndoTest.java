package dev.walguard.domain.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.App;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.Jobs;
import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Program;
import dev.walguard.model.Cause;
import dev.walguard.model.CopyReport;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.Setback;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.DamageRecords;
import dev.walguard.ports.store.RepairRecords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RestoreAndUndoTest extends RepairCase {
  private static final IOException BROKEN = new IOException("Input/output error");

  private CopyReport restoreNotes(App by, int count) throws Exception {
    disk.write(NEW, bytesOf(World.NOTES + World.notes(1, count)));
    return by.jobs().restore(Optional.of(NEW));
  }

  /** The fourth removal is the commit, and the undo point is set before and after it. */
  private void killedRestore(String call, int nth) throws Exception {
    notes(1);
    restoreNotes(app, 2);
    App victim = world.app();
    victim.program.before(call, nth, victim.program::kill);
    assertThatThrownBy(() -> restoreNotes(victim, 3)).isInstanceOf(Program.Killed.class);
  }

  private void merge() throws Exception {
    world.create(World.WAL + World.NOTES);
    App first = world.app();
    App.Guarded connection = first.open();
    connection.write(World.notes(1, 1));
    world.deleteSidecars();
    world.outsideWrites(World.notes(2, 2));
    connection.close();
    first.program.kill();
    world.app().rescue();
    assertThat(world.bodies()).isEqualTo(bodies(1, 2));
  }

  private CaptureStore.State captureState() throws IOException {
    return app.get(CaptureLocator.class).list(db, false).get(0).status().state();
  }

  @Test
  void restorePutsTheNewestBackupInPlaceAndKeepsWhatItReplaces() throws Exception {
    notes(1);
    backUp();
    notes(2);
    Path newest = backUp();
    lostLeaf();
    header(header -> header.changeCounter(40).validFor(40));
    byte[] damaged = content();
    app.get(DamageRecords.class).write(db, Disk.OWNER, world.machine.now());

    CopyReport report = app.jobs().restore(Optional.empty());

    assertThat(report.copy()).isEqualTo(newest);
    assertThat(world.bodies()).isEqualTo(bodies(1, 2));
    assertThat(world.sheets().header.changeCounter()).isEqualTo(41);
    assertThat(disk.read(report.replaced().orElseThrow().resolve(CopyStore.MAIN)))
        .isEqualTo(damaged);
    assertThat(app.get(DamageRecords.class).exists(db)).isFalse();
    assertThat(app.eventTypes()).containsExactly(Event.Type.RESTORED);
  }

  @Test
  void pageCountThatAnOldSqliteLeftStaleIsSetRight() throws Exception {
    notes(12);
    header(header -> header.changeCounter(5).validFor(4).pageCount(2));
    backUp();
    notes(1);

    app.jobs().restore(Optional.empty());

    assertThat(world.sheets().header.pageCount()).isEqualTo(world.sheets().count());
  }

  @Test
  void missingDatabaseIsCreatedFromItsBackup() throws Exception {
    notes(2);
    backUp();
    disk.delete(db.main());
    disk.delete(TEMPORARY);

    app.jobs().restore(Optional.empty());

    assertThat(world.bodies()).isEqualTo(bodies(1, 2));
  }

  @Test
  void missingDatabaseStaysMissingWhenThereIsRoomOnlyToVerifyItsBackup() throws Exception {
    notes(2);
    long size = content().length;
    backUp();
    disk.delete(db.main());
    freeSpace(2 * size);

    refusedUnchanged(
        Cause.DISK_FULL, () -> app.jobs(options().headroom(0).build()).restore(Optional.empty()));
  }

  @Test
  void missingDatabaseStaysMissingWhileAProgramHoldsItsDeletedWal() throws Exception {
    world.create(World.WAL + World.NOTES);
    backUp();
    world.outsider().run(World.note("held"));
    disk.delete(db.main());
    world.deleteSidecars();

    refusedUnchanged(Cause.DELETED_WAL, () -> app.jobs().restore(Optional.empty()));
  }

  @Test
  void undoNeverPutsAnEmptyFileBack() throws Exception {
    disk.write(db.main(), new byte[0]);
    restoreNotes(app, 2);

    assertThat(refusedUnchanged(Cause.CORRUPT, () -> app.jobs().undo()))
        .hasMessageContaining("nothing is ever replaced by an empty database");
    assertThat(refusedUnchanged(Cause.CORRUPT, () -> dryRun().undo()))
        .hasMessageContaining("nothing is ever replaced by an empty database");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void damagedBackupIsNotRestored(boolean missing) throws Exception {
    lostLeaf();
    disk.rename(db.main(), NEW);
    if (!missing) {
      notes(1);
    }

    assertThat(refusedUnchanged(Cause.CORRUPT, () -> app.jobs().restore(Optional.of(NEW))))
        .hasMessageContaining("so it was not restored");
  }

  @Test
  void backupThatFailsItsChecksumIsNotRestored() throws Exception {
    notes(1);
    disk.write(backUp().resolve(CopyStore.MAIN), bytesOf(World.NOTES));

    assertThat(refusedUnchanged(Cause.CORRUPT, () -> app.jobs().restore(Optional.empty())))
        .hasMessageContaining("cannot be trusted");
  }

  @Test
  void restoreSaysWhyItHasNothingToRestore() throws Exception {
    notes(1);
    Jobs jobs = app.jobs();

    assertThat(refusedUnchanged(Cause.IO, () -> jobs.restore(Optional.empty())))
        .hasMessageContaining("There is no backup of");
    assertThat(refusedUnchanged(Cause.IO, () -> jobs.restore(Optional.of(db.main()))))
        .hasMessageContaining("is the database itself");
    assertThat(refusedUnchanged(Cause.IO, () -> jobs.restore(Optional.of(NEW))))
        .hasMessageContaining(NEW.toString());
    assertThat(refusedUnchanged(Cause.IO, () -> jobs.restore(Optional.of(TEMPORARY))).setback())
        .isEqualTo(Setback.BAD_INPUT);
  }

  @Test
  void dryRunsNameTheCopyAndChangeNothing() throws Exception {
    notes(1);
    Path backup = backUp();
    Path replaced = restoreNotes(app, 2).replaced().orElseThrow();
    disk.chmod(db.folder(), true, false);
    Map<Path, String> before = disk.snapshot(Path.of("/"));

    assertThat(dryRun().restore(Optional.empty()))
        .isEqualTo(new CopyReport(db.main(), backup, Optional.empty(), true, List.of()));
    assertThat(dryRun().undo())
        .isEqualTo(new CopyReport(db.main(), replaced, Optional.empty(), true, List.of()));
    assertThat(disk.snapshot(Path.of("/"))).isEqualTo(before);
  }

  @Test
  void undoPutsTheDamageBackAndASecondUndoTheRepair() throws Exception {
    lostLeaf();
    byte[] damaged = content();
    Path forensic = app.acceptingLoss().repair().forensicCopy().orElseThrow();
    byte[] repaired = content();

    CopyReport report = app.jobs().undo();

    assertThat(report.copy()).isEqualTo(forensic);
    assertThat(report.notes()).isEmpty();
    assertThat(content()).isEqualTo(damaged);
    assertThat(lastEvent().type()).isEqualTo(Event.Type.RESTORED);
    app.jobs().undo();
    assertThat(content()).isEqualTo(repaired);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-wal", "-journal"})
  void undoBringsBackTheVeryFiles(String suffix) throws Exception {
    if (suffix.equals("-wal")) {
      world.create(World.WAL + World.NOTES);
      world.outsideCrashesAfter(World.notes(1, 6));
    } else {
      notes(3);
      journal(false, bytesOf(World.NOTES + World.notes(1, 2)), 2);
    }
    Path sidecar = Path.of(db.main() + suffix);
    byte[] main = disk.read(db.main());
    byte[] sidecarState = disk.read(sidecar);
    restoreNotes(app, 1);

    app.jobs().undo();

    assertThat(disk.read(db.main())).isEqualTo(main);
    assertThat(disk.read(sidecar)).isEqualTo(sidecarState);
  }

  @Test
  void undoThatCannotBringTheWalBackAsAFileSaysSoAndHasItsRows() throws Exception {
    world.create(World.WAL + World.NOTES);
    world.outsideCrashesAfter(World.notes(1, 6));
    restoreNotes(app, 1);
    failOnce("JournalWriter.draftCopy", BROKEN);

    assertThat(app.jobs().undo().notes())
        .singleElement()
        .asString()
        .contains("not as the very same files: Input/output error");
    assertThat(world.bodies()).isEqualTo(bodies(1, 6));
  }

  @Test
  void thereIsNothingToUndoAtFirst() throws Exception {
    notes(1);

    assertThat(refusedUnchanged(Cause.IO, () -> app.jobs().undo()))
        .hasMessageContaining("no repair or restore of");
  }

  @Test
  void copyThatFailsItsChecksumIsNotPutBack() throws Exception {
    notes(1);
    disk.write(
        restoreNotes(app, 2).replaced().orElseThrow().resolve(CopyStore.MAIN),
        bytesOf(World.NOTES));

    assertThat(refusedUnchanged(Cause.CORRUPT, () -> app.jobs().undo()))
        .hasMessageContaining("cannot be trusted");
  }

  @Test
  void restoreThatFailedIsNotWhatUndoReverses() throws Exception {
    notes(1);
    restoreNotes(app, 2);
    failOnce("JournalWriter.draft", BROKEN);
    refusedUnchanged(Cause.IO, () -> restoreNotes(app, 3));
    world.outsideWrites(World.note("since"));

    app.jobs().undo();

    assertThat(world.bodies()).isEqualTo(bodies(1, 1));
  }

  @ParameterizedTest
  @CsvSource({
    "JournalWriter.draft, 1, 1",
    "OpenFile.sync, 1, 1",
    "PathChanges.remove, 4, 1",
    "RepairRecords.setUndoPoint, 2, 2"
  })
  void restoreThatWasKilledCountsForUndoOnlyIfItHadCommitted(String call, int nth, int rows)
      throws Exception {
    killedRestore(call, nth);

    app.jobs().undo();

    assertThat(world.bodies()).isEqualTo(bodies(1, rows));
  }

  @Test
  void lostCopyOfAKilledRestoreIsNotTakenForOneThatChangedNothing() throws Exception {
    killedRestore("RepairRecords.setUndoPoint", 2);
    disk.delete(world.side("forensic").get(1));

    assertThat(refusedUnchanged(Cause.CORRUPT, () -> app.jobs().undo()))
        .hasMessageContaining("cannot be trusted");
  }

  @Test
  void finishedRestoreLeavesOneUndoPoint() throws Exception {
    notes(1);
    restoreNotes(app, 2);

    Path replaced = restoreNotes(app, 3).replaced().orElseThrow();

    assertThat(app.get(RepairRecords.class).undoPoint(db))
        .contains(new RepairRecords.UndoPoint(replaced, Optional.empty()));
  }

  @Test
  void undoneMergeLetsItsCaptureWaitAgain() throws Exception {
    merge();

    app.jobs().undo();

    assertThat(world.bodies()).containsExactly("n002");
    assertThat(captureState()).isEqualTo(CaptureStore.State.NEW);
  }

  @Test
  void undoOfALaterRestoreLeavesTheCaptureMerged() throws Exception {
    merge();
    restoreNotes(app, 3);

    app.jobs().undo();

    assertThat(captureState()).isEqualTo(CaptureStore.State.MERGED);
  }

  @Test
  void captureThatCannotBeMarkedAgainIsNoted() throws Exception {
    merge();
    failOnce("CaptureStore.setStatus", BROKEN);

    assertThat(app.jobs().undo().notes())
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.CAPTURE_WAITING);
  }

  @Test
  void undoThatFailsLeavesTheCaptureMerged() throws Exception {
    merge();
    failOnce("JournalWriter.draft", BROKEN);
    refusedUnchanged(Cause.IO, () -> app.jobs().undo());
    assertThat(captureState()).isEqualTo(CaptureStore.State.MERGED);
  }

  @Test
  void dryUndoAfterAKilledRestoreNamesTheCopyThatUndoUses() throws Exception {
    killedRestore("JournalWriter.draft", 1);
    Path forecast = dryRun().undo().copy();
    assertThat(app.jobs().undo().copy()).isEqualTo(forecast);
  }
}
