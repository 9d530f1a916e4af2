package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.model.CopyReport;
import dev.walguard.model.RepairOptions;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Implements {@code walguard restore}, which replaces a database's content with a backup. */
@Command(
    description =
        "Verify a backup and put it in the database's place. What is there now is saved first.",
    footer = {
      "  walguard restore app.db",
      "  walguard restore app.db --from /mnt/backups/monday.db"
    })
final class RestoreVerb extends JobVerb {
  @Option(
      names = "--from",
      paramLabel = "BACKUP",
      description = "A backup's folder, or any database file. Default: the newest backup.")
  private @Nullable Path from;

  @Option(names = "--accept-loss", description = "Restore even a source that has no tables.")
  private boolean acceptLoss;

  @Override
  int run(Output output) throws SQLException {
    Path backup = from;
    CopyReport report =
        perform(
            RepairOptions.builder().acceptLoss(acceptLoss),
            options ->
                backup == null
                    ? WalGuard.create().restore(database, options)
                    : WalGuard.create().restore(database, backup, options));
    return report(output, report, "restored from", "would be restored from");
  }
}
