package dev.walguard.domain.history;

import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Finding;
import dev.walguard.model.HistoryCheck;
import dev.walguard.model.HistoryCommit;
import dev.walguard.model.HistoryListing;
import dev.walguard.model.HistoryOptions;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.history.SegmentIndex;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Lists and verifies a history, for {@code walguard history}. It changes nothing. */
public final class HistoryReports {
  private final HistoryLocator locator;
  private final Replays replays;
  private final WorkspaceOpener workspaceOpener;

  public HistoryReports(HistoryLocator locator, Replays replays, WorkspaceOpener workspaceOpener) {
    this.locator = locator;
    this.replays = replays;
    this.workspaceOpener = workspaceOpener;
  }

  public HistoryListing list(JobRequest job, HistoryOptions options) throws Refusal, IOException {
    try (FoundHistory found = locator.open(job.db(), options)) {
      List<HistoryCommit> commits = new ArrayList<>();
      List<Finding> findings = new ArrayList<>(found.findings());
      Inventory inventory = found.stored().inventory();
      long expected = found.lastRecorded();
      for (Map.Entry<Long, HistoryStore.Entry> segment :
          inventory.segments().descendingMap().entrySet()) {
        job.progress().step("reading segments", 0, 0);
        try {
          SegmentIndex index = found.stored().index(segment.getValue());
          if (index.last().number() < expected && expected >= inventory.firstKept()) {
            findings.add(
                found.problem(
                    "commits %d to %d are missing".formatted(index.last().number() + 1, expected)));
          }
          if (!addWanted(index, options, commits)) {
            break;
          }
        } catch (HistoryFormat.Damaged e) {
          findings.add(found.problem(String.valueOf(e.getMessage())));
        }
        expected = segment.getKey() - 1;
      }
      return new HistoryListing(found.destination(), found.id(), commits, findings);
    }
  }

  public HistoryCheck verify(JobRequest job, HistoryOptions options) throws Refusal, IOException {
    try (FoundHistory found = locator.open(job.db(), options);
        Workspace workspace =
            workspaceOpener.open(
                workspaceOpener.temporaryFolder(job.db().workDir()), job.progress())) {
      return new HistoryVerification(replays, found).run(workspace);
    }
  }

  /** Adds the segment's commits, the newest first. Returns whether older ones are wanted too. */
  private static boolean addWanted(
      SegmentIndex index, HistoryOptions options, List<HistoryCommit> commits) {
    for (int i = index.commits().size() - 1; i >= 0; i--) {
      CommitRecord commit = index.commits().get(i);
      if (commits.size() == options.limit()
          || options.since().filter(commit.time()::isBefore).isPresent()) {
        return false;
      }
      if (options.table().isEmpty()
          || commit.tables().stream().anyMatch(options.table().get()::equalsIgnoreCase)) {
        commits.add(StoredHistory.describe(commit));
      }
    }
    return commits.size() < options.limit();
  }
}
