package dev.walguard.internal.pool;

import dev.walguard.domain.usecase.RepairJobs;
import dev.walguard.internal.JobRequests;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.internal.jdbc.OpenConnections;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Supplier;

/** Runs a repair or a rescue for a database object of the API. */
public final class OpenDatabaseJobs {
  private final JobRequests jobRequests;
  private final OpenConnections openConnections;
  private final Supplier<RepairJobs> repairJobs;

  /**
   * The jobs are supplied on demand, because most programs never repair a database, and loading
   * those classes would slow every start.
   */
  public OpenDatabaseJobs(
      JobRequests jobRequests, OpenConnections openConnections, Supplier<RepairJobs> repairJobs) {
    this.jobRequests = jobRequests;
    this.openConnections = openConnections;
    this.repairJobs = repairJobs;
  }

  public RepairReport repair(Path database, RepairOptions options) throws SQLException {
    return SqlErrors.translating(
        database, () -> repairJobs.get().repair(jobRequests.of(database, options)));
  }

  public RescueReport rescue(Path database, RescueOptions options) throws SQLException {
    return SqlErrors.translating(
        database, () -> repairJobs.get().rescue(jobRequests.of(database, options.job()), options));
  }

  /**
   * Closes this process's connections to the database, runs the job, and keeps new connections out
   * meanwhile.
   */
  <T> T withConnectionsClosed(Path database, Duration wait, OpenConnections.SqlCallable<T> job)
      throws SQLException {
    return openConnections.runWithConnectionsClosed(database, wait, job);
  }
}
