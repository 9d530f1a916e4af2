package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.model.RepairOptions;
import java.sql.SQLException;
import picocli.CommandLine.Command;

/**
 * Implements {@code walguard undo}, which puts back the content that the last repair, merge,
 * restore or undo replaced.
 */
@Command(
    description =
        "Put back what the last repair, merge, restore or undo replaced. What is there now is saved first.",
    footer = "  walguard undo app.db")
final class UndoVerb extends JobVerb {
  @Override
  int run(Output output) throws SQLException {
    if (dryRun()) {
      noEffect(output, "--work-dir", "with --dry-run, which copies nothing");
      noEffect(output, "--headroom", "with --dry-run, which copies nothing");
    }
    return report(
        output,
        perform(RepairOptions.builder(), options -> WalGuard.create().undo(database, options)),
        "put back from",
        "would be put back from");
  }
}
