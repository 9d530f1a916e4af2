package dev.walguard.domain.upkeep;

import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.CleanReport;
import dev.walguard.model.ConflictChoice;
import dev.walguard.model.ConflictReport;
import dev.walguard.model.DatabaseStatus;
import dev.walguard.model.SetAsideRow;
import dev.walguard.model.StoredBackup;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The entry points of this package. A job that changes data also announces its failure. */
public final class UpkeepJobs {
  private final DatabaseFinder databaseFinder;
  private final StatusCheck statusCheck;
  private final BackupListing backupListing;
  private final Conflicts conflicts;
  private final Cleaning cleaning;

  public UpkeepJobs(
      DatabaseFinder databaseFinder,
      StatusCheck statusCheck,
      BackupListing backupListing,
      Conflicts conflicts,
      Cleaning cleaning) {
    this.databaseFinder = databaseFinder;
    this.statusCheck = statusCheck;
    this.backupListing = backupListing;
    this.conflicts = conflicts;
    this.cleaning = cleaning;
  }

  public List<Path> findDatabases(Path folder) throws IOException {
    return databaseFinder.in(folder);
  }

  public List<Path> findDeletedDatabases(Path folder) throws IOException {
    return databaseFinder.deletedFrom(folder);
  }

  public DatabaseStatus status(DatabaseFiles db) throws Refusal, IOException {
    return statusCheck.of(db);
  }

  public List<StoredBackup> backups(JobRequest job, boolean verify) throws Refusal, IOException {
    return backupListing.list(job.db(), job.options(), job.progress(), verify);
  }

  public long conflicts(JobRequest job, Optional<String> table, Consumer<SetAsideRow> sink)
      throws Refusal, IOException {
    return conflicts.list(job, table, sink);
  }

  public ConflictReport resolve(JobRequest job, ConflictChoice choice) throws Refusal {
    return job.reportingFailure(() -> conflicts.resolve(job, choice));
  }

  public CleanReport clean(JobRequest job) throws Refusal {
    return job.reportingFailure(() -> cleaning.run(job));
  }
}
