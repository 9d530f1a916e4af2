package dev.walguard.domain.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.rescue.RetiredWalTestBase;
import dev.walguard.fakes.Program;
import dev.walguard.model.Cause;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescueReport.Outcome;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.RescuedGeneration.Action;
import dev.walguard.model.TableMerge;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SharedRows;
import dev.walguard.ports.sessions.SessionRows;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowMergeTest extends RetiredWalTestBase {
  private static final String OTHER = tag(9, "current");
  private static final String STORE = "PRAGMA application_id = " + SessionRows.APPLICATION_ID + ";";
  private static final String SEARCH =
      "CREATE VIRTUAL TABLE search USING fts5(body, content='notes');";

  /** A store's comparison, in which only the retired side knows something about a session. */
  private record Mending(Merger.Comparison rows) implements Merger.Comparison {
    @Override
    public Optional<SharedRows> sharedRows() {
      return rows.sharedRows();
    }

    @Override
    public Merger.Changes changes(String table, Merger.Sides sides) throws IOException {
      return rows.changes(table, sides);
    }

    @Override
    public List<Merger.Dependency> dependencies() throws IOException {
      return rows.dependencies();
    }

    @Override
    public Set<Long> apply(List<Merger.Change> changes) throws IOException {
      return rows.apply(changes);
    }

    @Override
    public String setAside(List<Merger.Change> changes, String generation, String reason)
        throws IOException {
      return rows.setAside(changes, generation, reason);
    }

    @Override
    public String key(Merger.Change change) throws IOException {
      return rows.key(change);
    }

    @Override
    public boolean mendSessions(Map<String, Merger.Choice> choices) {
      return true;
    }

    @Override
    public void raiseCounters() throws IOException {
      rows.raiseCounters();
    }
  }

  private static TableMerge made(String table, long updated, long deleted, String... inserted) {
    return new TableMerge(
        table, inserted.length, updated, deleted, 0, Optional.empty(), List.of(inserted));
  }

  @Test
  void withTheAncestorInsertsUpdatesAndDeletesAreRepeated() throws Exception {
    String name =
        split(
            TWO_TABLES + World.BY_BODY,
            World.notes(3, 4)
                + "UPDATE notes SET body = 'new' WHERE id = 1; DELETE FROM notes WHERE id = 2;"
                + tag(1, "retired"),
            OTHER);
    RescueReport report = app.rescue();
    assertThat(world.rows("notes")).containsExactly("1|new", "3|n003", "4|n004");
    assertThat(world.rows("tags")).containsExactly("1|retired", "9|current");
    assertThat(only(report))
        .isEqualTo(
            RescuedGeneration.of(name, 1, Action.MERGED)
                .addTables(made("notes", 1, 1, "3", "4"), made("tags", 0, 0, "1"))
                .build());
    assertThat(report.outcome()).isEqualTo(Outcome.DONE);
    assertThat(states()).containsExactly(CaptureStore.State.MERGED);
  }

  @Test
  void onAConflictTheCurrentRowStaysAndTheOtherGoesAsideWithItsReason() throws Exception {
    String name =
        split(
            TWO_TABLES,
            World.note("retired") + "UPDATE notes SET body = 'theirs' WHERE id = 1",
            World.note("current") + "UPDATE notes SET body = 'ours' WHERE id = 1");
    RescueReport report = app.rescue();
    assertThat(world.bodies()).containsExactly("ours", "n002", "current");
    assertThat(world.rows("walguard_conflicts_notes"))
        .containsExactly(
            "the deleted WAL and the database each have a row with this key, and those may be unrelated|"
                + name
                + "|3|3|retired",
            "the deleted WAL and the database both changed this row|" + name + "|1|1|theirs");
    assertThat(only(report).tables())
        .containsExactly(
            new TableMerge(
                "notes", 0, 0, 0, 2, Optional.of("walguard_conflicts_notes"), List.of()));
    assertThat(report.outcome()).isEqualTo(Outcome.DONE_WITH_DOUBT);
  }

  @Test
  void aRowThatBreaksAUniqueRuleGoesAsideAndTheRestIsMerged() throws Exception {
    split(
        TWO_TABLES + "CREATE UNIQUE INDEX one ON tags(name);",
        tag(1, "current") + tag(2, "fine"),
        OTHER);
    app.rescue();
    assertThat(world.rows("tags")).containsExactly("2|fine", "9|current");
    assertThat(world.rows("walguard_conflicts_tags"))
        .singleElement()
        .asString()
        .startsWith("this row would break a UNIQUE")
        .endsWith("|1|current");
  }

  @Test
  void aChildIsNotAttachedToAnotherRowThatHasItsParentsKey() throws Exception {
    split(
        TWO_TABLES + "CREATE TABLE likes(id INTEGER PRIMARY KEY, note REFERENCES notes);",
        World.note("retired") + "INSERT INTO likes VALUES (1, 3); INSERT INTO likes VALUES (2, 1)",
        World.note("current"));
    app.rescue();
    assertThat(world.rows("likes")).containsExactly("2|1");
    assertThat(world.rows("walguard_conflicts_likes")).hasSize(1);
  }

  @Test
  void countersAreRaisedAndNotMergedAsRows() throws Exception {
    split(
        TWO_TABLES
            + "CREATE TABLE sqlite_sequence(name, seq); INSERT INTO sqlite_sequence VALUES ('notes', 2);",
        World.notes(7, 7) + "UPDATE sqlite_sequence SET seq = 7 WHERE name = 'notes'",
        OTHER);
    assertThat(only(app.rescue()).tables()).containsExactly(made("notes", 0, 0, "7"));
    assertThat(world.rows("sqlite_sequence")).containsExactly("notes|7");
  }

  @ParameterizedTest
  @CsvSource({"false, false, 1", "true, false, 0", "false, true, 0"})
  void rowsWithoutAKeyGoByRowidUnlessEitherSideMayHaveVacuumed(
      boolean retired, boolean current, long updated) throws Exception {
    String vacuum = "CREATE TABLE passing(a); DROP TABLE passing;";
    split(
        TWO_TABLES + "CREATE TABLE log(line); INSERT INTO log VALUES ('old');",
        (retired ? vacuum : "") + "UPDATE log SET line = 'new' WHERE line = 'old'",
        (current ? vacuum : "") + OTHER);
    assertThat(only(app.rescue()).tables())
        .extracting(TableMerge::updated)
        .containsExactly(updated);
    assertThat(world.rows("log")).containsExactly("new");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "CREATE VIEW v AS SELECT 1 | | The deleted WAL has the view v. The database's schema was NOT changed. The WAL's definition is: CREATE VIEW v AS SELECT 1",
        "CREATE VIEW v AS SELECT 1 | CREATE VIEW v AS SELECT 2 | The deleted WAL has another view v. The database's schema was NOT changed. The WAL's definition is: CREATE VIEW v AS SELECT 1",
        "DROP VIEW old | | The deleted WAL dropped view old. It was NOT dropped from the database.",
        "PRAGMA user_version = 4 | PRAGMA user_version = 5 | The deleted WAL has user_version 4, which was NOT applied. The database keeps user_version 5."
      })
  void whatTheRetiredSideDidToTheSchemaIsReportedAndStaysInTheCapture(
      String retired, String current, String doubt) throws Exception {
    split(
        TWO_TABLES + "CREATE VIEW old AS SELECT 0;",
        World.note("a") + retired,
        OTHER + Objects.toString(current, ""));
    assertThat(only(app.rescue()).doubts()).containsExactly(doubt);
    assertThat(world.bodies()).contains("a");
    assertThat(states()).containsExactly(CaptureStore.State.MERGED_IN_PART);
  }

  @ParameterizedTest
  @CsvSource({
    "'', DROP VIEW old",
    "'', PRAGMA user_version = 5",
    "PRAGMA user_version = 5, PRAGMA user_version = 5",
    "CREATE VIEW v AS SELECT 1, CREATE VIEW v AS SELECT 1",
    "CREATE TABLE sqlite_stat1(tbl), ''"
  })
  void whatTheCurrentSideDidTooOrAloneIsNoDoubt(String retired, String current) throws Exception {
    split(TWO_TABLES + "CREATE VIEW old AS SELECT 0;", World.note("a") + retired, OTHER + current);
    assertThat(app.rescue().outcome()).isEqualTo(Outcome.DONE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "CREATE TABLE tags(id INTEGER PRIMARY KEY, name TEXT, colour)"})
  void rowsOfATableThatWasDroppedOrRedefinedGoAside(String redefinition) throws Exception {
    split(TWO_TABLES, tag(1, "retired"), "DROP TABLE tags;" + redefinition);
    assertThat(only(app.rescue()).doubts()).isEmpty();
    assertThat(world.rows("walguard_conflicts_tags"))
        .singleElement()
        .asString()
        .startsWith("this row's table has another definition")
        .endsWith("|retired");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "CREATE TABLE tags(id INTEGER PRIMARY KEY);"})
  void aTableThatBothSidesDefinedAlikeIsMergedWithoutTheAncestorAndSaysSo(String before)
      throws Exception {
    String define = "DROP TABLE tags;" + TAGS;
    split(World.NOTES + before, define + tag(1, "retired"), define + OTHER);
    assertThat(only(app.rescue()).doubts())
        .singleElement()
        .asString()
        .contains("may already have had some of the deleted WAL's commits");
    assertThat(world.rows("tags")).containsExactly("1|retired", "9|current");
  }

  @Test
  void aFullTextIndexIsRebuiltOverTheMergedRows() throws Exception {
    split(World.NOTES + TAGS + SEARCH, World.note("a") + "INSERT INTO search VALUES ('a')", OTHER);
    RescueReport report = app.rescue();
    assertThat(only(report).tables()).containsExactly(made("notes", 0, 0, "1"));
    assertThat(report.outcome()).isEqualTo(Outcome.DONE);
    assertThat(world.rows("search_data")).containsExactly("1|a");
  }

  @Test
  void onlyIndexesThatMayDrawOnAMergedTableAreRebuilt() throws Exception {
    split(
        World.NOTES
            + TAGS
            + SEARCH
            + "CREATE VIEW v AS SELECT 1; CREATE VIRTUAL TABLE ofView USING fts5(body, content='v'); CREATE VIRTUAL TABLE ofTags USING fts5(name, content='tags'); CREATE VIRTUAL TABLE bare USING fts5(body, content=''); CREATE VIRTUAL TABLE boxes USING rtree(id, x);",
        tag(1, "a"),
        World.note("b"));
    List<String> rebuilt = new ArrayList<>();
    app.program.hook(
        call -> {
          if (call.name().equals("SqlRepairs.rebuildFullText")) {
            SchemaReader.VirtualTable index = (SchemaReader.VirtualTable) call.arguments().get(1);
            rebuilt.add(index.name());
            // The fake SQLite cannot read a view.
            return index.name().equals("ofView") ? null : call.proceed();
          }
          return call.proceed();
        });
    app.rescue();
    assertThat(rebuilt).containsExactly("ofView", "ofTags");
  }

  @Test
  void anIndexThatNeedsTheApplicationsTokenizerLeavesEverythingAsItWas() throws Exception {
    split(World.NOTES + TAGS + SEARCH, World.note("a"), OTHER);
    app.program.fail(
        "SqlRepairs.rebuildFullText",
        new EngineFailure(1, "no such tokenizer: mine", new IOException()));
    Map<Path, String> before = world.files();
    assertThat(World.assertRefused(Cause.MISSING_EXTENSION, app::rescue))
        .hasMessageContaining("search cannot be rebuilt")
        .hasMessageContaining("WalGuard.builder().extensions");
    assertThat(world.files()).isEqualTo(before);
    assertThat(readGenerations().anyDue()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "CREATE VIRTUAL TABLE v USING fts5(body, content='') | INSERT INTO v VALUES ('a')",
        "CREATE VIRTUAL TABLE v USING own(a); CREATE TABLE v_store(a) | INSERT INTO v_store VALUES ('a')"
      })
  void whatWasWrittenToAnOpaqueVirtualTableIsReportedAndLeftInTheCapture(String table, String write)
      throws Exception {
    split(TWO_TABLES + table, write, OTHER);
    RescuedGeneration merged = only(app.rescue());
    assertThat(merged.tables()).isEmpty();
    assertThat(merged.doubts()).containsExactly(MergeMessages.virtualTableLeftOut("v"));
    assertThat(states()).containsExactly(CaptureStore.State.MERGED_IN_PART);
  }

  @Test
  void whatBothSidesWroteToAnOpaqueTableIsNotMissed() throws Exception {
    String write = "INSERT INTO v VALUES ('a');";
    split(TWO_TABLES + "CREATE VIRTUAL TABLE v USING fts5(body, content='')", write, write);
    assertThat(app.rescue().outcome()).isEqualTo(Outcome.DONE);
  }

  @Test
  void anRtreeIsMergedThroughItsOwnRows() throws Exception {
    split(
        TWO_TABLES + "CREATE VIRTUAL TABLE boxes USING rtree(id, x)",
        "INSERT INTO boxes VALUES (5, 50)",
        OTHER);
    RescueReport report = app.rescue();
    assertThat(only(report).tables()).containsExactly(made("boxes", 0, 0, "5"));
    assertThat(report.outcome()).isEqualTo(Outcome.DONE);
    assertThat(world.rows("boxes_node")).containsExactly("5|50");
  }

  @Test
  void aStoreMergesByIdWithoutConflictsAndMaintainsItsOwnSearchIndex() throws Exception {
    split(
        STORE + TWO_TABLES,
        World.note("retired") + World.note("more") + "CREATE VIEW messages_fts_source AS SELECT 1",
        World.note("current"));
    assertThat(app.rescue().outcome()).isEqualTo(Outcome.DONE);
    assertThat(world.bodies()).containsExactly("n001", "n002", "current", "more");
  }

  @Test
  void aStoresOtherSchemaDifferencesAreReported() throws Exception {
    split(STORE + TWO_TABLES, "CREATE VIEW v AS SELECT 1", OTHER);
    assertThat(only(app.rescue()).doubts()).singleElement().asString().contains("view v");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PRAGMA user_version = 2", "PRAGMA application_id = 1"})
  void storesOfDifferentKindsMergeLikeAnyDatabase(String difference) throws Exception {
    split(STORE + TWO_TABLES, World.note("retired") + difference, World.note("current"));
    assertThat(only(app.rescue()).tables()).extracting(TableMerge::conflicts).containsExactly(1L);
  }

  @ParameterizedTest
  @CsvSource({"true, true, true", "true, false, false", "false, true, false"})
  void aMergeWithoutNewRowsIsInstalledOnlyIfItMendsAStoresSessions(
      boolean store, boolean mends, boolean installed) throws Exception {
    String delete = "DELETE FROM notes WHERE id = 1;";
    split((store ? STORE : "") + TWO_TABLES, delete, delete);
    app.program.hook(
        call -> {
          if (!mends || !call.name().equals("Merger.merging")) {
            return call.proceed();
          }
          List<Object> arguments = new ArrayList<>(call.arguments());
          Merger.Work<?> work = (Merger.Work<?>) arguments.get(4);
          arguments.set(4, (Merger.Work<?>) rows -> work.run(new Mending(rows)));
          return new Program.Call(call.port(), call.target(), call.method(), arguments).proceed();
        });
    assertThat(app.rescue().forensicCopy().isPresent()).isEqualTo(installed);
  }

  @Test
  void progressIsReportedAtTheStartAndForEachTable() throws Exception {
    split(TWO_TABLES, World.note("a"), OTHER);
    List<String> stages = new ArrayList<>();
    app.progress = (stage, done, total) -> stages.add(stage);
    app.rescue();
    assertThat(stages).filteredOn("merging"::equals).hasSize(3);
  }

  @Test
  void withoutTheAncestorMissingRowsAreRestoredAndDeletionsAreNotRepeated() throws Exception {
    splitWithoutAncestor(TWO_TABLES, World.notes(5, 5) + "DELETE FROM notes WHERE id = 1", OTHER);
    RescueReport report = app.rescue();
    assertThat(world.bodies()).containsExactly("n001", "n002", "n005");
    assertThat(only(report).action()).isEqualTo(Action.MERGED_WITHOUT_ANCESTOR);
    assertThat(only(report).tables()).containsExactly(made("notes", 0, 0, "5"));
    assertThat(only(report).doubts())
        .singleElement()
        .asString()
        .startsWith("New rows were restored.");
    assertThat(report.outcome()).isEqualTo(Outcome.DONE_WITH_DOUBT);
    assertThat(states()).containsExactly(CaptureStore.State.MERGED);
  }

  @Test
  void rowsThatWouldFitAnotherTableTooAreFlagged() throws Exception {
    splitWithoutAncestor(World.NOTES + TAGS + World.notes(1, 6), World.notes(7, 7), OTHER);
    assertThat(only(app.rescue()).doubts())
        .last()
        .asString()
        .startsWith("Another table has the same kinds of columns as notes,");
    assertThat(world.bodies()).contains("n007");
  }
}
