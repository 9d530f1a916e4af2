package dev.walguard.domain.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.World;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.fakes.Sheets;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairReport;
import dev.walguard.model.Rung;
import dev.walguard.model.Setback;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnfittingSidecarTest extends RepairCase {
  private static final int FRAME = FakeFormats.FRAME_HEADER + Sheets.PAGE_SIZE;

  /**
   * A backup with three notes is copied over a database with twelve, whose WAL holds this change.
   */
  private byte[] restoredBesideWal(String change) throws IOException {
    world.create(World.WAL + World.NOTES + World.notes(1, 12));
    world.outsideCrashesAfter(change);
    world.create(World.WAL + World.NOTES + World.notes(1, 3));
    return disk.read(db.main());
  }

  private void walDamagedInFrame(int frame) throws IOException {
    world.create(World.WAL + World.NOTES);
    world.outsideCrashesAfter(World.notes(1, 1), World.notes(2, 2), World.notes(3, 3));
    disk.patch(db.wal(), FakeFormats.WAL_HEADER + frame * FRAME - 1, new byte[] {1});
  }

  @Test
  void walThatBreaksASoundFileIsSetAsideWithoutTouchingTheFile() throws Exception {
    byte[] restored = restoredBesideWal(World.notes(13, 13));
    byte[] wal = disk.read(db.wal());
    List<Path> scratch = new ArrayList<>();
    app.program.before("SqlRepairs.tryWriting", 1, () -> scratch.addAll(world.side("scratch")));

    RepairReport report = app.jobs().repair();

    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
    assertThat(report.rungs()).containsExactly(Rung.SET_WAL_ASIDE);
    assertThat(report.findings())
        .singleElement()
        .asString()
        .contains("STALE_WAL", "The WAL beside the database does not belong");
    Path aside = report.walSetAside().orElseThrow();
    assertThat(disk.read(aside.resolve(CopyStore.WAL))).isEqualTo(wal);
    assertThat(disk.exists(aside.resolve(CopyStore.MAIN))).isFalse();
    assertThat(content()).isEqualTo(restored);
    assertThat(scratch).hasSize(1);
  }

  @Test
  void olderWalThatOnlyLeavesStrayPagesTakesConsent() throws Exception {
    restoredBesideWal("UPDATE notes SET body = 'new' WHERE id = 12");

    RepairReport report = app.jobs().repair();

    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.NEEDS_CONSENT);
    assertThat(report.account().doubts())
        .singleElement()
        .asString()
        .startsWith("The WAL beside the database does not belong");
  }

  @Test
  void olderWalThatPutsAnIndexOutOfStepIsSuspected() throws Exception {
    String schema =
        World.WAL + "CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, more);" + World.BY_BODY;
    world.create(schema + "INSERT INTO notes VALUES (1, 'a', 0)");
    world.outsideCrashesAfter("UPDATE notes SET more = 1 WHERE id = 1");
    world.create(schema + "INSERT INTO notes VALUES (1, 'b', 0)");

    assertThat(app.jobs().repair().findings())
        .extracting(Finding::kind, Finding::remedy)
        .containsExactly(tuple(Finding.Kind.STALE_WAL, Finding.Remedy.LOSSY));
  }

  @Test
  void olderWalThatFitsIsTheFilesOwn() throws Exception {
    world.create(World.WAL + World.NOTES);
    world.outsideCrashesAfter(World.notes(1, 2));
    disk.chmod(db.main(), true, true);

    RepairReport report = app.jobs().repair();

    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.HEALTHY);
    assertThat(report.account().rowsBack()).isEqualTo(2);
  }

  @Test
  void damageThatCameThroughTheFilesOwnWalIsRepairedWithItsRows() throws Exception {
    world.create(World.WAL + World.NOTES + World.BY_BODY + World.notes(1, 2));
    byte[] page = Arrays.copyOfRange(bytesOf(World.NOTES + World.notes(1, 3)), 512, 1024);
    disk.write(db.wal(), FakeFormats.walHeader(7, 512));
    disk.patch(db.wal(), FakeFormats.WAL_HEADER, FakeFormats.frame(7, 7, 2, 3, page));

    assertThat(app.jobs().repair().rungs()).containsExactly(Rung.REINDEX);
    assertThat(world.bodies()).isEqualTo(bodies(1, 3));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void walStaysWhenTheFileIsNoBetterAlone(boolean wiped) throws Exception {
    world.create(
        World.WAL + World.NOTES + World.BY_BODY + World.notes(1, 9) + "CREATE TABLE late(a)");
    world.outsideCrashesAfter("INSERT INTO late VALUES (1)");
    zeroLeaf("by_body", 1);
    if (wiped) {
      disk.write(db.main(), new byte[disk.read(db.main()).length]);
    }
    List<Path> scratch = new ArrayList<>();
    app.program.before("SqlRepairs.tryWriting", 1, () -> scratch.addAll(world.side("scratch")));

    RepairReport report = app.acceptingLoss().repair();

    assertThat(report.rungs()).doesNotContain(Rung.SET_WAL_ASIDE);
    assertThat(world.rows(wiped ? "walguard_rows_1" : "late")).hasSize(1);
    assertThat(scratch).hasSize(1);
  }

  @Test
  void foreignJournalThatBreaksASoundFileIsSetAsideWithConsent() throws Exception {
    notes(3);
    journal(false, bytesOf(World.NOTES + World.notes(1, 12)), 1, 2);

    RepairReport report = app.acceptingLoss().repair();

    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.REPAIRED_WITH_LOSS);
    assertThat(report.findings())
        .singleElement()
        .asString()
        .contains("STALE_JOURNAL", "The journal beside the database does not belong");
    assertThat(disk.exists(report.walSetAside().orElseThrow().resolve(CopyStore.JOURNAL))).isTrue();
    assertThat(world.bodies()).isEqualTo(bodies(1, 3));
  }

  @Test
  void journalThatMakesASoundFileUnreadableIsSetAsideToo() throws Exception {
    notes(3);
    journal(false, new byte[1024], 1, 2);

    assertThat(app.acceptingLoss().repair().rungs()).containsExactly(Rung.SET_WAL_ASIDE);
    assertThat(world.bodies()).isEqualTo(bodies(1, 3));
  }

  @Test
  void unfinishedInstallationIsRolledBackHoweverSoundTheFileLooks() throws Exception {
    lostLeaf();
    byte[] damaged = content();
    notes(12);
    journal(true, damaged, world.sheets().leaves("notes").get(1));

    assertThat(dryRun().repair().rungs()).containsExactly(Rung.SALVAGE);
  }

  @Test
  void commitsBehindDamageInTheWalAreCountedAndTheWalIsKept() throws Exception {
    walDamagedInFrame(2);

    RepairReport report = app.acceptingLoss().repair();

    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.REPAIRED_WITH_LOSS);
    assertThat(report.findings())
        .singleElement()
        .asString()
        .contains("DAMAGED_WAL", "2 later commits");
    assertThat(world.side("set-aside")).hasSize(1);
    assertThat(world.bodies()).containsExactly("n001");
  }

  @Test
  void tornLastCommitIsNoDamage() throws Exception {
    walDamagedInFrame(3);

    assertThat(app.jobs().repair().outcome()).isEqualTo(RepairReport.Outcome.HEALTHY);
  }

  @Test
  void sidecarThatCannotBeReadFailsTheJob() throws Exception {
    walDamagedInFrame(3);
    disk.write(db.journal(), new byte[1]);
    disk.chmod(db.wal(), false, true);

    assertThatThrownBy(() -> app.jobs().recover(NEW))
        .hasMessageContaining("-wal: permission denied");
  }

  @Test
  void sidecarThatVanishesAsItIsOpenedIsNone() throws Exception {
    notes(2);
    disk.write(db.journal(), new byte[1]);
    app.program.before("OpenFiles.open", 2, () -> disk.delete(db.journal()));

    assertThat(app.jobs().recover(NEW).account().rowsBack()).isEqualTo(2);
  }

  @Test
  void staleWalIsNeverWrittenIntoTheFileEvenIfTheRepairFails() throws Exception {
    byte[] restored = restoredBesideWal(World.notes(13, 13));
    failOnce("Draft.publish", new IOException("Input/output error"));

    World.assertRefused(Cause.IO, () -> app.jobs().repair());

    assertThat(disk.read(db.main())).isEqualTo(restored);
  }

  @Test
  void failureToReadTheFileAloneFailsTheJob() throws Exception {
    restoredBesideWal(World.notes(13, 13));
    app.program.before(
        "Scratch.copyOf",
        2,
        () -> {
          throw new IOException("Input/output error");
        });

    assertThat(refusedUnchanged(Cause.IO, () -> app.jobs().repair()).setback())
        .isEqualTo(Setback.FAILED);
  }
}
