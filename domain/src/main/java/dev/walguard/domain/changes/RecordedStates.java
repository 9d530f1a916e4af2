package dev.walguard.domain.changes;

import dev.walguard.domain.history.CommitChooser;
import dev.walguard.domain.history.CommitPages;
import dev.walguard.domain.history.CommitPairs;
import dev.walguard.domain.history.FoundHistory;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.salvage.FileAnalysis;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.DiffOptions;
import dev.walguard.model.Finding;
import dev.walguard.model.HistoryOptions;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.RowComparer;
import dev.walguard.ports.engine.SchemaMap;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.history.CommitRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Copies the rows that a span of commits may have changed out of the history, into two small files.
 */
public final class RecordedStates {
  /** What to copy from one state. */
  private record Side(
      ChangedLeaves.State state, SchemaMap schema, List<RowComparer.Excerpt> excerpts) {
    Optional<SchemaRow> table(String name) {
      return ComparedSchemas.find(schema.rows(), "table", name);
    }
  }

  private final CommitPairs commitPairs;
  private final PageFiles pageFiles;
  private final SchemaReader schemaReader;
  private final RowComparer rowComparer;

  public RecordedStates(
      CommitPairs commitPairs,
      PageFiles pageFiles,
      SchemaReader schemaReader,
      RowComparer rowComparer) {
    this.commitPairs = commitPairs;
    this.pageFiles = pageFiles;
    this.schemaReader = schemaReader;
    this.rowComparer = rowComparer;
  }

  /**
   * Finds the commits that the options name. It adds to {@code findings} whatever makes them a
   * doubtful answer.
   */
  static CommitPairs.Span spanOf(FoundHistory found, DiffOptions options, List<Finding> findings)
      throws Refusal, IOException {
    if (options.since().isPresent()) {
      return new CommitPairs.Span(
          found,
          CommitChooser.choose(
              found, HistoryOptions.builder().at(options.since()).build(), findings),
          CommitChooser.choose(found, HistoryOptions.defaults(), findings));
    }
    long number = options.commit().orElseThrow();
    CommitRecord after =
        CommitChooser.choose(found, HistoryOptions.builder().commit(number).build(), findings);
    if (number == 1) {
      throw Refusal.badInput(
          "Commit 1 is the state in which the history began, so there is nothing to compare it with.");
    }
    if (after.gap()) {
      findings.add(
          Finding.note(
              Finding.Kind.HISTORY,
              "Commit %d stands for all changes since the commit before it.".formatted(number)));
    }
    return new CommitPairs.Span(
        found,
        CommitChooser.choose(found, HistoryOptions.builder().commit(number - 1).build(), findings),
        after);
  }

  /**
   * Copies the rows.
   *
   * @param currentCookie the schema cookie of the database that is to be reverted, if one is
   */
  ComparedStates extract(
      Workspace workspace,
      DatabaseFiles db,
      CommitPairs.Span span,
      List<String> wanted,
      OptionalInt currentCookie)
      throws Refusal, IOException {
    return commitPairs.read(
        workspace,
        db,
        span,
        (beforePages, afterPages, mayDiffer) -> {
          Side before = open(beforePages);
          Side after = open(afterPages);
          ComparedSchemas schemas =
              new ComparedSchemas(schemaReader, before.schema, after.schema, wanted);
          int cookie = before.schema.cookie();
          Selection selection =
              new Selection(
                  before,
                  after,
                  schemas,
                  new ChangedLeaves(before.state, after.state, mayDiffer),
                  cookie == after.schema.cookie() && cookie == currentCookie.orElse(cookie));
          List<Finding> findings = new ArrayList<>();
          for (String table : schemas.opaqueTables()) {
            if (selection.hasChanged(table)) {
              findings.add(ComparedStates.opaque(table));
            }
          }
          List<String> tables = new ArrayList<>();
          for (String table : schemas.tables()) {
            workspace.progress().step("finding the changed rows", 0, 0);
            if (selection.add(table)) {
              tables.add(table);
            }
          }
          return new ComparedStates(
              copy(workspace, before),
              copy(workspace, after),
              schemas,
              tables,
              selection.sameRowids,
              findings);
        });
  }

  private Side open(CommitPages content) throws IOException {
    FileHeader header = pageFiles.header(content);
    if (!header.magic() || header.pageSize() != content.commit().pageSize()) {
      throw new TreeOutline.Unreadable(1);
    }
    ChangedLeaves.State state =
        new ChangedLeaves.State(content, pageFiles.pages(content, header.geometry()), header);
    List<SchemaRow> rows = FileAnalysis.schemaRows(state.pages(), header);
    state.keep(TreeOutline.of(state.pages(), 1).all());
    for (SchemaRow row : rows) {
      if (row.type().equals("table") && row.name().startsWith("sqlite_")) {
        state.keep(TreeOutline.of(state.pages(), row.root()).all());
      }
    }
    return new Side(
        state,
        new SchemaMap(
            header.schemaCookie(),
            header.encoding(),
            header.userVersion(),
            header.applicationId(),
            header.wal(),
            rows),
        new ArrayList<>());
  }

  private Path copy(Workspace workspace, Side side) throws IOException {
    Path file = workspace.scratch().newFile();
    rowComparer.extract(side.state.content().file(), side.excerpts, file, workspace.progress());
    return file;
  }

  /** Chooses the rows of each table to copy. */
  private final class Selection {
    final boolean sameRowids;
    private final Side before;
    private final Side after;
    private final ComparedSchemas schemas;
    private final ChangedLeaves leaves;
    private final Set<String> keyedByRowid = new HashSet<>();

    Selection(
        Side before, Side after, ComparedSchemas schemas, ChangedLeaves leaves, boolean sameRowids)
        throws IOException {
      this.before = before;
      this.after = after;
      this.schemas = schemas;
      this.leaves = leaves;
      this.sameRowids = sameRowids;
      if (!sameRowids
          && schemaReader.describe(before.state.content().file())
              instanceof SchemaReader.Described described) {
        described.shapes().stream()
            .filter(shape -> shape.fields().stream().anyMatch(RecordLayout.Field::rowidAlias))
            .forEach(shape -> keyedByRowid.add(shape.name()));
      }
    }

    /** Returns whether the table may have changed. */
    boolean add(String table) throws IOException {
      Optional<SchemaRow> old = before.table(table);
      Optional<SchemaRow> now = after.table(table);
      boolean sameDefinition = old.flatMap(SchemaRow::sql).equals(now.flatMap(SchemaRow::sql));
      if (sameDefinition && old.orElseThrow().root() > 0) {
        ChangedLeaves.Parts parts =
            leaves.of(old.get().root(), now.orElseThrow().root(), mayHaveChanged(table));
        if (parts.isEmpty()) {
          return false;
        }
        if (parts.before().rowids() && (sameRowids || keyedByRowid.contains(table))) {
          addLeaves(before, old.get(), parts.before(), parts.ofBefore());
          addLeaves(after, now.get(), parts.after(), parts.ofAfter());
          return true;
        }
      } else if (sameDefinition && !hasChanged(table)) {
        return false;
      }
      addWhole(before, table, after);
      addWhole(after, table, before);
      return true;
    }

    /** Whether any b-tree of a virtual table may have changed. */
    boolean hasChanged(String table) throws IOException {
      List<SchemaRow> storage = schemas.storageOf(before.schema.rows(), table);
      for (SchemaRow old : storage) {
        Optional<SchemaRow> now = after.table(old.name());
        if (now.isEmpty()
            || !leaves.of(old.root(), now.get().root(), mayHaveChanged(old.name())).isEmpty()) {
          return true;
        }
      }
      return storage.isEmpty();
    }

    private boolean mayHaveChanged(String table) {
      CommitRecord last = after.state.content().commit();
      return last.gap()
          || last.number() != before.state.content().commit().number() + 1
          || last.tables().contains(table);
    }

    private void addLeaves(Side side, SchemaRow table, TreeOutline tree, List<Integer> changed)
        throws IOException {
      side.state.keep(tree.interior());
      side.state.keep(changed);
      side.excerpts.add(
          new RowComparer.Excerpt(
              table, Optional.of(ChangedLeaves.rowids(side.state, tree, changed))));
    }

    /** A state that lacks the table gets it empty. */
    private void addWhole(Side side, String table, Side other) throws IOException {
      for (SchemaRow tree : schemas.storageOf(side.schema.rows(), table)) {
        side.state.keep(TreeOutline.of(side.state.pages(), tree.root()).all());
      }
      side.excerpts.add(
          side.table(table)
              .map(row -> new RowComparer.Excerpt(row, Optional.empty()))
              .orElseGet(() -> RowComparer.Excerpt.withoutRows(other.table(table).orElseThrow())));
    }
  }
}
