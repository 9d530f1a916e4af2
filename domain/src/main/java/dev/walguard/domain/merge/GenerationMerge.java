package dev.walguard.domain.merge;

import dev.walguard.domain.salvage.FileAnalysis;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.ImmutableRescuedGeneration;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.TableAccount;
import dev.walguard.model.TableMerge;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SharedRows;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.format.PageFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Merges the rows of one retired generation into a copy of the database. It compares the tables,
 * builds a {@link MergePlan}, applies it, and rebuilds the affected full-text indexes.
 */
public final class GenerationMerge {
  /**
   * A database file that holds a generation's rows.
   *
   * @param schema the generation's whole schema, of which the file may have only the tables
   * @param doubts warnings about what could not be read into the file
   */
  public record Side(Path file, SchemaMap schema, List<String> doubts) {}

  /**
   * The result of the merge.
   *
   * @param entry the generation's entry in the rescue report
   * @param changed whether the merge changed the copy
   * @param complete false if the generation has something that was neither merged nor set aside
   * @param rebuiltIndexes the full-text indexes that were rebuilt
   */
  record Outcome(
      RescuedGeneration entry, boolean changed, boolean complete, List<String> rebuiltIndexes) {}

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    GenerationMerge create(
        Workspace workspace,
        String name,
        Path result,
        Side retired,
        Optional<MergeHistory> history,
        boolean noSharedCommits);
  }

  private final PageFiles pageFiles;
  private final SchemaReader schemaReader;
  private final SqlRepairs sqlRepairs;
  private final Merger merger;
  private final Workspace workspace;
  private final String name;
  private final Path result;
  private final Side retired;
  private final Optional<MergeHistory> history;
  private final Optional<Path> ancestor;
  private final boolean noSharedCommits;
  private MergePolicy policy = MergePolicy.GENERAL;
  private boolean changedByPolicy;
  private boolean sameRowids;
  private boolean appliesNothing;
  private final MergePlan plan = new MergePlan();
  private final List<String> notApplied = new ArrayList<>();
  private final List<String> doubts = new ArrayList<>();
  private final Set<String> withoutAncestor = new HashSet<>();

  /**
   * Prepares a merge into {@code result}.
   *
   * @param history the commits of both sides, or empty if there is no common ancestor
   * @param noSharedCommits whether the two sides are known to have no commit in common
   */
  public GenerationMerge(
      PageFiles pageFiles,
      SchemaReader schemaReader,
      SqlRepairs sqlRepairs,
      Merger merger,
      Workspace workspace,
      String name,
      Path result,
      Side retired,
      Optional<MergeHistory> history,
      boolean noSharedCommits) {
    this.pageFiles = pageFiles;
    this.schemaReader = schemaReader;
    this.sqlRepairs = sqlRepairs;
    this.merger = merger;
    this.workspace = workspace;
    this.name = name;
    this.result = result;
    this.retired = retired;
    this.history = history;
    this.ancestor = history.map(MergeHistory::ancestor);
    this.noSharedCommits = noSharedCommits;
  }

  Outcome run(ImmutableRescuedGeneration.Builder entry) throws IOException {
    workspace.progress().step("merging", 0, 0);
    SchemaMap current = schemaOf(pageFiles, result);
    Optional<SchemaMap> ancestorSchema =
        ancestor.isPresent() ? Optional.of(schemaOf(pageFiles, ancestor.get())) : Optional.empty();
    policy = SessionStorePolicy.ifApplicable(current, retired.schema);
    SchemaDifferences schemas =
        new SchemaDifferences(
            current.rows(), retired.schema.rows(), ancestorSchema.map(SchemaMap::rows));
    // VACUUM renumbers the rows of tables without a key, and raises the schema cookie. Equal
    // cookies therefore show that the rowids still match.
    sameRowids =
        noSharedCommits
            && ancestorSchema
                .filter(
                    map ->
                        map.cookie() == current.cookie() && map.cookie() == retired.schema.cookie())
                .isPresent();
    notApplied.addAll(retired.doubts);
    notApplied.addAll(schemas.describeUnapplied(policy::reportsDifferenceIn));
    int version = retired.schema.userVersion();
    if (version != current.userVersion()
        && policy.reportsDifferenceIn("user_version")
        && ancestorSchema.filter(map -> map.userVersion() == version).isEmpty()) {
      notApplied.add(MergeMessages.userVersionLeftOut(version, current.userVersion()));
    }
    SchemaReader.Described retiredLayout = describe(retired.file);
    List<TableMerge> tables =
        merger.merging(
            result,
            retired.file,
            ancestor,
            workspace.progress(),
            comparison -> {
              plan(comparison, retiredLayout, schemas);
              if (appliesNothing) {
                plan.setAllAside();
              }
              return applyPlan(comparison);
            });
    List<String> rebuiltIndexes = appliesNothing ? List.of() : rebuildFullTextIndexes(tables);
    entry.tables(tables).addAllDoubts(notApplied).addAllDoubts(doubts);
    if (ancestor.isEmpty()) {
      entry.addDoubts(MergeMessages.withoutAncestor(tables));
    } else if (tables.stream()
        .anyMatch(table -> !noSharedCommits || withoutAncestor.contains(table.table()))) {
      entry.addDoubts(MergeMessages.MAY_HAVE_BEEN_APPLIED);
    }
    return new Outcome(
        entry.build(), changedByPolicy || !tables.isEmpty(), notApplied.isEmpty(), rebuiltIndexes);
  }

  /**
   * Like {@link #run}, but only copies the rows that differ into the conflict tables. Returns the
   * tables that have such rows.
   */
  List<TableMerge> setAsideOnly(ImmutableRescuedGeneration.Builder entry) throws IOException {
    appliesNothing = true;
    return run(entry).entry().tables();
  }

  private void plan(
      Merger.Comparison comparison, SchemaReader.Described retiredLayout, SchemaDifferences schemas)
      throws IOException {
    List<SchemaReader.VirtualTable> virtualTables =
        schemaReader.virtualTables(retired.schema.rows());
    Map<String, SchemaReader.VirtualTable> shadows = new HashMap<>();
    List<String> tables = new ArrayList<>();
    for (RecordLayout shape : retiredLayout.shapes()) {
      if (shape.kind() != RecordLayout.Kind.INDEX && !shape.name().startsWith("sqlite_")) {
        tables.add(shape.name());
        virtualTables.stream()
            .filter(table -> table.owns(shape.name()))
            .forEach(table -> shadows.put(shape.name(), table));
      }
    }
    retiredLayout.virtualTables().stream()
        .filter(SchemaReader.VirtualTable::rtree)
        .forEach(table -> tables.add(table.name()));
    Set<String> opaque = new LinkedHashSet<>();
    for (String table : tables) {
      workspace.progress().step("merging", 0, 0);
      SchemaReader.VirtualTable owner = shadows.get(table);
      if (owner != null
          && (owner.fullText() ? owner.content().isPresent() : tables.contains(owner.name()))) {
        continue;
      }
      MergePlan.Basis basis =
          new MergePlan.Basis(
              schemas.sameInAncestor(table),
              schemas.sameInCurrent(table),
              noSharedCommits,
              sameRowids);
      Merger.Changes changes =
          comparison.changes(
              table, new Merger.Sides(basis.withAncestor(), basis.withCurrent(), sameRowids));
      if (owner == null) {
        plan.add(table, changes, basis);
      } else if (changes.rows().stream()
          .anyMatch(change -> change.current() != Merger.Current.AS_RETIRED)) {
        opaque.add(owner.name());
      }
      if (!basis.withAncestor() && basis.withCurrent()) {
        withoutAncestor.add(table);
      }
    }
    opaque.forEach(table -> notApplied.add(MergeMessages.virtualTableLeftOut(table)));
    if (policy.keysIdentifyRows()) {
      plan.keepCurrentOnConflict();
      return;
    }
    if (history.isPresent()) {
      Optional<SharedRows> shared = comparison.sharedRows();
      if (shared.isPresent()) {
        doubts.addAll(new MergeKeyCheck(shared.get(), history.get(), plan, noSharedCommits).run());
      }
      plan.deletedByBoth().stream()
          .filter(schemas::hasTriggers)
          .forEach(table -> doubts.add(MergeMessages.deletedTwice(table)));
      if (plan.skippedEqualChanges()) {
        doubts.add(MergeMessages.EQUAL_CHANGES);
      }
    }
    plan.applyDependencies(comparison.dependencies());
  }

  private List<TableMerge> applyPlan(Merger.Comparison comparison) throws IOException {
    for (Set<Long> refused = comparison.apply(plan.toApply());
        !refused.isEmpty();
        refused = comparison.apply(plan.toApply())) {
      plan.markConstraintViolations(refused);
    }
    if (!appliesNothing) {
      comparison.raiseCounters();
      changedByPolicy = policy.finish(comparison);
    }
    Map<String, List<Merger.Change>> applied =
        plan.toApply().stream().collect(Collectors.groupingBy(Merger.Change::table));
    Map<String, Map<MergePlan.Conflict, List<Merger.Change>>> setAside = plan.toSetAside();
    List<TableMerge> tables = new ArrayList<>();
    for (String table :
        Stream.concat(applied.keySet().stream(), setAside.keySet().stream())
            .distinct()
            .sorted()
            .toList()) {
      Optional<String> sideTable = Optional.empty();
      long conflicts = 0;
      for (Map.Entry<MergePlan.Conflict, List<Merger.Change>> group :
          setAside.getOrDefault(table, Map.of()).entrySet()) {
        sideTable =
            Optional.of(comparison.setAside(group.getValue(), name, group.getKey().description));
        conflicts += group.getValue().size();
      }
      Map<Merger.Kind, List<Merger.Change>> byKind =
          applied.getOrDefault(table, List.of()).stream()
              .collect(Collectors.groupingBy(Merger.Change::kind));
      List<Merger.Change> inserted = byKind.getOrDefault(Merger.Kind.INSERTED, List.of());
      List<String> keys = new ArrayList<>();
      for (Merger.Change change :
          inserted.subList(0, Math.min(inserted.size(), TableAccount.MOST_KEYS))) {
        keys.add(comparison.key(change));
      }
      tables.add(
          new TableMerge(
              table,
              inserted.size(),
              byKind.getOrDefault(Merger.Kind.UPDATED, List.of()).size(),
              byKind.getOrDefault(Merger.Kind.DELETED, List.of()).size(),
              conflicts,
              sideTable,
              keys));
    }
    return tables;
  }

  /**
   * Rebuilds the full-text indexes whose content may have changed, and returns their names. An
   * index over a view is rebuilt if any table changed, since the view may read any of them.
   */
  private List<String> rebuildFullTextIndexes(List<TableMerge> tables) throws IOException {
    List<String> rebuilt = new ArrayList<>();
    SchemaReader.Described current = describe(result);
    for (SchemaReader.VirtualTable index : current.virtualTables()) {
      String content = index.content().orElse("");
      boolean overTable =
          current.shapes().stream().anyMatch(shape -> shape.name().equalsIgnoreCase(content));
      if (index.fullText()
          && !content.isEmpty()
          && tables.stream()
              .anyMatch(table -> !overTable || table.table().equalsIgnoreCase(content))) {
        try {
          sqlRepairs.rebuildFullText(result, index, workspace.progress());
          rebuilt.add(index.name());
        } catch (EngineFailure e) {
          throw new IOException(
              "full-text index " + index.name() + " cannot be rebuilt: " + e.getMessage(), e);
        }
      }
    }
    return rebuilt;
  }

  private SchemaReader.Described describe(Path file) throws IOException {
    if (schemaReader.describe(file) instanceof SchemaReader.Described described) {
      return described;
    }
    throw new IOException("SQLite cannot load the schema of a generation");
  }

  static SchemaMap schemaOf(PageFiles pageFiles, Path file) throws IOException {
    return FileAnalysis.schemaOf(pageFiles, file)
        .orElseThrow(() -> new IOException("the schema of a generation cannot be read"));
  }
}
