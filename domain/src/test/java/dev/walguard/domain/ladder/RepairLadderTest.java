package dev.walguard.domain.ladder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.walguard.domain.World;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.repair.RepairCase;
import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheet;
import dev.walguard.fakes.Sheets;
import dev.walguard.fakes.Tables;
import dev.walguard.model.Account;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableRepairReport;
import dev.walguard.model.RepairReport;
import dev.walguard.model.Rung;
import dev.walguard.model.Setback;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.store.RepairRecords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RepairLadderTest extends RepairCase {
  private static final String STRICT_NOTES =
      "CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT NOT NULL);";
  private static final String BOXES =
      "CREATE VIRTUAL TABLE boxes USING rtree(id, x); INSERT INTO boxes VALUES (1, 10); INSERT INTO boxes VALUES (2, 20); INSERT INTO boxes VALUES (3, 30);";
  private static final String COLLATED = "CREATE INDEX by_body ON notes(body COLLATE klingon);";

  private RepairReport repairBy(Rung... rungs) throws Refusal {
    RepairReport report = repairWithConsent();
    assertThat(report.rungs()).containsExactly(rungs);
    return report;
  }

  /** The report, without the note that the consent was not needed. */
  private RepairReport repairWithConsent() throws Refusal {
    RepairReport report = app.acceptingLoss().repair();
    return ImmutableRepairReport.builder()
        .from(report)
        .findings(
            report.findings().stream()
                .filter(finding -> finding.kind() != Finding.Kind.NO_EFFECT)
                .toList())
        .build();
  }

  private Refusal failure(Cause cause) {
    Refusal refusal = refusedUnchanged(cause, () -> app.acceptingLoss().repair());
    assertThat(refusal.setback()).isEqualTo(Setback.FAILED);
    return refusal;
  }

  private static EngineFailure sqlite(int code, String text) {
    return new EngineFailure(code, text, new IOException());
  }

  /** How many files are in scratch when the result is installed. */
  private AtomicInteger scratchAtTheEnd() {
    AtomicInteger files = new AtomicInteger();
    app.program.before("SqlRepairs.tryWriting", 1, () -> files.set(world.side("scratch").size()));
    return files;
  }

  private void afterReindex(String script) {
    stub(
        "SqlRepairs.reindex",
        call -> {
          call.proceed();
          Path copy = (Path) call.arguments().get(0);
          Tables tables = Tables.at(disk, copy);
          tables.run(script);
          disk.write(copy, tables.sheets().bytes());
          return null;
        });
  }

  @Test
  void headerIsMendedFromThePages() throws Exception {
    world.create("PRAGMA user_version = 9;" + World.NOTES + World.notes(1, 3));
    header(header -> header.magic(false));
    List<String> stages = stages();

    assertThat(repairBy(Rung.MEND_HEADER).outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
    assertThat(world.bodies()).isEqualTo(bodies(1, 3));
    assertThat(world.tables().header.userVersion()).isEqualTo(9);
    assertThat(stages).containsSubsequence("copying", "mend header", "checking", "installing");
  }

  @ParameterizedTest
  @CsvSource({"false, MEND_HEADER", "true, SALVAGE"})
  void headerFieldsThatAreGoneAreNamedAndDoubted(boolean leafToo, Rung rung) throws Exception {
    notes(12);
    if (leafToo) {
      zeroLeaf("notes", 1);
    }
    header(header -> Sheets.NO_HEADER.toBuilder());

    Account account = repairBy(rung).account();

    assertThat(account.unknownHeaderFields())
        .containsExactly("journal_mode", "user_version", "application_id");
    assertThat(account.doubts())
        .contains(
            "user_version and application_id are not known, and are set to 0. An application that keeps its database version there may run its upgrades again, so make a backup before you start it.");
  }

  @Test
  void doubledSchemaRowIsDropped() throws Exception {
    notes(3);
    editPage(1, rows -> rows.add(Entry.of(2, rows.get(0).values())));

    assertThat(repairBy(Rung.MEND_SCHEMA).outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
    assertThat(world.tables().names()).containsExactly("notes");
  }

  @ParameterizedTest
  @CsvSource({"0, MEND_SCHEMA", "3, REBUILD_FILE"})
  void schemaRowThatCannotBeLoadedIsListedAsLost(int freePages, Rung rung) throws Exception {
    notes(3);
    editPage(1, rows -> rows.add(Entry.of(2, "view", "recent", "recent", 0, "garbage")));
    header(header -> header.freePages(freePages));

    assertThat(repairBy(rung).account().lostObjects())
        .singleElement()
        .asString()
        .contains("recent");
    assertThat(world.bodies()).isEqualTo(bodies(1, 3));
  }

  @Test
  void staleIndexIsBuiltAnewAndOnlyTheResultStaysInScratch() throws Exception {
    staleIndex("");
    AtomicInteger scratch = scratchAtTheEnd();

    RepairReport report = repairBy(Rung.REINDEX);

    assertThat(report.findings())
        .extracting(Finding::kind, Finding::object, Finding::remedy)
        .containsExactly(
            tuple(Finding.Kind.INDEX, Optional.of("by_body"), Finding.Remedy.LOSSLESS));
    assertThat(scratch).hasValue(1);
  }

  @Test
  void rowsThatOnlyAnIndexKnowsAreNotSilentlyDroppedFromIt() throws Exception {
    world.create(
        "CREATE TABLE notes(id INTEGER PRIMARY KEY, body TEXT, more);"
            + World.BY_BODY
            + World.notes(1, 3));
    dropLastEntry("notes");

    assertThat(repairBy(Rung.SALVAGE).account().tables())
        .extracting(TableAccount::lostKeys)
        .containsExactly(List.of("3"));
  }

  @Test
  void twoIndexesThatAgreeAgainstTheTableAreADoubt() throws Exception {
    world.create(
        World.NOTES + World.BY_BODY + "CREATE INDEX again ON notes(body);" + World.notes(1, 3));
    editFirstLeaf("notes", rows -> rows.set(2, Entry.of(3, null, "other")));

    assertThat(repairBy(Rung.REINDEX).account().doubts())
        .singleElement()
        .asString()
        .startsWith("Several indexes have other values");
  }

  @Test
  void damagedIndexPageIsMendedByRebuildingTheFile() throws Exception {
    world.create(World.NOTES + World.BY_BODY + World.notes(1, 9));
    zeroLeaf("by_body", 1);
    List<String> stages = stages();

    assertThat(repairBy(Rung.REBUILD_FILE).outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
    assertThat(world.bodies()).isEqualTo(bodies(1, 9));
    assertThat(stages).containsSubsequence("rebuild file", "reindex");
  }

  @Test
  void rowWithoutARequiredValueGoesToASideTable() throws Exception {
    world.create(STRICT_NOTES + World.notes(1, 3));
    editFirstLeaf("notes", rows -> rows.set(1, Entry.of(2, null, null)));
    AtomicInteger scratch = scratchAtTheEnd();

    RepairReport report = repairBy(Rung.ENFORCE_RULES);

    assertThat(report.findings())
        .extracting(Finding::kind, Finding::object, Finding::remedy)
        .containsExactly(
            tuple(Finding.Kind.CONSTRAINT, Optional.of("notes"), Finding.Remedy.LOSSY));
    assertThat(world.bodies()).containsExactly("n001", "n003");
    assertThat(world.rows("walguard_aside_notes")).hasSize(1);
    assertThat(scratch).hasValue(1);
  }

  @Test
  void duplicateUnderAUniqueIndexIsSetAsideOnceReindexHasFailed() throws Exception {
    world.create(World.NOTES + "CREATE UNIQUE INDEX by_body ON notes(body);" + World.notes(1, 2));
    editFirstLeaf("notes", rows -> rows.set(1, Entry.of(2, null, "n001")));
    editFirstLeaf("by_body", entries -> entries.set(1, Entry.of(0, "n001", 2)));
    AtomicInteger scratch = scratchAtTheEnd();

    RepairReport report = repairBy(Rung.ENFORCE_RULES);

    assertThat(report.findings()).extracting(Finding::remedy).containsExactly(Finding.Remedy.LOSSY);
    assertThat(report.account().tables())
        .extracting(TableAccount::rowsSetAside)
        .containsExactly(1L);
    assertThat(world.rows("notes")).containsExactly("1|n001");
    assertThat(scratch).hasValue(1);
  }

  @Test
  void duplicatesThatARebuildUncoversAreSetAsideNext() throws Exception {
    world.create(World.NOTES + "CREATE UNIQUE INDEX by_body ON notes(body);" + World.notes(1, 2));
    editFirstLeaf("notes", rows -> rows.set(1, Entry.of(2, null, "n001")));
    zeroLeaf("by_body", 0);

    repairBy(Rung.REBUILD_FILE, Rung.ENFORCE_RULES);

    assertThat(world.rows("notes")).containsExactly("1|n001");
  }

  @Test
  void ruleThatNoRowBreaksSetsNothingAside() throws Exception {
    notes(3);
    stubOnce(
        "IntegrityChecker.inspect",
        call -> complaint(IntegrityChecker.Topic.RULE, "notes", "CHECK constraint failed"));

    assertThat(repairBy(Rung.REBUILD_FILE).outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
  }

  @Test
  void fullTextIndexIsBuiltFromItsContent() throws Exception {
    world.create(SEARCH);
    dropLastEntry("search_data");

    RepairReport report = repairBy(Rung.REBUILD_FULL_TEXT);

    assertThat(report.findings())
        .extracting(Finding::kind, Finding::remedy)
        .containsExactly(tuple(Finding.Kind.FTS_INDEX, Finding.Remedy.LOSSLESS));
    assertThat(report.account().tables()).isEmpty();
    assertThat(world.rows("search_data")).containsExactly("1|a", "2|b", "3|c");
  }

  @Test
  void textThatOnlyTheIndexKnewIsCountedAsLost() throws Exception {
    world.create(SEARCH);
    dropLastEntry("search_content");

    RepairReport report = repairBy(Rung.REBUILD_FULL_TEXT);

    assertThat(report.findings()).extracting(Finding::remedy).containsExactly(Finding.Remedy.LOSSY);
    assertThat(report.account().tables())
        .containsExactly(TableAccount.untouched("search", 2).rowsLost(1).addLostKeys("3").build());
  }

  @Test
  void fullTextIndexWithoutContentStaysDamagedAndIsSaidTo() throws Exception {
    staleIndex(SEARCH.replace("(body)", "(body, content='')"));
    dropLastEntry("search_data");

    assertThat(repairBy(Rung.REINDEX).account().doubts())
        .singleElement()
        .asString()
        .startsWith("Still damaged: Full-text index search");
  }

  @ParameterizedTest
  @CsvSource({"search_data, 1", "other_data, 0"})
  void lostPagesOfAnIndexThatCannotBeRebuiltHereAreADoubt(String shadow, int doubts)
      throws Exception {
    world.create(
        SEARCH.replace("(body)", "(body, tokenize=klingon)") + SEARCH.replace("search", "other"));
    zeroLeaf(shadow, 0);

    RepairReport report = repairWithConsent();

    assertThat(report.account().doubts())
        .hasSize(doubts)
        .allMatch(doubt -> doubt.startsWith("Full-text index search lost pages"));
    assertThat(report.findings())
        .filteredOn(finding -> !finding.isProblem())
        .extracting(Finding::message)
        .containsExactly("Could not check table search: no such tokenizer: klingon.");
  }

  @Test
  void rtreeIsBuiltFromItsLeaves() throws Exception {
    world.create(BOXES);
    dropLastEntry("boxes_rowid");

    RepairReport report = repairBy(Rung.REBUILD_RTREE);

    assertThat(report.outcome()).isEqualTo(RepairReport.Outcome.REPAIRED);
    assertThat(report.findings())
        .extracting(Finding::message)
        .containsExactly("R-tree boxes is inconsistent.");
    assertThat(world.rows("boxes_rowid")).hasSize(3);
  }

  @Test
  void rtreeEntryThatTheLeavesLackIsCounted() throws Exception {
    world.create(BOXES);
    dropLastEntry("boxes_node");

    assertThat(repairBy(Rung.REBUILD_RTREE).account().tables())
        .containsExactly(TableAccount.untouched("boxes", 2).rowsLost(1).addLostKeys("3").build());
  }

  @ParameterizedTest
  @CsvSource({"x, boxes_rowid, true", "x, boxes_parent, true", "+label, boxes_rowid, false"})
  void rtreeLookupTablesAreNoLossUnlessTheyHoldAuxiliaryColumns(
      String column, String shadow, boolean lossless) throws Exception {
    world.create(BOXES.replace(", x)", ", " + column + ")"));
    zeroLeaf(shadow, 0);

    Account account = repairBy(Rung.SALVAGE, Rung.REBUILD_RTREE).account();

    assertThat(account.lossless()).isEqualTo(lossless);
    assertThat(account.doubts())
        .hasSize(lossless ? 0 : 1)
        .allMatch(doubt -> doubt.contains("auxiliary columns"));
  }

  @Test
  void foreignKeysToLostRowsAreCounted() throws Exception {
    world.create(
        World.NOTES
            + World.notes(1, 12)
            + "CREATE TABLE tags(note REFERENCES notes); INSERT INTO tags VALUES (1); INSERT INTO tags VALUES (6); INSERT INTO tags VALUES (7)");
    zeroLeaf("notes", 1);

    assertThat(repairBy(Rung.SALVAGE).account().danglingKeys())
        .containsExactly(new Account.DanglingKeys("tags", "notes", 2));
  }

  @Test
  void foreignKeysThatCannotBeCheckedAreADoubt() throws Exception {
    lostLeaf();
    failOnce("SqlRepairs.danglingKeys", sqlite(1, "foreign key mismatch"));

    assertThat(repairBy(Rung.SALVAGE).account().doubts())
        .containsExactly("Could not check foreign keys: foreign key mismatch.");
  }

  @Test
  void indexThatNeedsAMissingCollationIsGivenUpToSaveRows() throws Exception {
    world.create(World.NOTES + COLLATED + World.notes(1, 12));
    zeroLeaf("notes", 1);
    zeroLeaf("by_body", 1);
    AtomicInteger scratch = scratchAtTheEnd();

    assertThat(repairBy(Rung.SALVAGE).account().lostObjects())
        .singleElement()
        .asString()
        .contains("by_body");
    assertThat(world.tables().names()).contains("notes").doesNotContain("by_body");
    assertThat(scratch).hasValue(1);
  }

  @Test
  void suchAnIndexIsNotGivenUpWhenNoRowIsAtStake() throws Exception {
    world.create(World.NOTES + COLLATED + World.notes(1, 9));
    zeroLeaf("by_body", 1);
    List<Path> left = new ArrayList<>();
    app.program.before("Scratch.close", 2, () -> left.addAll(world.side("scratch")));

    assertThat(failure(Cause.MISSING_EXTENSION))
        .hasMessageContainingAll(
            "rebuild_file: no such collation sequence: klingon.", " Index by_body");
    assertThat(left).as("only the snapshot").hasSize(1);
  }

  @Test
  void stepThatChangesRowsIsNotKept() throws Exception {
    staleIndex("");
    afterReindex("DELETE FROM notes WHERE id = 2");

    assertThat(failure(Cause.CORRUPT))
        .hasMessageContaining(
            "reindex: it changed the rows of notes; enforce_rules: no row breaks a rule");
  }

  @Test
  void stepThatChangesTheSchemaIsNotKept() throws Exception {
    staleIndex("");
    afterReindex("DROP INDEX by_body");

    assertThat(failure(Cause.CORRUPT)).hasMessageContaining("reindex: it changed the schema");
  }

  @Test
  void stepThatChangesNothingIsNotKept() throws Exception {
    staleIndex("");
    stub("SqlRepairs.reindex", call -> null);

    assertThat(failure(Cause.CORRUPT))
        .hasMessageContainingAll(
            "reindex: the damage is still there", "Index by_body does not match its table");
  }

  @Test
  void stepThatRuinsItsCopyLeavesNothingForTheNext() throws Exception {
    notes(3);
    editPage(1, rows -> rows.add(Entry.of(2, rows.get(0).values())));
    stub(
        "SqlRepairs.dropSchemaRows",
        call -> {
          disk.write((Path) call.arguments().get(0), new byte[1024]);
          return null;
        });
    AtomicInteger scratch = scratchAtTheEnd();

    repairBy(Rung.REBUILD_FILE);

    assertThat(world.bodies()).isEqualTo(bodies(1, 3));
    assertThat(scratch).hasValue(1);
  }

  @ParameterizedTest
  @CsvSource({"13, DISK_FULL", "10, IO", "5, LOCKED", "8, READ_ONLY"})
  void systemFailureEndsTheRepairAndDoesNotCountAsAFailedAttempt(int code, Cause cause)
      throws Exception {
    staleIndex("");
    failOnce("SqlRepairs.reindex", sqlite(code, "trouble"));

    assertThat(failure(cause)).hasMessageContaining("The work failed");
    assertThat(app.get(RepairRecords.class).attempts(db)).isEmpty();
  }

  @Test
  void damageThatKeepsMovingIsGivenUpAfterSixteenSteps() throws Exception {
    notes(1);
    AtomicInteger checks = new AtomicInteger();
    stub(
        "IntegrityChecker.inspect",
        call -> complaint(IntegrityChecker.Topic.PAGES, "", "fault " + checks.getAndIncrement()));

    assertThat(failure(Cause.CORRUPT))
        .hasMessageEndingWith("still damaged after 16 steps. SQLite reports: fault 16.");
  }

  @Test
  void resultWithNothingInItIsNeverInstalled() throws Exception {
    notes(0);
    world.save(world.sheets().set(1, Sheet.ZEROED));

    assertThat(failure(Cause.CORRUPT)).hasMessageContaining("no table and no row");
  }

  @Test
  void verifiedCopyIsOnDiskBeforeItIsInstalled() throws Exception {
    staleIndex("");
    List<Object> durable = new ArrayList<>();
    stub(
        "Scratch.flush",
        call -> {
          durable.add(Tables.at(disk, (Path) call.arguments().get(0)).complaints());
          return call.proceed();
        });

    repairBy(Rung.REINDEX);

    assertThat(durable).containsExactly(List.of());
  }
}
