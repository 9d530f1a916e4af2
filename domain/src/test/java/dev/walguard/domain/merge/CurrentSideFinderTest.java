package dev.walguard.domain.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.FakeScratchSpace;
import dev.walguard.model.Progress;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests which commits a merge takes the database to have received since a generation split off. */
class CurrentSideFinderTest extends RetiredWalTestBase {
  private List<CurrentSideFinder.CurrentSide> sides() throws IOException {
    RetiredGenerations generations = readGenerations();
    MergeInput input =
        new MergeInput(
            db,
            app.get(WorkspaceOpener.class).open(FakeScratchSpace.TEMPORARY, Progress.NONE),
            app.get(LiveDatabaseReader.Factory.class).create(db),
            generations);
    return List.copyOf(
        app.get(CurrentSideFinder.class)
            .currentSides(
                input, generations.waiting(), db.main(), Optional.empty(), generations.waiting())
            .values());
  }

  private static CurrentSideFinder.CurrentSide separate(
      boolean complete, MergeHistory.Wal... wals) {
    return new CurrentSideFinder.CurrentSide(
        true, new MergeHistory.Commits(List.of(wals), complete));
  }

  @Test
  void theWalAtThePathAndEarlierGenerationsAreTheCurrentSide() throws Exception {
    create(TWO_TABLES);
    Path first = capture(wal(World.note("a")), based());
    capture(wal(World.note("b")), based());
    world.outsideCrashesAfter(tag(9, "current"));
    MergeHistory.Wal atPath = new MergeHistory.Wal(db.wal(), false);

    assertThat(sides())
        .containsExactly(
            separate(true, atPath),
            separate(true, atPath, new MergeHistory.Wal(first.resolve(CopyStore.WAL), true)));
  }

  @Test
  void anEarlierGenerationOnAnotherBaseLeavesTheCommitsIncomplete() throws Exception {
    splitWithoutAncestor(TWO_TABLES, World.note("a"), tag(9, "current"));
    capture(wal(World.note("b")), based());

    assertThat(sides()).containsExactly(CurrentSideFinder.CurrentSide.UNKNOWN, separate(false));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void afterAnUndoTheForensicCopyHasTheCommitsUntilTheNextWrite(boolean written) throws Exception {
    split(TWO_TABLES, World.note("a"), tag(9, "current"));
    Path copy = app.rescue().forensicCopy().orElseThrow();
    app.jobs().undo();
    try (Engine engine = world.outsider()) {
      engine.rows("tags");
    }
    if (written) {
      world.outsideWrites(tag(10, "later"));
    }

    assertThat(sides())
        .containsExactly(
            separate(!written, new MergeHistory.Wal(copy.resolve(CopyStore.WAL), false)));
  }
}
