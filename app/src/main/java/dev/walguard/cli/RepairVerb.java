package dev.walguard.cli;

import dev.walguard.WalGuard;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Implements {@code walguard repair}, which repairs a database in place. */
@Command(
    description =
        "Repair a database in place, working on a copy. Without --accept-loss it loses nothing or changes nothing.",
    footer = {
      "  walguard repair app.db",
      "  walguard repair app.db --dry-run",
      "  walguard repair app.db --accept-loss --schema-from schema.sql"
    })
final class RepairVerb extends RepairReportVerb {
  @Option(
      names = "--accept-loss",
      description =
          "Repair even if some data is lost or uncertain. The damaged original is kept, and undo puts it back.")
  private boolean acceptLoss;

  @Option(names = "--force", description = "Try again after three failures on the same damage.")
  private boolean force;

  @Override
  int run(Output output) throws SQLException {
    return report(
        output,
        perform(
            options().acceptLoss(acceptLoss).force(force),
            options -> WalGuard.create().repair(database, options)));
  }

  @Override
  boolean forced() {
    return force;
  }
}
