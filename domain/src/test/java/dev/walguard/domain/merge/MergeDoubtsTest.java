package dev.walguard.domain.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.fakes.Sheets;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.TableMerge;
import dev.walguard.ports.store.CaptureStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the warnings that a merge gives about what it left out or may have got wrong. */
class MergeDoubtsTest extends RetiredWalTestBase {
  private static final String OTHER = tag(9, "current");

  @ParameterizedTest
  @CsvSource({
    "CREATE TRIGGER counts AFTER DELETE ON notes, 1",
    "CREATE TRIGGER counts AFTER DELETE ON tags, 0",
    "CREATE INDEX by_body ON notes(body), 0"
  })
  void aRowThatBothSidesDeletedIsADoubtIfItsTableHasATrigger(String object, int doubts)
      throws Exception {
    String delete = "DELETE FROM notes WHERE id = 1;";
    split(TWO_TABLES + object + ";", delete, delete);

    assertThat(only(app.rescue()).doubts())
        .hasSize(doubts)
        .allMatch(doubt -> doubt.contains("of table notes, so its triggers ran twice"));
  }

  @Test
  void aChangeThatMayComeFromASharedCommitIsMadeOnceWithAWarning() throws Exception {
    create(TWO_TABLES);
    byte[] shared = wal(World.note("shared"));
    capture(continued(shared, tag(1, "x")), based());
    disk.write(db.wal(), continued(shared, tag(2, "y")));

    assertThat(only(app.rescue()).doubts())
        .containsExactly(MergeMessages.EQUAL_CHANGES, MergeMessages.MAY_HAVE_BEEN_APPLIED);
  }

  @Test
  void aRedefinedTableIsSaidToKeepItsDeletedRows() throws Exception {
    split(
        TWO_TABLES, "DROP TABLE tags; CREATE TABLE tags(id INTEGER PRIMARY KEY)", World.note("a"));

    assertThat(only(app.rescue()).doubts())
        .singleElement()
        .asString()
        .startsWith("Any rows that the deleted WAL deleted from table tags were NOT deleted")
        .contains("The deleted WAL has another table tags.");
  }

  @Test
  void aNewTableHasNoDeletedRowsToWarnOf() throws Exception {
    split(TWO_TABLES, "CREATE TABLE log(line)", OTHER);

    assertThat(only(app.rescue()).doubts())
        .singleElement()
        .asString()
        .startsWith("The deleted WAL has the table log.");
  }

  @Test
  void withoutTheAncestorAnUpdateIsSetAsideAndItsTableIsNamed() throws Exception {
    splitWithoutAncestor(TWO_TABLES, "UPDATE notes SET body = 'new' WHERE id = 1", OTHER);

    assertThat(only(app.rescue()).doubts().get(0))
        .startsWith("No rows were restored.")
        .endsWith("Review them in: walguard_conflicts_notes");
    assertThat(world.bodies()).containsExactly("n001", "n002");
  }

  @Test
  void aWalWhoseMainFileWasReplacedAndNotSavedSaysWhatIsLost() throws Exception {
    create(TWO_TABLES);
    byte[] wal = wal(World.note("a"));
    capture(wal, seen().cause("replaced"));
    replaceMain();

    assertThat(only(app.rescue(name(wal))).doubts())
        .anyMatch(doubt -> doubt.startsWith("Only the WAL of the earlier database was saved."));
    assertThat(world.bodies()).contains("a");
  }

  @Test
  void aDamagedSavedMainFileWithoutAWalChangesNothingAndIsKept() throws Exception {
    create(TWO_TABLES);
    zeroRoot("notes");
    Path capture = captureWithMain(new byte[0], seen().cause("replaced").born(1));
    disk.delete(db.main());
    create(TWO_TABLES);

    RescueReport report = app.rescue(capture.toString());

    assertThat(only(report).doubts()).singleElement().asString().contains("walguard recover");
    assertThat(report.forensicCopy()).isEmpty();
    assertThat(states()).containsExactly(CaptureStore.State.MERGED_IN_PART);
  }

  @Test
  void rowsThatOnlyTheWalOverThePresentFileShowsAreSetAsideAndNotApplied() throws Exception {
    create(TWO_TABLES + "CREATE TABLE log(line, level, time);");
    byte[] wal = wal(World.note("a") + "PRAGMA user_version = 3");
    capture(wal, seen());
    world.outsideCrashesAfter(
        "UPDATE notes SET body = 'ours' WHERE id = 1; INSERT INTO log VALUES ('x', 1, 2)");

    RescuedGeneration merged = only(app.rescue());

    assertThat(merged.tables())
        .containsExactly(
            new TableMerge(
                "notes", 1, 0, 0, 1, Optional.of("walguard_conflicts_notes"), List.of("3")));
    assertThat(world.bodies()).containsExactly("ours", "n002", "a");
  }

  @Test
  void aRowThatTheCurrentWalDeletedIsOnlySetAsideByAPartialMerge() throws Exception {
    create(TWO_TABLES + tag(1, "deleted"));
    capture(wal("PRAGMA user_version = 3"), seen());
    world.outsideCrashesAfter("DELETE FROM tags WHERE id = 1");
    List<Integer> scratchFiles = new ArrayList<>();
    app.program.before("CopyStore.save", 1, () -> scratchFiles.add(world.side("scratch").size()));

    assertThat(only(app.rescue()).tables())
        .extracting(TableMerge::table, TableMerge::conflicts)
        .containsExactly(tuple("tags", 1L));
    assertThat(world.rows("tags")).isEmpty();
    assertThat(world.rows("walguard_conflicts_tags"))
        .singleElement()
        .asString()
        .startsWith(MergePlan.Conflict.UNVERIFIED.description);
    assertThat(scratchFiles).containsExactly(2);
  }

  @Test
  void pagesBeyondTheHeadersCountAreCutOffSoThatTheyRaiseNoDoubt() throws Exception {
    create(TWO_TABLES);
    byte[] whole = disk.read(db.main());
    disk.truncate(db.main(), whole.length + Sheets.PAGE_SIZE);

    app.get(MergeCopies.class).truncateToDeclaredSize(db.main());

    assertThat(disk.read(db.main())).isEqualTo(whole);
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "1, 1"})
  void aPageCountThatIsZeroOrOutdatedCutsNothingOff(int pageCount, int commitsSince)
      throws Exception {
    create(TWO_TABLES);
    Sheets sheets = world.sheets();
    sheets.header =
        sheets.header.toBuilder()
            .pageCount(pageCount)
            .changeCounter(sheets.header.validFor() + commitsSince)
            .build();
    world.save(sheets);

    app.get(MergeCopies.class).truncateToDeclaredSize(db.main());

    assertThat(disk.read(db.main())).isEqualTo(sheets.bytes());
  }

  @Test
  void aVirtualTableThatCannotBeMergedIsNamed() throws Exception {
    split(
        TWO_TABLES + "CREATE VIRTUAL TABLE words USING fts5(body, content='')",
        "INSERT INTO words VALUES ('a')",
        OTHER);

    assertThat(only(app.rescue()).doubts())
        .singleElement()
        .asString()
        .contains("virtual table words were NOT applied");
  }
}
