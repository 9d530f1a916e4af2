package dev.walguard.domain.repair;

import dev.walguard.domain.check.ExaminedSnapshot;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.ladder.RepairLadder;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.MissingCommits;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Event;
import dev.walguard.model.ImmutableAccount;
import dev.walguard.model.RepairReport;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Repairs a database into a new file, for {@code walguard recover}. The database is only read, and
 * may be in use.
 */
public final class Recovery {
  private final WorkspaceOpener workspaceOpener;
  private final MissingCommits missingCommits;
  private final JobFiles jobFiles;
  private final RepairRun.Factory repairRunFactory;

  public Recovery(
      WorkspaceOpener workspaceOpener,
      MissingCommits missingCommits,
      JobFiles jobFiles,
      RepairRun.Factory repairRunFactory) {
    this.workspaceOpener = workspaceOpener;
    this.missingCommits = missingCommits;
    this.jobFiles = jobFiles;
    this.repairRunFactory = repairRunFactory;
  }

  public RepairReport run(JobRequest job, Path wanted) throws Refusal, IOException {
    DatabaseFiles db = job.db();
    Ownership ownership = jobFiles.mainFile(db).ownership();
    Path output = jobFiles.requireUnusedPath(db, wanted);
    List<String> missing = missingCommits.heldOrSaved(db);
    RepairRun run = repairRunFactory.create(job);
    try (Workspace workspace =
            workspaceOpener
                .open(
                    new DatabaseFiles(output).folder(),
                    3 * jobFiles.size(db),
                    job.options().headroom(),
                    job.progress())
                .replacingNothing();
        ExaminedSnapshot examined = run.examineLive(workspace)) {
      if (!job.options().acceptLoss()) {
        examined.requireMaintainable(output);
      }
      RepairLadder.RepairResult result = run.runLadder(workspace, examined);
      if (!job.dryRun()) {
        workspace.scratch().publish(result.file(), output, ownership);
        job.events()
            .announce(
                Event.Type.RECOVERED,
                "Recovered " + db.main() + " into a new file.",
                Optional.of(output));
      }
      run.report()
          .output(output)
          .account(ImmutableAccount.builder().from(result.account()).addAllDoubts(missing).build())
          .outcome(
              missing.isEmpty()
                  ? RepairRun.outcome(result, /* consent= */ true)
                  : RepairReport.Outcome.REPAIRED_WITH_LOSS);
      return run.finish(run.reservedBytesSpoiled(), /* forceNeeded= */ false);
    }
  }
}
