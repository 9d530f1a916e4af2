package dev.walguard.cli;

import dev.walguard.WalGuard;
import java.nio.file.Path;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Implements {@code walguard recover}, which writes a repaired copy of a database to a new file.
 */
@Command(
    description = "Repair into a new file. The database is only read. Exits 1 if anything is lost.",
    footer = "  walguard recover app.db --output recovered.db")
final class RecoverVerb extends RepairReportVerb {
  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "NEW",
      description = "The new file, which must not exist.")
  private Path target = Path.of("");

  @Option(
      names = "--accept-loss",
      description =
          "Write the file even if it loses the reserved bytes that a SQLite extension keeps in each page. Lost rows do not need this flag here.")
  private boolean acceptLoss;

  @Override
  int run(Output output) throws SQLException {
    return report(
        output,
        perform(
            options().acceptLoss(acceptLoss),
            options -> WalGuard.create().recover(database, target, options)));
  }
}
