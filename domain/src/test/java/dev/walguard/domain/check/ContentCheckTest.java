package dev.walguard.domain.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.World;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.model.Finding;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContentCheckTest extends RepairCase {

  private ContentCheck.Result check() throws IOException {
    return app.get(ContentCheck.class).check(db, app.progress, false, Optional.empty());
  }

  private List<IntegrityChecker.Reading> readings() {
    List<IntegrityChecker.Reading> readings = new ArrayList<>();
    stub(
        "IntegrityChecker.inspect",
        call -> {
          readings.add((IntegrityChecker.Reading) call.arguments().get(1));
          return call.proceed();
        });
    return readings;
  }

  private void sqliteSays(IntegrityChecker.Topic topic, String object, String text) {
    stub("IntegrityChecker.inspect", call -> complaint(topic, object, text));
  }

  @ParameterizedTest
  @CsvSource({
    "rollback, SHARED",
    "idle, MAIN_FILE_ONLY",
    "live, SHARED",
    "split, COPY",
    "crashed, COPY",
    "journal, COPY",
    "fulltext, COPY"
  })
  void soundDatabaseIsCopiedOnlyWhereReadingInPlaceWillNotDo(
      String state, IntegrityChecker.Reading how) throws Exception {
    world.create(
        (state.equals("rollback") ? "" : World.WAL)
            + World.NOTES
            + (state.equals("fulltext") ? SEARCH : ""));
    switch (state) {
      case "live", "split" -> world.outsider().run(World.note("live"));
      case "crashed" -> world.outsideCrashesAfter(World.note("last"));
      case "journal" -> journal(false, content(), 2);
      default -> {}
    }
    List<IntegrityChecker.Reading> readings = readings();

    assertThat(
            app.get(ContentCheck.class)
                .check(db, app.progress, state.equals("split"), Optional.empty()))
        .isEqualTo(new ContentCheck.Result(true, List.of()));
    assertThat(readings).containsExactly(how);
  }

  @ParameterizedTest
  @CsvSource({"2, 0, true", "3, 0, true", "1, 0, false", "1, 1, true", "0, 0, true"})
  void fileLongerThanItsValidHeaderSaysIsNotLeftToSqlite(
      int pageCount, int validFor, boolean inPlace) throws Exception {
    notes(1);
    header(header -> header.pageCount(pageCount).validFor(validFor));

    assertThat(app.get(ContentCheck.class).probe(db, app.progress, false).checked())
        .isEqualTo(inPlace);
  }

  @Test
  void checkInPlaceIsAnnouncedBeforeItStarts() throws Exception {
    notes(1);
    cancelAt("checking");
    List<IntegrityChecker.Reading> readings = readings();

    assertThatThrownBy(this::check).isInstanceOf(InterruptedIOException.class);
    assertThat(readings).isEmpty();
  }

  @Test
  void checkOnACopyIsAnnouncedTooAndCancellingIsNoNote() throws Exception {
    world.create(SEARCH);
    cancelAt("checking");
    List<IntegrityChecker.Reading> readings = readings();

    assertThatThrownBy(this::check).isInstanceOf(InterruptedIOException.class);
    assertThat(readings).isEmpty();
  }

  @Test
  void probeSeesABrokenTable() throws Exception {
    lostLeaf();

    ContentCheck.Result result = app.get(ContentCheck.class).probe(db, app.progress, false);

    assertThat(result.structuralDamage()).isTrue();
    assertThat(result.findings())
        .containsExactly(
            new Finding(
                Finding.Severity.PROBLEM,
                Finding.Kind.STRUCTURE,
                Optional.of("notes"),
                "SQLite reports: database disk image is malformed.",
                Finding.Remedy.UNKNOWN));
  }

  @ParameterizedTest
  @CsvSource({
    "PAGES, STRUCTURE, true",
    "INDEX, INDEX, true",
    "RTREE, RTREE, true",
    "RULE, CONSTRAINT, false",
    "FULL_TEXT, FTS_INDEX, false"
  })
  void withoutACopySqlitesOwnWordsArePassedOn(
      IntegrityChecker.Topic topic, Finding.Kind kind, boolean structural) throws Exception {
    notes(1);
    sqliteSays(topic, "", "wrong");
    failOnce("Scratch.copyOf", new IOException("Input/output error"));

    ContentCheck.Result result = check();

    assertThat(result.checked()).isTrue();
    assertThat(result.structuralDamage()).isEqualTo(structural);
    assertThat(result.findings())
        .extracting(Finding::kind, Finding::object)
        .containsExactly(
            tuple(Finding.Kind.UNCHECKED, Optional.empty()), tuple(kind, Optional.empty()));
    assertThat(result.findings().get(0).message())
        .contains("private copy")
        .endsWith("Input/output error.");
  }

  @Test
  void whatSqliteCannotCheckInPlaceIsNoted() throws Exception {
    world.create(World.NOTES + "CREATE INDEX by_body ON notes(body COLLATE klingon)");

    assertThat(
            app.get(ContentCheck.class)
                .check(db, app.progress, false, Optional.of(Path.of("/absent")))
                .findings())
        .extracting(Finding::message)
        .hasSize(2)
        .endsWith("Could not check table notes: no such collation sequence: klingon.");
  }

  @Test
  void copyNeedsTwiceTheFileAndItsWal() throws Exception {
    world.create(World.WAL + World.NOTES);
    world.outsideCrashesAfter(World.note("last"));
    long needed = 2L * (1024 + disk.read(db.wal()).length);

    freeSpace(needed - 1);
    assertThat(check().checked()).isFalse();
    freeSpace(needed);
    assertThat(check().checked()).isTrue();
  }

  @Test
  void databaseThatStaysLockedIsSaidToBeUnchecked() throws Exception {
    world.create(World.WAL + World.NOTES);
    world
        .machine
        .start("writer")
        .open(db.main(), true)
        .tryLock(LockRange.DATABASE, OpenFile.Lock.WRITE);
    stub(
        "Time.pause",
        call -> {
          world.machine.pass(Duration.ofSeconds(5));
          return null;
        });

    for (ContentCheck.Result result :
        List.of(check(), app.get(ContentCheck.class).probe(db, app.progress, false))) {
      assertThat(result.checked()).isFalse();
      assertThat(result.findings())
          .singleElement()
          .asString()
          .contains("NOTE", "Could not check the content", "stayed locked");
    }
  }

  @Test
  void laterFileFormatIsUncheckedAndNoProblem() throws Exception {
    notes(1);
    header(header -> header.readVersion(3).writeVersion(3).libraryVersion(3_999_000));

    ContentCheck.Result result = check();

    assertThat(result.checked()).isFalse();
    assertThat(result.findings())
        .extracting(Finding::kind, Finding::isProblem)
        .containsExactly(tuple(Finding.Kind.NEWER_SQLITE, false));
  }

  @ParameterizedTest
  @CsvSource({"0, STRANDED_SIDECAR, true", "1024, SUPERSEDED_HEADER, false"})
  void databaseThatIsWholeOnlyInItsWalNeedsRecoveryOnlyIfTheFileIsEmpty(
      int size, Finding.Kind kind, boolean problem) throws Exception {
    world.create(World.WAL);
    world.outsideCrashesAfter(World.NOTES + World.notes(1, 2));
    disk.write(db.main(), new byte[size]);

    ContentCheck.Result result = check();

    assertThat(result.findings())
        .extracting(Finding::kind, Finding::isProblem)
        .containsExactly(tuple(kind, problem));
    assertThat(
            result
                .nextCommand()
                .filter(command -> command.startsWith(MessageText.command("recover", db.main())))
                .isPresent())
        .isEqualTo(problem);
  }

  @Test
  void allDamageIsNamedAndNoneTwice() throws Exception {
    world.create(SEARCH + World.NOTES + World.BY_BODY + World.notes(1, 12));
    dropLastEntry("search_data");
    zeroLeaf("by_body", 1);

    assertThat(check().findings())
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.INDEX, Finding.Kind.FTS_INDEX);
  }

  @Test
  void indexesOfABrokenTableAreNotBlamed() throws Exception {
    world.create(
        World.NOTES
            + World.BY_BODY
            + World.notes(1, 12)
            + "CREATE VIRTUAL TABLE search USING fts5(body, content=notes)");
    zeroLeaf("notes", 1);
    sqliteSays(IntegrityChecker.Topic.INDEX, "by_body", "wrong # of entries");

    assertThat(check().findings()).extracting(Finding::kind).containsExactly(Finding.Kind.TABLE);
  }

  @Test
  void eachDamagedFullTextIndexIsNamedOnce() throws Exception {
    world.create(SEARCH + SEARCH.replace("search", "other") + SEARCH.replace("search", "sound"));
    dropLastEntry("search_data");
    dropLastEntry("other_data");
    sqliteSays(IntegrityChecker.Topic.FULL_TEXT, "search", "malformed inverted index");

    assertThat(check().findings())
        .extracting(finding -> finding.object().orElseThrow())
        .containsExactly("search", "other");
  }

  @Test
  void onlyModulesThatKeepDataAndAreUnknownAreNoted() throws Exception {
    world.create(
        SEARCH
            + "CREATE VIRTUAL TABLE boxes USING rtree(id, x); CREATE VIRTUAL TABLE pages USING dbstat(main); CREATE VIRTUAL TABLE vectors USING vec0(a)");

    assertThat(check().findings())
        .extracting(Finding::message)
        .containsExactly(
            "Could not check table vectors: its module, vec0, is not one that walguard can check.");
  }

  @ParameterizedTest
  @CsvSource({
    "'', Page 9: never used, FREELIST, LOSSLESS",
    "'', Bad ptr map entry, FREELIST, LOSSLESS",
    "notes, Child page depth differs, STRUCTURE, UNKNOWN",
    "boxes, malformed, RTREE, UNKNOWN"
  })
  void pagesThatOnlySqliteFindsWrongAreJudgedByItsWords(
      String object, String text, Finding.Kind kind, Finding.Remedy remedy) throws Exception {
    world.create(World.NOTES + "CREATE VIRTUAL TABLE boxes USING rtree(id, x)");
    sqliteSays(IntegrityChecker.Topic.PAGES, object, text);

    assertThat(check().findings())
        .extracting(Finding::kind, Finding::remedy, Finding::object)
        .containsExactly(
            tuple(kind, remedy, object.isEmpty() ? Optional.empty() : Optional.of(object)));
  }

  @Test
  void fullTextTableThatCannotBeReadIsLeftToItsOwnCheck() throws Exception {
    world.create(SEARCH);
    dropLastEntry("search_data");
    sqliteSays(IntegrityChecker.Topic.PAGES, "search", "malformed");

    assertThat(check().findings())
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.FTS_INDEX);
  }

  @ParameterizedTest
  @CsvSource({"a, a", "a.x, a", "a.b.x, a.b", "by_x.x, ", "gone, "})
  void constraintViolationIsAttributedToTheTableWithTheLongestMatchingName(
      String object, String table) throws Exception {
    world.create("CREATE TABLE a(x); CREATE TABLE \"a.b\"(x); CREATE INDEX by_x ON a(x)");
    sqliteSays(IntegrityChecker.Topic.RULE, object, "NULL value");

    assertThat(check().findings())
        .extracting(Finding::kind, Finding::object)
        .containsExactly(tuple(Finding.Kind.CONSTRAINT, Optional.ofNullable(table)));
  }

  @Test
  void constraintViolationIsReportedBesideLosslessDamage() throws Exception {
    notes(2);
    int page = world.sheets().leaves("notes").get(0);
    world.save(world.sheets().set(page, world.sheets().tree(page).untidy(0)));
    sqliteSays(IntegrityChecker.Topic.RULE, "notes.body", "NULL value");

    assertThat(check().findings())
        .extracting(Finding::remedy)
        .contains(Finding.Remedy.LOSSLESS, Finding.Remedy.LOSSY);
  }

  @Test
  void emptyFileThatNeverHadTablesIsNoProblem() throws Exception {
    world.create(World.NOTES + "DROP TABLE notes");
    rememberSchema();
    disk.truncate(db.main(), 0);

    assertThat(check().findings())
        .extracting(Finding::kind, Finding::isProblem)
        .containsExactly(tuple(Finding.Kind.EMPTY, false));
  }

  @Test
  void indexThatBothThePagesAndSqliteFindWrongIsNamedOnce() throws Exception {
    world.create(World.NOTES + World.BY_BODY + World.notes(1, 12));
    zeroLeaf("by_body", 1);
    sqliteSays(IntegrityChecker.Topic.INDEX, "by_body", "wrong # of entries");

    assertThat(check().findings()).extracting(Finding::kind).containsExactly(Finding.Kind.INDEX);
  }
}
