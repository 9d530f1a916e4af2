package dev.walguard.domain.rescue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.App;
import dev.walguard.domain.World;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.fakes.Machine;
import dev.walguard.fakes.Program;
import dev.walguard.model.Cause;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A merge, or its undo, that is stopped, and the run that follows. */
class InterruptedMergeTest extends RetiredWalTestBase {
  private static final String UPDATE = "UPDATE notes SET body = 'n999' WHERE id = 1";

  private void killedAt(String call, int nth, Machine.Action job, App victim) {
    victim.program.before(call, nth, victim.program::kill);
    assertThatThrownBy(job::run).isInstanceOf(Program.Killed.class);
  }

  /** The new pages are in the file, and the journal that takes them out again is beside it. */
  private void killARescueAtItsCommit() throws IOException {
    App victim = world.app();
    victim.program.before(
        "Draft.publish",
        1,
        () -> victim.program.before("PathChanges.remove", 1, victim.program::kill));
    assertThatThrownBy(victim::rescue).isInstanceOf(Program.Killed.class);
    assertThat(app.get(FileLookup.class).size(db.journal())).isPositive();
  }

  @Test
  void pagesThatAJournalWillRollBackAreNotTakenForTheGenerations() throws Exception {
    split(TWO_TABLES, UPDATE, tag(9, "current"));
    killARescueAtItsCommit();

    RescueReport report = app.rescue();

    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE);
    assertThat(only(report).action()).isEqualTo(RescuedGeneration.Action.MERGED);
    assertThat(world.bodies()).containsExactly("n999", "n002");
    assertThat(world.rows("tags")).containsExactly("9|current");
  }

  @Test
  void theAncestorOutlastsUndoAndAnOpen() throws Exception {
    String name = split(TWO_TABLES, UPDATE + "; DELETE FROM notes WHERE id = 2", tag(9, "current"));
    app.rescue();

    for (int round = 0; round < 2; round++) {
      app.jobs().undo();
      app.open().close();
      assertThat(world.bodies()).containsExactly("n001", "n002");
      app.rescue(name);
      assertThat(world.bodies()).containsExactly("n999");
    }
  }

  @Test
  void anAncestorThatFailsItsChecksumIsNotUsed() throws Exception {
    String name = split(TWO_TABLES, World.note("a"), tag(9, "current"));
    Path copy = app.rescue().forensicCopy().orElseThrow();
    app.jobs().undo();
    corruptCapture(copy);

    assertThat(actions(app.rescue(name)))
        .containsExactly(RescuedGeneration.Action.MERGED_WITHOUT_ANCESTOR);
  }

  @Test
  void aMergeThatFailsBeforeItsInstallationKeepsTheLinks() throws Exception {
    split(TWO_TABLES, UPDATE, tag(9, "current"));
    app.program.fail("CopyStore.save", BROKEN);

    World.assertRefused(Cause.IO, app::rescue);
    assertThat(app.get(RetiredGenerationReader.class).retiredLinks(db)).hasSize(1);

    assertThat(world.app().rescue().outcome()).isEqualTo(RescueReport.Outcome.DONE);
    assertThat(app.get(RetiredGenerationReader.class).retiredLinks(db)).isEmpty();
    assertThat(states()).containsExactly(CaptureStore.State.MERGED);
  }

  @Test
  void anUndoThatIsKilledAfterItsCommitHasLetTheCaptureWait() throws Exception {
    split(TWO_TABLES, World.note("a"), tag(9, "current"));
    app.rescue();
    App victim = world.app();

    killedAt("RepairRecords.setUndoPoint", 2, () -> victim.jobs().undo(), victim);

    assertThat(world.bodies()).doesNotContain("a");
    assertThat(states()).containsExactly(CaptureStore.State.NEW);
  }

  @Test
  void anUndoThatFailsLeavesTheCaptureMerged() throws Exception {
    split(TWO_TABLES, World.note("a"), tag(9, "current"));
    app.rescue();
    app.program.fail("JournalWriter.draft", BROKEN);

    World.assertRefused(Cause.IO, () -> app.jobs().undo());

    assertThat(states()).containsExactly(CaptureStore.State.MERGED);
  }

  @Test
  void aMainFileThatHadMovedOnIsNeverTakenForTheAncestor() throws Exception {
    String name = splitWithoutAncestor(TWO_TABLES, World.note("a"), tag(9, "current"));
    app.rescue();
    app.jobs().undo();

    assertThat(actions(app.rescue(name)))
        .containsExactly(RescuedGeneration.Action.MERGED_WITHOUT_ANCESTOR);
  }

  /**
   * Nobody saw the loss, and the file looks sound with one of the commit's two pages. Returns the
   * file as it was before.
   */
  private byte[] halfACheckpoint() throws IOException {
    create(TWO_TABLES);
    byte[] before = disk.read(db.main());
    byte[] wal = wal(World.note("a") + tag(1, "x"));
    keep(wal, index(wal, 0, 2));
    backfill(wal, 0);
    world.deleteSidecars();
    return before;
  }

  private void assertBlockedUntilRescued() throws Exception {
    World.assertRefused(Cause.DELETED_WAL, app::open);
    assertThat(actions(app.rescue())).containsExactly(RescuedGeneration.Action.INSTALLED);
    assertThat(world.bodies()).contains("a");
    assertThat(world.rows("tags")).containsExactly("1|x");
  }

  @Test
  void halfACheckpointStillBlocksAfterAKilledRescue() throws Exception {
    halfACheckpoint();
    killARescueAtItsCommit();
    assertBlockedUntilRescued();
  }

  @Test
  void halfACheckpointBlocksAgainAfterUndo() throws Exception {
    halfACheckpoint();
    app.rescue();
    app.jobs().undo();
    assertBlockedUntilRescued();
  }

  @Test
  void halfACheckpointThatWasWrittenToSinceIsMergedByRows() throws Exception {
    halfACheckpoint();
    String name = only(app.rescue()).name();
    app.jobs().undo();
    world.outsideWrites(tag(9, "later"));

    app.rescue(name);

    assertThat(world.bodies()).containsExactly("n001", "n002", "a");
    assertThat(world.rows("tags")).containsExactly("1|x", "9|later");
  }

  @Test
  void whatAKilledInstallationHasWrittenIsNotBuiltOn() throws Exception {
    halfACheckpoint();
    killARescueAtItsCommit();
    // The schema's page is in the journal, and in no frame.
    disk.patch(db.main(), 0, new byte[16]);

    RescueReport report = app.rescue();

    assertThat(actions(report)).containsExactly(RescuedGeneration.Action.INSTALLED);
    assertThat(report.repair()).isEmpty();
    assertThat(world.rows("tags")).containsExactly("1|x");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"kill kill", "kill undo", "undo kill", "kill kill undo undo kill undo undo undo"})
  void halfACheckpointBlocksHoweverOftenItsRescueIsTakenBack(String story) throws Exception {
    halfACheckpoint();
    for (String end : story.split(" ")) {
      if (end.equals("kill")) {
        killARescueAtItsCommit();
      } else {
        app.rescue();
        app.jobs().undo();
      }
      World.assertRefused(Cause.DELETED_WAL, world.app()::open);
    }
    assertBlockedUntilRescued();
  }

  @Test
  void halfACheckpointIsNoAncestorForARestoredBackup() throws Exception {
    byte[] backup = halfACheckpoint();
    String name = only(app.rescue()).name();
    app.jobs().undo();
    disk.patch(db.main(), 0, backup);

    assertAllOfTheCommitIsMerged(name);
  }

  @Test
  void whatAKilledInstallationHasWrittenIsNoAncestor() throws Exception {
    byte[] backup = halfACheckpoint();
    killARescueAtItsCommit();
    String name = only(app.rescue()).name();
    app.jobs().undo();
    disk.patch(db.main(), 0, backup);

    assertAllOfTheCommitIsMerged(name);
  }

  private void assertAllOfTheCommitIsMerged(String name) throws Exception {
    assertThat(actions(app.rescue(name)))
        .containsExactly(RescuedGeneration.Action.MERGED_WITHOUT_ANCESTOR);
    assertThat(world.bodies()).containsExactly("n001", "n002", "a");
    assertThat(world.rows("tags")).containsExactly("1|x");
  }
}
