package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.model.CopyReport;
import dev.walguard.model.RepairOptions;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Implements {@code walguard backup}, which takes a verified snapshot of a database. */
@Command(
    description = "Take a verified snapshot of a database, which may be in use.",
    footer = {
      "  walguard backup app.db --keep 14",
      "  walguard backup app.db --output /mnt/backups/monday.db"
    })
final class BackupVerb extends JobVerb {
  @Option(
      names = "--keep",
      paramLabel = "N",
      description = "How many backups to keep in the side folder. Default: 7.")
  private int keep = RepairOptions.defaults().keepBackups();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "NEW",
      description = "Write a new file there instead of into the side folder.")
  private @Nullable Path target;

  @Override
  int run(Output output) throws SQLException {
    Path file = target;
    if (file != null) {
      noEffect(output, "--keep", "with --output: only the side folder's backups are rotated");
    } else if (keep < 1) {
      output.error(Optional.empty(), "--keep must be at least 1.");
      return Exit.USAGE;
    }
    if (file != null || !dryRun()) {
      noEffect(output, "--work-dir", "here: a backup is prepared beside its destination");
    }
    CopyReport report =
        perform(
            RepairOptions.builder().keepBackups(Math.max(1, keep)),
            options ->
                file == null
                    ? WalGuard.create().backup(database, options)
                    : WalGuard.create().backup(database, file, options));
    return report(
        output,
        report,
        "backed up to",
        (report.certain() ? "is sound, and " : "") + "would be backed up to");
  }
}
