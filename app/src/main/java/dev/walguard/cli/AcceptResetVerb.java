package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.ResetReport;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

/** Implements {@code walguard accept-reset}, which records that a loss of data was deliberate. */
@Command(
    description =
        "Say that a database was emptied, or its rows deleted, on purpose. Doctor stops reporting it, and the backups from before the loss are no longer protected, so later backups may remove them.",
    footer = {"  walguard accept-reset app.db --dry-run", "  walguard accept-reset app.db"})
final class AcceptResetVerb extends JobVerb {
  @Override
  int run(Output output) throws SQLException {
    ResetReport report =
        perform(
            RepairOptions.builder(), options -> WalGuard.create().acceptReset(database, options));
    output.result(
        () ->
            new Json()
                .put("database", report.database())
                .put("wasEmptied", report.wasEmptied())
                .put("released", report.released())
                .put("dryRun", report.dryRun())
                .object(),
        () -> text(report));
    return Exit.OK;
  }

  private static List<String> text(ResetReport report) {
    if (!report.wasEmptied() && report.released().isEmpty()) {
      return List.of(
          report.database()
              + ": nothing to accept; no loss of data is on record, and no backup is held");
    }
    String is = report.dryRun() ? "would be" : "is";
    List<String> lines = new ArrayList<>();
    lines.add(report.database() + ": the loss of data " + is + " accepted as deliberate");
    for (Path backup : report.released()) {
      lines.add(
          "  The backup "
              + backup
              + " "
              + is
              + " no longer protected, so a later backup may remove it.");
    }
    return lines;
  }
}
