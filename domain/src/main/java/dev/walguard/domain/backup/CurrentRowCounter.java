package dev.walguard.domain.backup;

import dev.walguard.domain.catalog.EmptiedCheck;
import dev.walguard.domain.catalog.RowCounts;
import dev.walguard.domain.catalog.TableCounter;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import java.io.IOException;
import java.util.Optional;

/** Counts the rows that a database has now, without changing any of its files. */
public final class CurrentRowCounter {
  private final WorkspaceOpener workspaceOpener;
  private final TableCounter tableCounter;
  private final EmptiedCheck emptiedCheck;
  private final JobFiles jobFiles;
  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;

  public CurrentRowCounter(
      WorkspaceOpener workspaceOpener,
      TableCounter tableCounter,
      EmptiedCheck emptiedCheck,
      JobFiles jobFiles,
      LiveDatabaseReader.Factory liveDatabaseReaderFactory) {
    this.workspaceOpener = workspaceOpener;
    this.tableCounter = tableCounter;
    this.emptiedCheck = emptiedCheck;
    this.jobFiles = jobFiles;
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
  }

  /**
   * Counts the database's rows, in place if possible. A WAL that no process holds can be read only
   * in a copy.
   */
  Optional<RowCounts> count(JobRequest job) throws IOException {
    Optional<RowCounts> inPlace = emptiedCheck.rows(job.db(), job.progress());
    if (inPlace.isPresent() || jobFiles.isMissing(job.db())) {
      return inPlace;
    }
    try (Workspace workspace =
        workspaceOpener.open(
            workspaceOpener.temporaryFolder(job.options().workDir()),
            jobFiles.size(job.db()),
            job.options().headroom(),
            job.progress())) {
      return tableCounter.countCopy(
          liveDatabaseReaderFactory.create(job.db()).take(workspace, /* withSidecars= */ true),
          job.progress());
    } catch (Refusal noRoomOrBusy) {
      return Optional.empty();
    }
  }
}
