package dev.walguard.domain.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.Program;
import dev.walguard.model.Cause;
import dev.walguard.model.RepairReport;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.RepairRecords;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LockedDatabaseTest extends RepairCase {
  private Duration since(Instant start) {
    return Duration.between(start, world.machine.now());
  }

  private Program anotherJob() throws IOException {
    Program other = world.machine.start("walguard");
    other
        .open(app.get(RepairRecords.class).lockFile(db, Disk.OWNER), true)
        .tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE);
    return other;
  }

  private Path refusedRepairOf(int version) throws Exception {
    lostLeaf();
    header(header -> header.userVersion(version));
    return app.jobs().repair().forensicCopy().orElseThrow();
  }

  @Test
  void jobWaitsAsLongAsItIsToldForAnother() throws Exception {
    notes(1);
    anotherJob();
    Instant start = world.machine.now();
    List<String> stages = stages();

    assertThat(
            refusedUnchanged(
                Cause.LOCKED,
                () -> app.jobs(options().lockWait(Duration.ofSeconds(1)).build()).repair()))
        .hasMessageContaining("still running after 1 s");
    assertThat(since(start)).isBetween(Duration.ofSeconds(1), Duration.ofMillis(1100));
    assertThat(stages).containsOnly("waiting for another job");
  }

  @Test
  void jobStartsWhenTheOtherEnds() throws Exception {
    staleIndex("");
    world.machine.after(Duration.ofMillis(200), anotherJob()::kill);

    assertThat(app.jobs().repair().outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
  }

  @Test
  void systemWithoutLocksIsReferredToJobsThatNeedNone() throws Exception {
    notes(1);
    app.program.whyUnprotected = Optional.of("no native calls");

    assertThat(refusedUnchanged(Cause.IO, () -> app.jobs().repair()))
        .hasMessageContainingAll("no native calls", "--output");
  }

  @Test
  void openConnectionRefusesARepairAndIsNamedButNoDryRun() throws Exception {
    staleIndex("");
    world.outsider();
    Instant start = world.machine.now();

    assertThat(refusedUnchanged(Cause.LOCKED, () -> app.jobs().repair()))
        .hasMessageContainingAll("is open in", "outsider");
    assertThat(since(start)).isBetween(Duration.ofMillis(500), Duration.ofSeconds(1));
    assertThat(dryRun().repair().outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
  }

  @Test
  void passingReaderIsWaitedFor() throws Exception {
    staleIndex("");
    world.machine.after(Duration.ofMillis(300), world.outsider()::close);

    assertThat(app.jobs().repair().outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
  }

  @Test
  void holderOfADeletedWalRefusesARepair() throws Exception {
    world.create(World.WAL + World.NOTES);
    world.outsider().run(World.note("held"));
    world.deleteSidecars();

    refusedUnchanged(Cause.DELETED_WAL, () -> app.jobs().repair());
  }

  @Test
  void lockOfAProcessThatCannotBeSeenRefusesARepair() throws Exception {
    staleIndex("");
    Program hidden = world.machine.start("hidden");
    hidden.hidden = true;
    hidden.connect(db.main()).lockShared();

    assertThat(refusedUnchanged(Cause.LOCKED, () -> app.jobs().repair()))
        .hasMessageContainingAll("cannot be seen from here", "walguard holders");
  }

  @Test
  void processesThatCouldNotBeInspectedAreNotNotedWhenTheyHoldNoLock() throws Exception {
    notes(1);
    world.machine.start("hidden").hidden = true;

    assertThat(app.jobs().repair().findings()).isEmpty();
  }

  @Test
  void nobodyReadsDuringARepairAndAnybodyAfterIt() throws Exception {
    staleIndex("");
    List<Engine> late = new ArrayList<>();
    app.program.before(
        "SqlRepairs.reindex",
        1,
        () -> {
          late.add(app.program.connect(db.main()));
          assertThatThrownBy(() -> late.get(0).rows("notes")).hasMessageContaining("locked");
        });

    app.jobs().repair();

    try (Engine engine = late.get(0)) {
      assertThat(engine.rows("notes")).hasSize(3);
    }
  }

  @Test
  void unwritableDatabaseIsReferredToRecover() throws Exception {
    staleIndex("");
    disk.chmod(db.main(), true, false);

    assertThat(refusedUnchanged(Cause.READ_ONLY, () -> app.jobs().repair()))
        .hasMessageContainingAll("chmod u+rw", "walguard recover");
  }

  @Test
  void scratchThatCannotBeMadeRefuses() throws Exception {
    notes(1);
    failOnce("ScratchSpace.inSideFolder", new IOException("in the way"));

    assertThat(refusedUnchanged(Cause.IO, () -> app.jobs().repair()))
        .hasMessageContaining("cannot be emptied or created (in the way)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-wal", "-journal"})
  void fileChangedBehindTheLockIsNotOverwritten(String suffix) throws Exception {
    staleIndex("");
    Path file = Path.of(db.main() + suffix);
    byte[] theirs = bytesOf(World.NOTES + World.BY_BODY);
    app.program.before("SqlRepairs.tryWriting", 1, () -> disk.write(file, theirs));

    assertThat(World.assertRefused(Cause.REPLACED, () -> app.jobs().repair()))
        .hasMessageContaining("nothing was installed");
    assertThat(disk.read(file)).isEqualTo(theirs);
  }

  @Test
  void workFolderTakesTheForensicCopyAndOldScratchIsCleared() throws Exception {
    staleIndex("");
    disk.folder(db.sideFolder().resolve("scratch/left"));

    Path copy =
        app.jobs(options().workDir(TEMPORARY).build()).repair().forensicCopy().orElseThrow();

    assertThat(copy.startsWith(TEMPORARY)).isTrue();
    assertThat(copy.getName(1).toString()).matches("app\\.db-\\p{XDigit}{8}\\.walguard");
    assertThat(world.side("forensic")).isEmpty();
  }

  @Test
  void threeNewestForensicCopiesAreKept() throws Exception {
    List<Path> copies = new ArrayList<>();
    for (int version = 0; version < 4; version++) {
      copies.add(refusedRepairOf(version));
    }

    assertThat(world.side("forensic")).isEqualTo(copies.subList(1, 4));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void copiesThatUndoMayNeedAreNeverDropped(boolean unsettled) throws Exception {
    Path first = refusedRepairOf(1);
    Path second = refusedRepairOf(2);
    Path third = refusedRepairOf(3);
    app.get(RepairRecords.class)
        .setUndoPoint(
            db,
            Disk.OWNER,
            Optional.of(
                unsettled
                    ? new RepairRecords.UndoPoint(second, Optional.of(first))
                    : new RepairRecords.UndoPoint(first, Optional.empty())));

    Path fourth = refusedRepairOf(4);

    assertThat(world.side("forensic")).containsExactly(first, unsettled ? second : third, fourth);
  }

  @Test
  void unreadableUndoRecordDoesNotStopARepair() throws Exception {
    staleIndex("");
    app.program.fail("RepairRecords.undoPoint", new IOException("garbled"));

    assertThat(app.jobs().repair().outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
  }

  @Test
  void linksOfTheWalThatIsReplacedAreDroppedAndThoseOfARetiredOneKept() throws Exception {
    world.create(World.WAL + World.NOTES);
    retireGeneration();
    List<Path> retired = world.side("links");
    world.outsideCrashesAfter(World.note("current"));
    app.get(SidecarLinkStore.class)
        .createLinks(
            db,
            Disk.OWNER,
            app.get(FileLookup.class).identity(db.wal()).orElseThrow(),
            Optional.empty());
    disk.write(NEW, bytesOf(World.NOTES));

    app.jobs().restore(Optional.of(NEW));

    assertThat(world.side("links")).hasSize(1).isEqualTo(retired);
  }

  @Test
  void holderOfAFileThatWasReplacedIsNotInTheWay() throws Exception {
    notes(1);
    world.outsider();
    disk.delete(db.main());
    staleIndex("");

    assertThat(app.jobs().repair().outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
  }
}
