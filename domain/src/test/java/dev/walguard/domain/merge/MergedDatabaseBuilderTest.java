package dev.walguard.domain.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.fakes.Engine;
import dev.walguard.fakes.Program;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescueReport.Outcome;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.RescuedGeneration.Action;
import dev.walguard.model.TableMerge;
import dev.walguard.ports.store.CaptureStore;
import dev.walguard.ports.store.ImmutableCaptureManifest;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MergedDatabaseBuilderTest extends RetiredWalTestBase {
  private final List<Integer> scratchFiles = new ArrayList<>();

  @BeforeEach
  void countScratchFilesAtTheInstall() {
    app.program.before("CopyStore.save", 1, () -> scratchFiles.add(world.side("scratch").size()));
  }

  private void interruptCheckpoint(byte[] wal) throws IOException {
    keep(wal, index(wal, 0, log(wal).committed().size()));
    backfill(wal, 0);
    world.deleteSidecars();
  }

  private void afterTheMerge(String script) {
    app.program.hook(
        call -> {
          Object result = call.proceed();
          if (call.name().equals("Merger.merging")) {
            Path file = (Path) call.arguments().get(0);
            Tables tables = Tables.read(disk.read(file));
            tables.run(script);
            disk.write(file, tables.sheets().bytes());
          }
          return result;
        });
  }

  @Test
  void aFileWithAnUnfinishedCheckpointIsInstalledTogetherWithItsWal() throws Exception {
    create(INDEXED);
    byte[] wal = wal(World.note("a"));
    interruptCheckpoint(wal);
    RescueReport report = app.rescue();
    assertThat(only(report))
        .isEqualTo(RescuedGeneration.of(name(wal), 1, Action.INSTALLED).build());
    assertThat(report.outcome()).isEqualTo(Outcome.DONE);
    assertThat(report.repair()).isEmpty();
    assertThat(world.bodies()).containsExactly("n001", "a");
  }

  @Test
  void theGenerationAtThePathThatMakesWayHasItsRowsMerged() throws Exception {
    create(INDEXED + TAGS);
    byte[] current = wal(tag(9, "current"));
    interruptCheckpoint(wal(World.note("a")));
    disk.write(db.wal(), current);
    RescueReport report = app.rescue();
    assertThat(actions(report)).containsExactly(Action.INSTALLED, Action.MERGED_WITHOUT_ANCESTOR);
    assertThat(report.generations().get(1).name()).isEqualTo("current");
    assertThat(world.bodies()).containsExactly("n001", "a");
    assertThat(world.rows("tags")).containsExactly("9|current");
    assertThat(scratchFiles).containsExactly(2);
  }

  @Test
  void ofTwoReplayableGenerationsTheNewerIsTakenWholeAndTheOlderMerged() throws Exception {
    create(TWO_TABLES);
    byte[] older = wal(World.note("older") + tag(1, "x"));
    byte[] newer = wal(World.note("newer"));
    capture(older, based());
    capture(newer, based());
    assertThat(app.rescue().generations())
        .extracting(RescuedGeneration::name, RescuedGeneration::action)
        .containsExactly(tuple(name(newer), Action.REPLAYED), tuple(name(older), Action.MERGED));
    assertThat(world.bodies()).containsExactly("n001", "n002", "newer");
    assertThat(world.rows("tags")).containsExactly("1|x");
    assertThat(eventMessages(Event.Type.MERGED))
        .containsExactly("Merged 2 saved WAL or database files into /data/app.db.");
    assertThat(scratchFiles).containsExactly(2);
  }

  @Test
  void theGenerationThatTheFileNeedsComesBeforeANewerOne() throws Exception {
    create(TWO_TABLES);
    byte[] needed = wal(World.note("a") + tag(1, "x"));
    backfill(needed, 0);
    capture(needed, based().index(index(needed, 0, 2)));
    capture(wal(World.note("b")), based());
    assertThat(app.rescue().generations().get(0).name()).isEqualTo(name(needed));
    assertThat(world.bodies()).containsExactly("n001", "n002", "a", "b");
  }

  @Test
  void framesWhoseLossWasSeenGoOverAFileThatIsDamagedWithoutThem() throws Exception {
    create(INDEXED);
    byte[] wal = wal(World.note("a"));
    capture(wal, seen());
    backfill(wal, 0);
    RescueReport report = app.rescue();
    assertThat(actions(report)).containsExactly(Action.INSTALLED);
    assertThat(report.repair()).isEmpty();
    assertThat(scratchFiles).containsExactly(2);
  }

  @Test
  void framesOfAnOverwrittenFileGoOverItTooButTheResultIsInDoubt() throws Exception {
    create(INDEXED);
    byte[] wal = wal(World.note("a"));
    capture(wal, seen().cause("replaced"));
    backfill(wal, 0);
    RescueReport report = app.rescue(name(wal));
    assertThat(actions(report)).containsExactly(Action.INSTALLED);
    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);
    assertThat(world.bodies()).containsExactly("n001", "a");
  }

  @Test
  void framesWhoseLossWasNotSeenAreMergedAfterTheFileIsRepaired() throws Exception {
    create(INDEXED);
    byte[] wal = wal(World.note("a"));
    capture(wal, unseen());
    backfill(wal, 0);
    RescueReport report = app.rescue(name(wal));
    assertThat(actions(report)).containsExactly(Action.MERGED_WITHOUT_ANCESTOR);
    assertThat(report.repair().orElseThrow().lossless()).isTrue();
    assertThat(world.bodies()).containsExactly("n001", "a");
  }

  @Test
  void aRepairThatLosesRowsTakesConsent() throws Exception {
    create(TWO_TABLES + tag(1, "lost"));
    byte[] wal = wal(World.note("a"));
    byte[] current = wal(World.notes(7, 7));
    zeroRoot("tags");
    capture(wal, based());
    disk.write(db.wal(), current);
    Map<Path, String> before = world.files();
    assertThat(app.rescue().outcome()).isEqualTo(Outcome.NEEDS_CONSENT);
    assertThat(world.files()).isEqualTo(before);
    assertThat(states()).containsExactly(CaptureStore.State.NEW);
    assertThat(rescue(RepairOptions.builder().acceptLoss(true).build()).outcome())
        .isEqualTo(Outcome.DONE_WITH_DOUBT);
    assertThat(world.bodies()).containsExactly("n001", "n002", "a", "n007");
  }

  @ParameterizedTest
  @CsvSource({"tags, DONE_WITH_DOUBT", "by_name, DONE"})
  void theRepairOfAnInstalledGenerationIsADoubtOnlyIfItLostSomething(
      String damaged, Outcome expected) throws Exception {
    create(
        TWO_TABLES
            + tag(1, "x")
            + (damaged.equals("tags") ? "" : "CREATE INDEX by_name ON tags(name);")
            + World.BY_BODY);
    byte[] wal = wal(World.note("a"));
    zeroRoot(damaged);
    interruptCheckpoint(wal);
    RescueReport report = rescue(RepairOptions.builder().acceptLoss(true).build());
    assertThat(actions(report)).containsExactly(Action.INSTALLED);
    assertThat(report.outcome()).isEqualTo(expected);
    assertThat(world.bodies()).contains("a");
  }

  @Test
  void nothingIsMergedIntoAnEmptyFile() throws Exception {
    create(TWO_TABLES);
    byte[] wal = wal(World.note("a"));
    capture(wal, unseen());
    disk.truncate(db.main(), 0);
    assertThat(World.assertRefused(Cause.CORRUPT, () -> app.rescue(name(wal))))
        .hasMessageContaining("is empty");
  }

  @Test
  void aDeletedDatabaseComesBackFromTheCaptureThatHasItsMainFile() throws Exception {
    create(TWO_TABLES);
    byte[] wal = wal(World.note("a"));
    captureWithMain(wal, seen().cause("replaced").born(1));
    disk.delete(db.main());
    assertThat(actions(rescue(DRY, name(wal)))).containsExactly(Action.INSTALLED);
    assertThat(disk.exists(db.main())).isFalse();
    assertThat(actions(app.rescue(name(wal)))).containsExactly(Action.INSTALLED);
    assertThat(world.bodies()).containsExactly("n001", "n002", "a");
    assertThat(disk.list(db.folder())).noneMatch(path -> path.toString().contains("scratch"));
  }

  @Test
  void aDeletedDatabaseThatIsDamagedComesBackAsItWasWithAProblem() throws Exception {
    create(TWO_TABLES);
    byte[] wal = wal(tag(1, "a"));
    zeroRoot("notes");
    captureWithMain(wal, seen().cause("replaced").born(1));
    disk.delete(db.main());

    RescueReport report = app.rescue(name(wal));

    assertThat(report.outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);
    assertThat(actions(report)).containsExactly(Action.INSTALLED);
    assertThat(report.findings()).extracting(Finding::kind).containsExactly(Finding.Kind.STRUCTURE);
    app.jobs(db, RepairOptions.builder().acceptLoss(true).build()).repair();
    assertThat(world.rows("tags")).containsExactly("1|a");
  }

  @Test
  void withoutASavedMainFileNoDatabaseIsMadeUp() throws Exception {
    create(TWO_TABLES);
    byte[] wal = wal(World.note("a"));
    capture(wal, seen());
    disk.delete(db.main());
    assertThatThrownBy(() -> app.rescue(name(wal))).isInstanceOf(Refusal.class);
    assertThat(disk.exists(db.main())).isFalse();
  }

  @Test
  void aDamagedFileGivesWayToASavedOneAndIsSalvagedIntoIt() throws Exception {
    create(INDEXED + TAGS);
    captureWithMain(wal(World.note("a")), seen());
    world.outsideWrites(tag(9, "current"));
    zeroRoot("by_body");
    assertThat(actions(app.rescue()))
        .containsExactly(Action.INSTALLED, Action.MERGED_WITHOUT_ANCESTOR);
    assertThat(world.bodies()).containsExactly("n001", "a");
    assertThat(world.rows("tags")).containsExactly("9|current");
  }

  @Test
  void aFileFromWhichNothingCanBeTakenIsSaidToBeSo() throws Exception {
    create(TWO_TABLES);
    captureWithMain(wal(World.note("a")), seen());
    disk.write(db.main(), "no database ".repeat(100).getBytes(StandardCharsets.UTF_8));
    RescueReport report = app.rescue();
    assertThat(report.generations().get(1).doubts())
        .singleElement()
        .asString()
        .startsWith("Nothing could be taken from the damaged file: ");
    assertThat(world.bodies()).containsExactly("n001", "n002", "a");
  }

  @Test
  void aReplacedDatabasesRowsAreMergedFromItsSavedMainFileToo() throws Exception {
    create(TWO_TABLES + tag(1, "saved"));
    byte[] wal = wal(World.note("a"));
    captureWithMain(wal, seen().cause("replaced"));
    create(World.NOTES + TAGS + tag(9, "current"));
    assertThat(actions(app.rescue(name(wal)))).containsExactly(Action.MERGED_WITHOUT_ANCESTOR);
    assertThat(world.rows("tags")).containsExactly("1|saved", "9|current");
    assertThat(world.bodies()).containsExactly("n001", "n002", "a");
  }

  @Test
  void aMainFileThatAnotherCaptureSavedServesAsTheAncestor() throws Exception {
    create(TWO_TABLES);
    byte[] wal = wal("DELETE FROM notes WHERE id = 1");
    ImmutableCaptureManifest.Builder manifest = based().witnessed(true);
    captureWithMain(new byte[0], unseen());
    world.outsideWrites(tag(9, "current"));
    capture(wal, manifest);
    RescueReport report = app.rescue();
    assertThat(actions(report)).containsExactly(Action.LEFT, Action.MERGED);
    assertThat(report.generations().get(1).doubts())
        .singleElement()
        .asString()
        .contains("may already have had");
    assertThat(world.bodies()).containsExactly("n002");
  }

  @Test
  void aSavedMainFileOfAnotherTimeDoesNot() throws Exception {
    splitWithoutAncestor(TWO_TABLES, World.note("a"), tag(9, "current"));
    captureWithMain(new byte[0], unseen());
    touchMain();
    assertThat(actions(app.rescue())).containsExactly(Action.LEFT, Action.MERGED_WITHOUT_ANCESTOR);
  }

  @Test
  void anAncestorThatIsDamagedIsDoneWithout() throws Exception {
    create(INDEXED);
    byte[] wal = wal(World.notes(5, 5));
    disk.write(db.wal(), wal(World.notes(7, 7)));
    zeroRoot("by_body");
    capture(wal, based());
    assertThat(actions(app.rescue())).containsExactly(Action.MERGED_WITHOUT_ANCESTOR);
    assertThat(world.bodies()).containsExactly("n001", "n005", "n007");
  }

  @Test
  void aRowThatTwoSeparateGenerationsInsertedAlikeIsTwoRows() throws Exception {
    split(TWO_TABLES, World.note("alike"), World.note("alike"));
    assertThat(only(app.rescue()).tables()).extracting(TableMerge::conflicts).containsExactly(1L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCommitThatTwoBranchesOfOneWalShareIsOneRow(boolean oneIsCurrent) throws Exception {
    create(TWO_TABLES);
    byte[] shared = wal(World.note("shared"));
    capture(continued(shared, tag(1, "x")), based());
    byte[] branch = continued(shared, tag(2, "y"));
    if (oneIsCurrent) {
      disk.write(db.wal(), branch);
    } else {
      capture(branch, based());
    }
    app.rescue();
    assertThat(world.tables().names()).containsExactly("notes", "tags");
    assertThat(world.bodies()).containsExactly("n001", "n002", "shared");
    assertThat(world.rows("tags")).containsExactly("1|x", "2|y");
  }

  @Test
  void rowsThatItCheckpointedUnderTheCurrentWalsPagesAreBroughtBack() throws Exception {
    create(TWO_TABLES);
    byte[] current = wal(tag(9, "current"));
    Program holder = world.machine.start("holder");
    Engine engine = holder.connect(db.main());
    engine.run(World.note("a") + tag(1, "hidden"));
    engine.checkpoint();
    engine.run(World.note("b"));
    holder.kill();
    capture(disk.read(db.wal()), seen());
    world.deleteSidecars();
    disk.write(db.wal(), current);
    app.rescue();
    assertThat(world.rows("tags")).containsExactly("1|hidden", "9|current");
    assertThat(world.bodies()).containsExactly("n001", "n002", "a", "b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void withoutSuchACheckpointRowsThatTheCurrentWalDeletedStayDeleted(boolean replaced)
      throws Exception {
    create(TWO_TABLES + tag(1, "deleted"));
    byte[] wal = wal(World.note("a"));
    capture(wal, replaced ? seen().cause("replaced") : seen());
    world.outsideCrashesAfter("DELETE FROM tags WHERE id = 1");
    app.rescue(name(wal));
    assertThat(world.rows("tags")).isEmpty();
    assertThat(world.bodies()).contains("a");
    assertThat(app.openFiles()).isEmpty();
  }

  @Test
  void framesThatAddNothingLeaveTheFileAsItIs() throws Exception {
    splitWithoutAncestor(TWO_TABLES, World.note("a"), World.note("a") + World.note("b"));
    Map<Path, String> before = world.files();
    assertThat(app.rescue().forensicCopy()).isEmpty();
    assertThat(world.files()).isEqualTo(before);
    assertThat(states()).isEmpty();
  }

  @Test
  void aSchemaChangeInTheFramesAloneKeepsTheCapture() throws Exception {
    splitWithoutAncestor(
        TWO_TABLES, World.note("a") + "PRAGMA user_version = 3", tag(9, "current"));
    app.rescue();
    assertThat(states()).containsExactly(CaptureStore.State.MERGED_IN_PART);
  }

  @ParameterizedTest
  @CsvSource({"'', true", "INSERT INTO notes VALUES (9), false"})
  void aResultMayKeepAnOldProblemButNotGainOne(String extra, boolean installed) throws Exception {
    split(
        World.NOTES
            + TAGS
            + "CREATE TABLE log(line); CREATE VIRTUAL TABLE stale USING fts5(name, content='tags'); CREATE VIRTUAL TABLE fresh USING fts5(body, content='notes');",
        "INSERT INTO log VALUES ('a')",
        tag(9, "unindexed"));
    afterTheMerge(extra.replace("9", "9, 'unindexed'"));
    if (installed) {
      assertThat(app.rescue().outcome()).isEqualTo(Outcome.DONE);
    } else {
      assertThat(World.assertRefused(Cause.CORRUPT, app::rescue))
          .hasMessageContaining("is not sound, so nothing was changed")
          .hasMessageContaining("fresh");
    }
    assertThat(world.rows("log")).hasSize(installed ? 1 : 0);
  }

  @Test
  void twoUnrelatedRetiredGenerationsMergeWithoutDoubt() throws Exception {
    create(TWO_TABLES);
    capture(wal(World.note("a")), based());
    capture(wal(tag(1, "x")), based());
    assertThat(app.rescue().outcome()).isEqualTo(Outcome.DONE);
  }
}
