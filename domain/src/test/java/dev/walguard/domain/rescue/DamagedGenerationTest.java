package dev.walguard.domain.rescue;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.World;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.fakes.FakeFormats;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration.Action;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What cannot be read of a retired generation is counted, and its capture stays. */
class DamagedGenerationTest extends RetiredWalTestBase {
  /** Four commits, with damage in one of them. */
  private void loseDamagedWal(int frame) throws IOException {
    create(World.NOTES + TAGS);
    lose(damaged(wal(World.note("a"), World.note("b"), World.note("c"), World.note("d")), frame));
  }

  private static byte[] damaged(byte[] wal, int frame) throws IOException {
    wal[(int) log(wal).committed().get(frame).offset() + 5] ^= 1;
    return wal;
  }

  @ParameterizedTest
  @CsvSource({"0, false, ''", "1, false, a", "1, true, a"})
  void commitsBehindTheDamageAreReportedAndKept(int frame, boolean merged, String readable)
      throws Exception {
    loseDamagedWal(frame);
    if (merged) {
      world.outsideCrashesAfter(tag(9, "current"));
    }

    RescueReport report = app.rescue();

    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);
    assertThat(report.findings())
        .filteredOn(Finding::isProblem)
        .singleElement()
        .asString()
        .contains(4 - frame + " commits");
    assertThat(String.join(" ", world.bodies())).isEqualTo(readable);
    assertThat(app.get(RetiredGenerationReader.class).retiredLinks(db)).isEmpty();
    assertThat(states()).containsExactly(CaptureStore.State.MERGED_IN_PART);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void anOpenSaysSoAndKeepsThemToo(int frame) throws Exception {
    loseDamagedWal(frame);

    assertThat(app.open().rows("notes")).hasSize(frame);

    assertThat(eventMessages(Event.Type.CAPTURE_WAITING))
        .singleElement()
        .asString()
        .contains(4 - frame + " commits");
    assertThat(states()).containsExactly(CaptureStore.State.MERGED_IN_PART);
  }

  @Test
  void aWalWithoutItsHeaderIsNotTakenForAnEmptyOne() throws Exception {
    create(World.NOTES);
    SidecarLinkStore.LinkPair kept = lose(wal(World.note("a"), World.note("b"), World.note("c")));
    disk.patch(kept.walLink(), 0, new byte[FakeFormats.WAL_HEADER]);
    byte[] wal = disk.read(kept.walLink());

    assertThat(app.rescue().findings())
        .filteredOn(Finding::isProblem)
        .singleElement()
        .asString()
        .contains("3 commits");
    assertThat(disk.read(app.get(CaptureLocator.class).list(db, true).get(0).wal())).isEqualTo(wal);
  }

  @Test
  void aReplayDoesNotDeleteADamagedWalAtThePath() throws Exception {
    create(World.NOTES + TAGS);
    byte[] current = damaged(wal(tag(1, "x"), tag(2, "y"), tag(3, "z")), 0);
    lose(wal(World.note("a")));
    disk.write(db.wal(), current);

    Path copy = app.rescue().forensicCopy().orElseThrow();

    assertThat(disk.read(copy.resolve(CopyStore.WAL))).isEqualTo(current);
    assertThat(world.bodies()).containsExactly("a");
  }

  @Test
  void aSavedMainFileThatIsDamagedIsNamedAndKept() throws Exception {
    create(TWO_TABLES);
    byte[] wal = wal(tag(1, "a"));
    zeroRoot("notes");
    Path capture = captureWithMain(wal, seen().cause("replaced").born(1));
    disk.delete(db.main());
    create(TWO_TABLES);

    RescueReport report = app.rescue(name(wal));

    assertThat(only(report).doubts())
        .anyMatch(doubt -> doubt.contains("walguard recover " + capture.resolve(CopyStore.MAIN)));
    assertThat(states()).containsExactly(CaptureStore.State.MERGED_IN_PART);
  }

  @Test
  void recoverAndBackupSayThatTheyLackAGenerationThatIsDue() throws Exception {
    split(TWO_TABLES, World.note("a"), tag(9, "current"));

    RepairReport recovered = app.jobs().recover(db.folder().resolve("new.db"));

    assertThat(recovered.outcome()).isEqualTo(RepairReport.Outcome.REPAIRED_WITH_LOSS);
    assertThat(recovered.account().doubts()).singleElement().asString().contains("walguard rescue");
    assertThat(app.jobs().backup(Optional.empty()).notes())
        .singleElement()
        .asString()
        .contains("walguard rescue");
  }

  @Test
  void recoverSaysThatItLacksTheCommitsOfADeletedWalThatIsHeld() throws Exception {
    create(TWO_TABLES);
    world.outsider().run(World.note("held"));
    world.deleteSidecars();

    assertThat(app.jobs().recover(db.folder().resolve("new.db")).account().doubts())
        .singleElement()
        .asString()
        .contains("(outsider)", "walguard rescue");
  }

  @Test
  void halfACheckpointIsNotBackedUp() throws Exception {
    create(TWO_TABLES);
    byte[] wal = wal(World.note("a") + tag(1, "x"));
    backfill(wal, 0);
    capture(wal, based().index(index(wal, 0, 2)));

    World.assertRefused(Cause.DELETED_WAL, () -> app.jobs().backup(Optional.empty()));
  }

  @Test
  void theDamageOfAGenerationThatIsLeftIsReportedToo() throws Exception {
    create(TWO_TABLES);
    capture(damaged(wal(World.note("a"), World.note("b"), World.note("c")), 1), unseen());

    RescueReport report = app.rescue();

    assertThat(actions(report)).containsExactly(Action.LEFT);
    assertThat(report.findings())
        .filteredOn(Finding::isProblem)
        .singleElement()
        .asString()
        .contains("2 commits");
  }
}
