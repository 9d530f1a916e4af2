package dev.walguard.domain.rescue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.App;
import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.World;
import dev.walguard.fakes.Disk;
import dev.walguard.fakes.Program;
import dev.walguard.fakes.Sheets;
import dev.walguard.model.Cause;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.RescuedGeneration.Action;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Tests that a merge is recorded in its captures, so that no generation is merged twice. */
class MergeInstallationTest extends RetiredWalTestBase {
  private static final String OTHER = World.notes(7, 7);

  private void killARescueAfterItsCommit() {
    App victim = world.app();
    victim.program.before("DamageRecords.clear", 1, victim.program::kill);
    assertThatThrownBy(victim::rescue).isInstanceOf(Program.Killed.class);
  }

  private List<CaptureStore.CaptureStatus> statuses() throws IOException {
    return app.get(CaptureLocator.class).list(db, false).stream()
        .map(CaptureStore.Stored::status)
        .toList();
  }

  @Test
  void aMergeThatWasKilledAfterItsCommitIsReportedAndNotRepeated() throws Exception {
    split(TWO_TABLES, World.note("a"), OTHER);
    List<RescuedGeneration> forecast = rescue(DRY).generations();
    killARescueAfterItsCommit();
    world.outsideWrites("DELETE FROM notes WHERE id = 3");

    RescueReport report = app.rescue();

    assertThat(report.generations()).isEqualTo(forecast);
    assertThat(world.side("forensic")).containsExactly(report.forensicCopy().orElseThrow());
    assertThat(world.bodies()).containsExactly("n001", "n002", "n007");
    assertThat(states()).containsExactly(CaptureStore.State.MERGED);
  }

  @Test
  void ifItsForensicCopyIsDamagedTheReportOnlySaysThatItWasMerged() throws Exception {
    split(TWO_TABLES, World.note("a"), OTHER);
    killARescueAfterItsCommit();
    long tags = world.sheets().root("tags");
    disk.patch(
        world.side("forensic").get(0).resolve(CopyStore.MAIN),
        (tags - 1) * Sheets.PAGE_SIZE,
        new byte[Sheets.PAGE_SIZE]);

    assertThat(only(app.rescue()).doubts())
        .singleElement()
        .asString()
        .startsWith("An earlier rescue merged these commits");
    assertThat(states()).containsExactly(CaptureStore.State.MERGED_IN_PART);
  }

  @Test
  void aGenerationThatWaitsBesideAnInterruptedMergeIsMergedToo() throws Exception {
    split(TWO_TABLES, World.note("a"), OTHER);
    killARescueAfterItsCommit();
    byte[] wal = wal(World.note("b"));
    capture(wal, based());
    world.outsideCrashesAfter(tag(10, "later"));
    List<Integer> scratchFiles = new ArrayList<>();
    app.program.before("CopyStore.save", 1, () -> scratchFiles.add(world.side("scratch").size()));

    assertThat(actions(app.rescue())).containsExactly(Action.MERGED, Action.MERGED);
    assertThat(world.bodies()).containsExactly("n001", "n002", "a", "n007", "b");
    assertThat(scratchFiles).containsExactly(2);
  }

  @Test
  void theForensicCopyIsNoAncestorIfTheMainFileHadMovedOn() throws Exception {
    splitWithoutAncestor(TWO_TABLES, World.note("a"), OTHER);

    Optional<Path> copy = app.rescue().forensicCopy();

    assertThat(statuses())
        .containsExactly(
            new CaptureStore.CaptureStatus(CaptureStore.State.MERGED, copy, Optional.empty()));
  }

  @Test
  void aGenerationThatIsLeftForgetsItsEarlierAttempt() throws Exception {
    split(TWO_TABLES, World.note("a"), OTHER);
    Path left = capture(wal(World.note("b")), unseen());
    app.get(CaptureLocator.class)
        .setStatus(
            left,
            Disk.OWNER,
            new CaptureStore.CaptureStatus(
                CaptureStore.State.NEW, Optional.of(Path.of("/tmp/earlier"))));

    assertThat(actions(app.rescue())).containsExactly(Action.LEFT, Action.MERGED);
    assertThat(statuses()).contains(CaptureStore.CaptureStatus.NEW);
  }

  @Test
  void anUnwritableDatabaseIsRefusedBeforeAReplay() throws Exception {
    create(TWO_TABLES);
    disk.chmod(db.main(), true, false);
    capture(wal(World.note("a")), unseen());

    assertThat(World.assertRefused(Cause.READ_ONLY, app::rescue))
        .hasMessageContaining("chmod u+rw");
  }
}
