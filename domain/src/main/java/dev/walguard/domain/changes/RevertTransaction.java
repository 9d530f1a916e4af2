package dev.walguard.domain.changes;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.domain.guard.OpenPreconditions;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.RevertReport;
import dev.walguard.ports.engine.RowComparer;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Runs a revert on the database itself, or for a dry run on a copy, and commits it if it may. */
public final class RevertTransaction {
  private final OpenPreconditions openPreconditions;
  private final CopiedStates copiedStates;
  private final SchemaReader schemaReader;
  private final RowComparer rowComparer;
  private final PageFiles pageFiles;
  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;
  private final DatabaseFileSet.Factory databaseFileSetFactory;

  public RevertTransaction(
      OpenPreconditions openPreconditions,
      CopiedStates copiedStates,
      SchemaReader schemaReader,
      RowComparer rowComparer,
      PageFiles pageFiles,
      LiveDatabaseReader.Factory liveDatabaseReaderFactory,
      DatabaseFileSet.Factory databaseFileSetFactory) {
    this.openPreconditions = openPreconditions;
    this.copiedStates = copiedStates;
    this.schemaReader = schemaReader;
    this.rowComparer = rowComparer;
    this.pageFiles = pageFiles;
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
    this.databaseFileSetFactory = databaseFileSetFactory;
  }

  /** Refuses whenever a guarded connection could not write. */
  public void requireWritable(DatabaseFiles db) throws Refusal {
    openPreconditions.check(db.main(), OpenMode.WRITE);
  }

  int schemaCookie(JobRequest job) throws Refusal, IOException {
    DatabaseFiles db = job.db();
    return liveDatabaseReaderFactory
        .create(db)
        .read(
            job.progress(),
            /* raw= */ true,
            (main, live) -> {
              try (DatabaseFileSet files =
                  databaseFileSetFactory.create(main, db.wal(), Optional.empty())) {
                return pageFiles.header(files.content(/* withSidecars= */ true)).schemaCookie();
              }
            });
  }

  /** {@code beforeCommit} runs only if the database is about to change. */
  RevertReport run(
      JobRequest job,
      Workspace workspace,
      ComparedStates states,
      RevertRun.Settings settings,
      List<Finding> findings,
      BestEffort.Cleanup beforeCommit)
      throws Refusal, IOException {
    DatabaseFiles db = job.db();
    Path target = job.dryRun() ? copiedStates.copyOf(workspace, db.main()) : db.main();
    requireWritable(db);
    job.progress().step("taking the changes back", 0, 0);
    return rowComparer.reverting(
        target,
        states.before(),
        states.after(),
        job.progress(),
        reversal -> {
          RevertRun run = new RevertRun(schemaReader, reversal, states, settings, findings);
          RevertReport report = run.run(db.main());
          if (!job.dryRun()
              && run.hasChanged()
              && report.outcome() != RevertReport.Outcome.NEEDS_CONSENT) {
            beforeCommit.run();
            requireStillWritable(db);
            reversal.commit();
            job.events()
                .announce(
                    Event.Type.REVERTED,
                    "Took back the changes of " + settings.source() + " in " + db.main() + ".",
                    Optional.empty());
          }
          return report;
        });
  }

  /** A commit to a WAL that was deleted meanwhile would be lost. */
  private void requireStillWritable(DatabaseFiles db) throws IOException {
    try {
      requireWritable(db);
    } catch (Refusal refusal) {
      throw new IOException(refusal.explanation(), refusal);
    }
  }
}
