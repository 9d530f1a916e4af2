package dev.walguard.domain.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.ports.engine.SharedRows.Side;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that the rows of a merge's side can be inspected after each of that side's commits. */
class MergeHistoryTest extends RetiredWalTestBase {
  private static final MergeHistory.Commits NONE = new MergeHistory.Commits(List.of(), true);
  private static final Path WAL = Path.of("/tmp/side-wal");

  private final ScriptedRows rows = new ScriptedRows(disk);
  private final List<String> steps = new ArrayList<>();
  private Workspace workspace;
  private byte[] wal;

  @BeforeEach
  void writeTwoCommits() throws IOException {
    create(World.NOTES + TAGS);
    wal = wal(World.note("a") + tag(1, "x"), World.note("b"));
    disk.write(WAL, wal);
    workspace =
        app.get(WorkspaceOpener.class)
            .open(db.folder(), (stage, done, total) -> steps.add(stage + " " + done + "/" + total));
  }

  private static MergeHistory.Commits commits(boolean checkpointed, boolean complete) {
    return new MergeHistory.Commits(List.of(new MergeHistory.Wal(WAL, checkpointed)), complete);
  }

  private MergeHistory history(MergeHistory.Commits retired, MergeHistory.Commits current) {
    return app.get(MergeHistory.Factory.class).create(workspace, db.main(), retired, current);
  }

  private boolean inspect(MergeHistory.Commits retired, long rowCount) throws IOException {
    return history(retired, NONE).inspect(Side.RETIRED, rows, rowCount);
  }

  @Test
  void eachCommitIsInspectedWithThePagesThatItWrote() throws Exception {
    int notes = world.sheets().root("notes");
    int tags = world.sheets().root("tags");

    assertThat(inspect(commits(false, true), 1)).isTrue();

    assertThat(rows.inspections)
        .containsExactly(
            new ScriptedRows.Inspection(Side.RETIRED, List.of("1|a"), List.of(notes, tags)),
            new ScriptedRows.Inspection(Side.RETIRED, List.of("1|a", "2|b"), List.of(notes)));
    assertThat(steps).endsWith("merging 1/3", "merging 2/3");
    assertThat(world.bodies()).as("the ancestor's rows").isEmpty();
    assertThat(disk.list(workspace.scratch().folder())).isEmpty();
    assertThat(app.openFiles()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"RETIRED, 0", "CURRENT, 2"})
  void onlyTheCommitsOfTheGivenSideAreInspected(Side side, int commits) throws Exception {
    history(NONE, commits(false, true)).inspect(side, rows, 1);

    assertThat(rows.inspections).hasSize(commits);
  }

  @Test
  void commitsThatACheckpointPutIntoTheAncestorAreSkipped() throws Exception {
    backfill(wal, 0, 1);

    assertThat(inspect(commits(true, true), 1)).isTrue();
    assertThat(rows.inspections)
        .extracting(ScriptedRows.Inspection::notes)
        .containsExactly(List.of("1|a", "2|b"));
  }

  @Test
  void aWalThatIsWhollyInTheAncestorNeedsNoRoomForACopy() throws Exception {
    backfill(wal, 0, 1, 2);
    disk.capacity = disk.used();

    assertThat(inspect(commits(true, true), 1)).isTrue();
    assertThat(rows.inspections).isEmpty();
  }

  @Test
  void anAncestorWithHalfACommitCannotBeReplayedOn() throws Exception {
    backfill(wal, 0);

    assertThat(inspect(commits(true, true), 1)).isFalse();
    assertThat(rows.inspections).isEmpty();
  }

  @Test
  void aSideWithUnknownCommitsIsInspectedButIncomplete() throws Exception {
    assertThat(inspect(commits(false, false), 1)).isFalse();
    assertThat(rows.inspections).hasSize(2);
  }

  @Test
  void aDamagedStateMakesTheHistoryIncompleteButDoesNotEndIt() throws Exception {
    rows.damagedInspection = 1;

    assertThat(inspect(commits(false, true), 1)).isFalse();
    assertThat(rows.inspections).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"49999500, true", "49999501, false"})
  void aWalThatNeedsOverAHundredMillionLookupsIsSkipped(long rowCount, boolean inspected)
      throws Exception {
    assertThat(inspect(commits(false, true), rowCount)).isEqualTo(inspected);
    assertThat(rows.inspections).hasSize(inspected ? 2 : 0);
  }

  @ParameterizedTest
  @CsvSource({"true, 0, false", "true, 2, true", "false, 0, true"})
  void aCheckpointIsAssumedUnlessTheWalsOwnIndexRulesItOut(
      boolean own, long attempted, boolean assumed) throws Exception {
    capture(wal, based().index(index(own ? wal : wal(tag(2, "y")), 0, attempted)));

    assertThat(MergeHistory.Wal.of(readGenerations().waiting().get(0)).checkpointed())
        .isEqualTo(assumed);
  }
}
