package dev.walguard.domain.ladder;

import dev.walguard.domain.check.DamageAssessment;
import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.salvage.DamageReporter;
import dev.walguard.domain.salvage.DoubtedRows;
import dev.walguard.domain.salvage.FileAnalysis;
import dev.walguard.domain.salvage.Rebuild;
import dev.walguard.domain.salvage.RowDigest;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Cause;
import dev.walguard.model.Rung;
import dev.walguard.model.TableAccount;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.format.PageFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Carries out one step of a {@link RepairLadder}, on a new copy of the database. Only the salvage
 * step may overwrite the assessed copy instead, because no other step is tried if it fails.
 */
final class RepairSteps {
  private interface Change {
    void apply(Path copy) throws IOException;
  }

  private final PageFiles pageFiles;
  private final IntegrityChecker integrityChecker;
  private final SqlRepairs sqlRepairs;
  private final Workspace workspace;
  private final DamageAssessment assessment;
  private final FileAnalysis analysis;
  private final DoubtedRows doubtedRows;
  private final Set<String> rebuiltIndexes = new LinkedHashSet<>();

  RepairSteps(
      PageFiles pageFiles,
      IntegrityChecker integrityChecker,
      SqlRepairs sqlRepairs,
      Workspace workspace,
      DamageAssessment assessment,
      DoubtedRows doubtedRows) {
    this.pageFiles = pageFiles;
    this.integrityChecker = integrityChecker;
    this.sqlRepairs = sqlRepairs;
    this.doubtedRows = doubtedRows;
    this.workspace = workspace;
    this.assessment = assessment;
    this.analysis = assessment.analysis;
  }

  StepResult run(Rung rung) throws IOException {
    workspace.progress().step(rung.code().replace('_', ' '), 0, 0);
    DamageReporter damageReporter = analysis.damageReporter();
    return switch (rung) {
      case MEND_HEADER ->
          new StepResult(
              changedCopy(copy -> pageFiles.writeHeader(copy, analysis.header())),
              analysis.digests(),
              accountBuilder -> accountBuilder.addHeaderRepair(damageReporter));
      case MEND_SCHEMA ->
          new StepResult(
              changedCopy(copy -> sqlRepairs.dropSchemaRows(copy, analysis.rejectedSchemaRows())),
              analysis.digests(),
              accountBuilder -> accountBuilder.addSchemaRepair(damageReporter));
      case REINDEX ->
          new StepResult(
              changedCopy(this::reindex),
              analysis.digests(),
              accountBuilder ->
                  accountBuilder.addReindex(damageReporter, assessment.suspectTables));
      case REBUILD_FULL_TEXT -> rebuildFullText();
      case REBUILD_RTREE -> rebuildRtrees();
      case ENFORCE_RULES -> rebuild(findConstraintViolations());
      case REBUILD_FILE, SALVAGE -> rebuild(Map.of());
      case REWRITE_CHECKSUMS ->
          new StepResult(changedCopy(copy -> {}), analysis.digests(), accountBuilder -> {});
      case RESTORE_PAGES, SET_WAL_ASIDE, EXTRACT ->
          throw new IllegalArgumentException(rung + " comes before the ladder");
    };
  }

  /**
   * Returns the indexes and full-text indexes whose entries walguard's SQLite has computed in this
   * step.
   */
  Set<String> rebuiltIndexes() {
    return rebuiltIndexes;
  }

  private void reindex(Path copy) throws IOException {
    for (String index : assessment.staleIndexes) {
      sqlRepairs.reindex(copy, index, workspace.progress());
      rebuiltIndexes.add(index);
    }
  }

  private StepResult rebuildFullText() throws IOException {
    Path file =
        changedCopy(
            copy -> {
              for (SchemaReader.VirtualTable table : assessment.fullText) {
                sqlRepairs.rebuildFullText(copy, table, workspace.progress());
                rebuiltIndexes.add(table.name());
              }
            });
    Map<String, RowDigest> expected = new HashMap<>(analysis.digests());
    assessment.fullText.forEach(table -> table.indexTables().forEach(expected::remove));
    Map<String, SqlRepairs.Entries> lost = new LinkedHashMap<>();
    for (SchemaReader.VirtualTable table : assessment.fullText) {
      RowDigest content = expected.get(table.content().orElse(""));
      lost.put(
          table.name(),
          new SqlRepairs.Entries(
              content == null ? 0 : content.rows(),
              analysis.lostDocuments(table),
              /* auxiliary= */ false));
    }
    lost.values().removeIf(entries -> entries.lost().isEmpty());
    return new StepResult(
        file, expected, accountBuilder -> lost.forEach(accountBuilder::addLostEntries));
  }

  private StepResult rebuildRtrees() throws IOException {
    Map<String, SqlRepairs.Entries> results = new LinkedHashMap<>();
    Path file =
        changedCopy(
            copy -> {
              for (String table : assessment.rtrees) {
                results.put(table, sqlRepairs.rebuildRtree(copy, table, workspace.progress()));
              }
            });
    Map<String, RowDigest> expected = new HashMap<>(analysis.digests());
    assessment.rtrees.forEach(
        table -> expected.keySet().removeAll(SchemaReader.VirtualTable.rtreeTables(table)));
    return new StepResult(
        file, expected, accountBuilder -> results.forEach(accountBuilder::addRtreeRebuild));
  }

  private Map<String, Set<Long>> findConstraintViolations() throws IOException {
    Map<String, Set<Long>> violations = new HashMap<>();
    Path empty = analysis.createEmptyCopy();
    try {
      for (RecordLayout table : assessment.suspectTables) {
        violations.put(
            table.name(),
            sqlRepairs.ruleBreakers(
                assessment.file, empty, table, doubtedRowsOf(table), workspace.progress()));
      }
    } finally {
      workspace.scratch().discard(empty);
    }
    violations.values().removeIf(Set::isEmpty);
    if (violations.isEmpty()) {
      throw new RepairLadder.StepFailed("no row breaks a rule");
    }
    return violations;
  }

  /** Returns the rows to set aside first if they share a unique key with another row. */
  private Set<Long> doubtedRowsOf(RecordLayout table) throws IOException {
    Set<Long> earlier = doubtedRows.positionsIn(analysis, table.name());
    return earlier.isEmpty()
        ? integrityChecker.rowsMissingFromUniqueIndexes(
            assessment.file, table.name(), workspace.progress())
        : earlier;
  }

  private StepResult rebuild(Map<String, Set<Long>> constraintViolations) throws IOException {
    Rebuild.Result result =
        analysis.rebuild(
            constraintViolations,
            Optional.of(assessment.file)
                .filter(unused -> assessment.rungs.equals(List.of(Rung.SALVAGE))));
    try {
      for (String index : result.emptyIndexes()) {
        if (!fillIndex(result.file(), index)) {
          workspace.scratch().discard(result.file());
          return rebuild(constraintViolations);
        }
      }
    } catch (IOException e) {
      workspace.scratch().discard(result.file());
      throw e;
    }
    DamageReporter damageReporter = analysis.damageReporter();
    List<TableAccount> tables =
        damageReporter.tableAccounts(result.sideTables(), constraintViolations);
    return new StepResult(
        result.file(),
        result.expected(),
        accountBuilder -> {
          accountBuilder.addHeaderRepair(damageReporter);
          accountBuilder.addSchemaRepair(damageReporter);
          accountBuilder.addSalvage(damageReporter, tables);
        });
  }

  /**
   * Has SQLite fill an empty index, and returns false if the index was dropped, so that the rebuild
   * must be repeated.
   *
   * <p>A unique index that finds duplicates stays empty, for the next assessment to find. An index
   * that needs a missing extension is dropped only if rows could not be salvaged otherwise.
   */
  private boolean fillIndex(Path file, String index) throws IOException {
    try {
      workspace.progress().step("reindex", 0, 0);
      sqlRepairs.reindex(file, index, workspace.progress());
      rebuiltIndexes.add(index);
    } catch (EngineFailure e) {
      Cause cause = Classifier.ofSystemFailure(e);
      if (cause == Cause.MISSING_EXTENSION
          && analysis.needsSalvage()
          && analysis.dropIndex(index, String.valueOf(e.getMessage()))) {
        return false;
      }
      if (cause != Cause.CONSTRAINT) {
        throw e;
      }
      doubtedRows.remember(analysis, index);
    }
    return true;
  }

  private Path changedCopy(Change change) throws IOException {
    Path copy;
    try (PageFiles.PageFile source = pageFiles.open(assessment.file)) {
      copy = workspace.scratch().copyOf(source, workspace.progress());
    }
    try {
      change.apply(copy);
      return copy;
    } catch (IOException e) {
      workspace.scratch().discard(copy);
      throw e;
    }
  }
}
