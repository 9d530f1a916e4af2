package dev.walguard.domain.changes;

import dev.walguard.domain.history.FoundHistory;
import dev.walguard.domain.history.HistoryLocator;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.DiffOptions;
import dev.walguard.model.DiffReport;
import dev.walguard.model.DiffVisitor;
import dev.walguard.model.Finding;
import dev.walguard.model.TableDiff;
import dev.walguard.ports.engine.Merger;
import dev.walguard.ports.engine.RowComparer;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Shows the rows that have changed, for {@code walguard diff}. It changes nothing. */
public final class Diff {
  private final HistoryLocator locator;
  private final RecordedStates recordedStates;
  private final CopiedStates copiedStates;
  private final WorkspaceOpener workspaceOpener;
  private final RowComparer rowComparer;

  public Diff(
      HistoryLocator locator,
      RecordedStates recordedStates,
      CopiedStates copiedStates,
      WorkspaceOpener workspaceOpener,
      RowComparer rowComparer) {
    this.locator = locator;
    this.recordedStates = recordedStates;
    this.copiedStates = copiedStates;
    this.workspaceOpener = workspaceOpener;
    this.rowComparer = rowComparer;
  }

  public DiffReport run(JobRequest job, DiffOptions options, Optional<DiffVisitor> visitor)
      throws Refusal, IOException {
    List<Finding> findings = new ArrayList<>();
    try (Workspace workspace =
        workspaceOpener.open(workspaceOpener.temporaryFolder(job.db().workDir()), job.progress())) {
      ComparedStates states = statesOf(workspace, job.db(), options, findings);
      findings.addAll(states.findings());
      states
          .schemas()
          .describeChanges()
          .forEach(change -> findings.add(Finding.note(Finding.Kind.SCHEMA, change)));
      return rowComparer.comparing(
          states.before(),
          states.after(),
          job.progress(),
          differences -> {
            DiffReport report =
                new DiffReport(job.db().main(), count(differences, states, findings), findings);
            if (visitor.isPresent()) {
              visitor.get().summary(report);
              for (TableDiff table : report.tables()) {
                differences.rows(table.table(), Long.MAX_VALUE, visitor.get()::row);
              }
            }
            return report;
          });
    }
  }

  private ComparedStates statesOf(
      Workspace workspace, DatabaseFiles db, DiffOptions options, List<Finding> findings)
      throws Refusal, IOException {
    if (options.file().isPresent()) {
      return copiedStates.compare(
          workspace,
          options.file().get(),
          copiedStates.copyOf(workspace, db.main()),
          options.tables());
    }
    try (FoundHistory found = locator.open(db, options.history())) {
      return recordedStates.extract(
          workspace,
          db,
          RecordedStates.spanOf(found, options, findings),
          options.tables(),
          OptionalInt.empty());
    }
  }

  private static List<TableDiff> count(
      RowComparer.Differences differences, ComparedStates states, List<Finding> findings)
      throws IOException {
    List<TableDiff> tables = new ArrayList<>();
    for (String table : states.tables()) {
      RowComparer.Listing listing =
          differences
              .list(
                  table,
                  new Merger.Sides(
                      /* withAncestor= */ true, /* withCurrent= */ true, states.sameRowids()))
              .orElse(null);
      if (listing == null) {
        findings.add(ComparedStates.anotherKey(table));
      } else if (!listing.groups().isEmpty()) {
        // The listing says what a revert would do: it would delete a row that was inserted.
        tables.add(
            new TableDiff(
                table,
                listing.count(Merger.Kind.DELETED),
                listing.count(Merger.Kind.UPDATED),
                listing.count(Merger.Kind.INSERTED)));
      }
    }
    return tables;
  }
}
