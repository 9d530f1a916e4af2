package dev.walguard.domain.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.domain.World;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.snapshot.ReservedBytes;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.fakes.ArrayBytes;
import dev.walguard.fakes.Entry;
import dev.walguard.fakes.Sheets;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.model.Rung;
import dev.walguard.ports.engine.IntegrityChecker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the findings and the repair steps that each kind of damage leads to. */
class DamageAssessmentTest extends SnapshotCase {
  private DamageAssessment assess(DamageAssessment.Depth depth) throws Exception {
    try (Workspace workspace = app.get(WorkspaceOpener.class).open(TEMPORARY, app.progress);
        DamageAssessment assessment =
            app.get(DamageAssessor.class)
                .assess(
                    workspace,
                    workspace.scratch().copyOf(new ArrayBytes(content()), Progress.NONE),
                    RecoverySources.NONE,
                    depth)) {
      return assessment;
    }
  }

  private DamageAssessment assess() throws Exception {
    return assess(DamageAssessment.Depth.AS_NEEDED);
  }

  /** Stands in for the checksum VFS: a page's checksum is right if its last byte is 1. */
  private void notesWithChecksums() throws IOException {
    notesWithReservedBytes(ReservedBytes.CHECKSUM_LENGTH);
    stub(
        "PageFiles.withChecksum",
        call -> {
          byte[] page = ((byte[]) call.arguments().get(0)).clone();
          page[page.length - 1] = 1;
          return page;
        });
  }

  @ParameterizedTest
  @CsvSource({
    "INDEX, by_body, REINDEX ENFORCE_RULES REBUILD_FILE",
    "RULE, notes.body, ENFORCE_RULES REBUILD_FILE",
    "RTREE, boxes, REBUILD_RTREE REBUILD_FILE",
    "FULL_TEXT, search, REBUILD_FULL_TEXT REBUILD_FILE",
    "PAGES, notes, REBUILD_FILE",
    "ROUNDING, by_body, ''"
  })
  void eachComplaintOfSqliteHasItsStepsLeastInvasiveFirst(
      IntegrityChecker.Topic topic, String object, String steps) throws Exception {
    world.create(World.NOTES + World.BY_BODY + SEARCH);
    sqliteSays(topic, object, "wrong");
    DamageAssessment assessment = assess();
    assertThat(assessment.rungs.stream().map(Rung::name).collect(Collectors.joining(" ")))
        .isEqualTo(steps);
    assertThat(assessment.findings).hasSize(1);
    assertThat(assessment.problems().isEmpty()).isEqualTo(steps.isEmpty());
  }

  @Test
  void lostHeaderIsMendedWithoutAskingSqlite() throws Exception {
    notes(1);
    header(header -> Sheets.NO_HEADER.toBuilder());
    sqliteSays(IntegrityChecker.Topic.RULE, "notes.body", "NULL value");
    DamageAssessment assessment = assess(DamageAssessment.Depth.THOROUGH);
    assertThat(assessment.rungs).containsExactly(Rung.MEND_HEADER, Rung.REBUILD_FILE);
    assertThat(assessment.findings).extracting(Finding::kind).containsExactly(Finding.Kind.HEADER);
  }

  @Test
  void duplicateSchemaRowIsMended() throws Exception {
    notes(1);
    editPage(1, entries -> entries.add(Entry.of(2, entries.get(0).values())));
    assertThat(assess().rungs).containsExactly(Rung.MEND_SCHEMA, Rung.REBUILD_FILE);
  }

  @Test
  void onlyAThoroughAssessmentLooksBeyondDamagedPages() throws Exception {
    lostLeaf();
    sqliteSays(IntegrityChecker.Topic.RULE, "", "NULL value");
    assertThat(assess().rungs).containsExactly(Rung.SALVAGE);
    assertThat(assess().findings).extracting(Finding::kind).containsExactly(Finding.Kind.TABLE);
    assertThat(assess(DamageAssessment.Depth.THOROUGH).findings)
        .extracting(Finding::kind)
        .containsExactly(Finding.Kind.TABLE, Finding.Kind.CONSTRAINT);
  }

  @Test
  void rowThatOnlyAnIndexStillHasIsSalvaged() throws Exception {
    world.create(World.NOTES + World.BY_BODY + World.notes(1, 3));
    dropLastEntry("notes");
    assertThat(assess().rungs).containsExactly(Rung.SALVAGE);
  }

  @ParameterizedTest
  @CsvSource({"wrong # of entries, LOSSLESS", "non-unique entry, LOSSY"})
  void indexIsRepairedWithoutLossUnlessItHasDuplicates(String text, Finding.Remedy remedy)
      throws Exception {
    staleIndex("");
    sqliteSays(IntegrityChecker.Topic.INDEX, "by_body", text);
    assertThat(assess().findings).extracting(Finding::remedy).containsExactly(remedy);
  }

  @Test
  void whatSqliteCannotCheckIsNoted() throws Exception {
    world.create("CREATE VIRTUAL TABLE search USING fts5(body, tokenize=klingon)");
    assertThat(assess().findings)
        .extracting(Finding::message)
        .containsExactly("Could not check table search: no such tokenizer: klingon.");
  }

  @ParameterizedTest
  @CsvSource({
    "3999000, invalid fts5 file format, OTHER_SQLITE",
    "3999000, checksum mismatch, FTS_INDEX",
    "0, invalid fts5 file format, FTS_INDEX"
  })
  void unknownFullTextFormatIsNoDamageIfANewerSqliteWroteIt(
      int writer, String text, Finding.Kind kind) throws Exception {
    world.create(SEARCH);
    header(header -> header.libraryVersion(writer));
    stub("IntegrityChecker.documentsWith", call -> Set.of());
    sqliteSays(IntegrityChecker.Topic.FULL_TEXT, "search", text);
    assertThat(assess().findings).extracting(Finding::kind).containsExactly(kind);
  }

  @ParameterizedTest
  @CsvSource({"2, notes, LOSSY, values there may be wrong.", "3, by_body, LOSSLESS, wrote them."})
  void wrongChecksumIsRewrittenAndCastsDoubtOnlyOnATable(
      int page, String owner, Finding.Remedy remedy, String ending) throws Exception {
    notesWithChecksums();
    setLastByte(page, 2);
    DamageAssessment assessment = assess();
    assertThat(assessment.rungs).containsExactly(Rung.REWRITE_CHECKSUMS);
    assertThat(assessment.findings).extracting(Finding::remedy).containsExactly(remedy);
    assertThat(assessment.findings.get(0).message())
        .contains("1 page of " + owner + ", first on page " + page)
        .endsWith(ending);
  }

  @ParameterizedTest
  @CsvSource({"VERIFYING, 1", "AS_NEEDED, 0"})
  void onlyACopyThatIsBeingVerifiedIsSynced(DamageAssessment.Depth depth, int syncs)
      throws Exception {
    staleIndex("");
    List<Object> synced = new ArrayList<>();
    stub(
        "Scratch.flush",
        call -> {
          synced.add(call.arguments().get(0));
          return call.proceed();
        });
    DamageAssessment assessment = assess(depth);
    assertThat(assessment.staleIndexes).containsExactly("by_body");
    assertThat(synced).filteredOn(assessment.file::equals).hasSize(syncs);
  }
}
