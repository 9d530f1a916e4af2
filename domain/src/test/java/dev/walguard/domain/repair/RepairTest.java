package dev.walguard.domain.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.RepairReport;
import dev.walguard.model.Rung;
import dev.walguard.model.Setback;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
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

class RepairTest extends RepairCase {
  @Test
  void healthyDatabaseIsCountedAndLeftAlone() throws Exception {
    notes(6);
    app.get(DamageRecords.class).write(db, Disk.OWNER, world.machine.now());
    Map<Path, String> before = world.files();

    RepairReport report = app.jobs().repair();

    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.HEALTHY);
    assertThat(report.account().rowsBack()).isEqualTo(6);
    assertThat(report.findings()).isEmpty();
    assertThat(report.forensicCopy()).isEmpty();
    assertThat(world.files()).isEqualTo(before);
    assertThat(app.events).isEmpty();
    assertThat(app.get(DamageRecords.class).exists(db)).isFalse();
  }

  @Test
  void losslessRepairGoesIntoTheSameInodeAndKeepsTheDamagedBytes() throws Exception {
    staleIndex("");
    byte[] damaged = content();
    Optional<FileId> inode = app.get(FileLookup.class).identity(db.main());

    RepairReport report = app.jobs().repair();

    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
    assertThat(report.walSetAside()).isEmpty();
    assertThat(world.bodies()).isEqualTo(bodies(1, 3));
    assertThat(app.get(FileLookup.class).identity(db.main())).isEqualTo(inode);
    assertThat(disk.read(report.forensicCopy().orElseThrow().resolve(CopyStore.MAIN)))
        .isEqualTo(damaged);
    assertThat(app.eventTypes()).containsExactly(Event.Type.REPAIRED);
    assertThat(lastEvent().message()).isEqualTo("Repaired " + db.main() + " without loss.");
    assertThat(lastEvent().location()).isEqualTo(report.forensicCopy());
  }

  @Test
  void repairMovesTheCountersThatIdleConnectionsCacheBy() throws Exception {
    staleIndex("");
    header(header -> header.changeCounter(40).validFor(40).schemaCookie(7));

    app.jobs().repair();

    FileHeader header = world.sheets().header;
    assertThat(List.of(header.changeCounter(), header.validFor(), header.schemaCookie()))
        .containsExactly(41, 41, 8);
    assertThat(header.pageCount()).isEqualTo(3);
  }

  @Test
  void lossIsCountedAndNotInstalledWithoutConsent() throws Exception {
    lostLeaf();
    Map<Path, String> before = world.files();

    RepairReport report = app.jobs().repair();

    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.NEEDS_CONSENT);
    assertThat(report.account().rowsBack()).isEqualTo(8);
    assertThat(report.account().tables())
        .extracting(TableAccount::table, TableAccount::whole)
        .containsExactly(tuple("notes", false));
    assertThat(report.backup()).isEmpty();
    assertThat(world.files()).isEqualTo(before);
    assertThat(app.eventTypes()).containsExactly(Event.Type.REFUSED);
    assertThat(lastEvent().message()).contains("would lose data, so it was not changed");
  }

  @Test
  void lossIsInstalledWithConsent() throws Exception {
    lostLeaf();

    RepairReport report = app.acceptingLoss().repair();

    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.REPAIRED_WITH_LOSS);
    assertThat(report.rungs()).containsExactly(Rung.SALVAGE);
    assertThat(world.bodies()).containsAll(bodies(1, 4)).containsAll(bodies(9, 12)).hasSize(8);
    assertThat(lastEvent().message()).endsWith(" with loss.");
  }

  @ParameterizedTest
  @CsvSource({"false, NEEDS_CONSENT", "true, REPAIRED_WITH_LOSS"})
  void dryRunSaysWhatTheRealRunWouldAndKeepsNothing(boolean consent, RepairReport.Outcome outcome)
      throws Exception {
    lostLeaf();
    Map<Path, String> before = disk.snapshot(Path.of("/"));

    RepairReport report = app.jobs(options().dryRun(true).acceptLoss(consent).build()).repair();

    assertThat(report.outcome()).isEqualTo(outcome);
    assertThat(report.dryRun()).isTrue();
    assertThat(disk.snapshot(Path.of("/"))).isEqualTo(before);
    assertThat(app.events).isEmpty();
  }

  @Test
  void recoveryNeedsNoConsentAndOnlyReadsTheDatabase() throws Exception {
    lostLeaf();
    Map<Path, String> before = disk.snapshot(db.folder());

    RepairReport report = app.jobs().recover(NEW);

    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.REPAIRED_WITH_LOSS);
    assertThat(report.output()).contains(NEW);
    assertThat(Tables.at(disk, NEW).rows("notes")).hasSize(8);
    assertThat(disk.snapshot(db.folder())).isEqualTo(before);
    assertThat(app.eventTypes()).containsExactly(Event.Type.RECOVERED);
  }

  @Test
  void dryRecoveryWritesNoFile() throws Exception {
    staleIndex("");

    assertThat(dryRun().recover(NEW).outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
    assertThat(disk.exists(NEW)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"new.db", "new.db-wal", "new.db-journal"})
  void recoveryNeverWritesOverOrUnderAnExistingFile(String name) throws Exception {
    notes(1);
    disk.write(TEMPORARY.resolve(name), new byte[] {1});

    assertThat(World.assertRefused(Cause.IO, () -> app.jobs().recover(NEW)))
        .hasMessageContaining(name + " already exists");
    assertThat(disk.list(TEMPORARY)).containsExactly(TEMPORARY.resolve(name));
  }

  @Test
  void recoveryWillNotTakeTheNameOfASidecar() throws Exception {
    notes(1);

    assertThat(refusedUnchanged(Cause.IO, () -> app.jobs().recover(db.wal())))
        .hasMessageContaining("a name that SQLite keeps");
  }

  @Test
  void missingFileIsBadInputAndNoEvent() {
    Refusal refusal = refusedUnchanged(Cause.IO, () -> app.jobs().repair());

    assertThat(refusal.setback()).isEqualTo(Setback.BAD_INPUT);
    assertThat(app.events).isEmpty();
  }

  @Test
  void folderIsNoDatabase() throws Exception {
    disk.folder(db.main());

    assertThat(refusedUnchanged(Cause.IO, () -> app.jobs().recover(NEW)).setback())
        .isEqualTo(Setback.BAD_INPUT);
  }

  @Test
  void emptyFileIsReferredToDoctor() throws Exception {
    disk.write(db.main(), new byte[0]);

    assertThat(refusedUnchanged(Cause.CORRUPT, () -> app.jobs().repair()))
        .hasMessageContainingAll("is empty", "walguard doctor");
    assertThat(app.eventTypes()).containsExactly(Event.Type.REFUSED);
  }

  @Test
  void fileThatIsNoDatabaseIsLeftAloneAndNotCopied() throws Exception {
    disk.write(db.main(), new byte[2048]);

    assertThat(refusedUnchanged(Cause.CORRUPT, () -> app.jobs().repair()))
        .hasMessageContainingAll("was left as it is", "not a SQLite database");
    assertThat(world.side("forensic")).isEmpty();
  }

  @Test
  void laterFileFormatIsNotCalledCorruptAndADryRunLogsNothing() throws Exception {
    notes(1);
    header(header -> header.readVersion(3).writeVersion(3).libraryVersion(3_999_000));

    assertThat(refusedUnchanged(Cause.UNKNOWN, () -> dryRun().repair()))
        .hasMessageContaining("a later file format");
    assertThat(app.events).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"copying", "checking", "reindex", "installing"})
  void cancelledRepairChangesNothing(String stage) throws Exception {
    staleIndex("");
    cancelAt(stage);

    assertThat(refusedUnchanged(Cause.UNKNOWN, () -> app.jobs().repair()))
        .hasMessageContaining("was cancelled");
    assertThat(app.eventTypes()).containsExactly(Event.Type.FAILED);
  }

  @Test
  void resultThatCannotBeWrittenToIsNotInstalled() throws Exception {
    staleIndex("");
    failOnce("SqlRepairs.tryWriting", new IOException("No space left on device"));

    assertThat(refusedUnchanged(Cause.DISK_FULL, () -> app.jobs().repair()))
        .hasMessageContainingAll("No space left", "is as it was before");
  }

  @Test
  void hopelessRepairIsTriedThreeTimesAndThenOnlyByForce() throws Exception {
    world.create(SEARCH.replace("(body)", "(body, content='')"));
    dropLastEntry("search_data");
    for (int attempt = 0; attempt < 3; attempt++) {
      assertThat(refusedUnchanged(Cause.FTS_INDEX, () -> app.jobs().repair()))
          .hasMessageContainingAll("could not be repaired", "no content to build it from");
    }

    assertThat(refusedUnchanged(Cause.CORRUPT, () -> app.jobs().repair()))
        .hasMessageContainingAll("failed 3 times", "--force");
    refusedUnchanged(Cause.CORRUPT, () -> dryRun().repair());
    refusedUnchanged(
        Cause.FTS_INDEX, () -> app.jobs(options().force(true).dryRun(true).build()).repair());
    refusedUnchanged(Cause.FTS_INDEX, () -> app.jobs(options().force(true).build()).repair());
    assertThat(world.side("forensic")).hasSize(1);
  }

  @Test
  void refusalIsNoFailedAttempt() throws Exception {
    lostLeaf();

    refusedUnchanged(Cause.IO, () -> app.jobs(options().fillFrom(NEW).build()).repair());

    assertThat(app.get(RepairRecords.class).attempts(db)).isEmpty();
  }

  @Test
  void successForgetsFailedAttempts() throws Exception {
    staleIndex("");
    app.get(RepairRecords.class)
        .setAttempts(db, Disk.OWNER, Optional.of(new RepairRecords.Attempts("other", 2)));

    app.jobs().repair();

    assertThat(app.get(RepairRecords.class).attempts(db)).isEmpty();
  }

  @Test
  void damageThatARetiredWalMayCoverWaitsForRescue() throws Exception {
    world.create(World.WAL + World.NOTES + World.notes(1, 2));
    header(header -> header.freePages(3));
    retireGeneration();

    assertThat(refusedUnchanged(Cause.DELETED_WAL, () -> app.jobs().repair()))
        .hasMessageContaining("walguard rescue");
    refusedUnchanged(Cause.DELETED_WAL, () -> dryRun().repair());
  }

  @Test
  void retiredWalThatCannotBeReplayedDoesNotHoldRepairUp() throws Exception {
    world.create(World.WAL + World.NOTES + World.notes(1, 2));
    retireGeneration();
    header(header -> header.freePages(3));

    assertThat(app.jobs().repair().outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
  }

  @Test
  void rescueWithNothingWaitingReportsNoGeneration() throws Exception {
    notes(1);

    assertThat(app.rescue().generations()).isEmpty();
  }
}
