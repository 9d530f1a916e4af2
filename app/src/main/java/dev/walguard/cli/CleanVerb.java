package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.domain.MessageText;
import dev.walguard.model.CleanReport;
import dev.walguard.model.RepairOptions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

/** Implements {@code walguard clean}, which frees space in a database's side folder. */
@Command(
    description =
        "Remove the copies and leftovers that are no longer needed. It never removes the only copy of anything.",
    footer = {"  walguard clean app.db --dry-run", "  walguard clean app.db"})
final class CleanVerb extends JobVerb {
  @Override
  int run(Output output) throws SQLException {
    CleanReport report =
        perform(RepairOptions.builder(), options -> WalGuard.create().clean(database, options));
    output.result(
        () ->
            new Json()
                .put("database", report.database())
                .put("dryRun", report.dryRun())
                .put("removed", json(report.removed()))
                .put("kept", json(report.kept()))
                .object(),
        () -> {
          long bytes = report.removed().stream().mapToLong(CleanReport.Item::bytes).sum();
          String freed =
              MessageText.bytes(bytes) + (report.dryRun() ? " would be freed" : " freed");
          List<String> lines =
              new ArrayList<>(
                  List.of(
                      report.database()
                          + ": "
                          + (report.removed().isEmpty() ? "nothing to remove" : freed)));
          report
              .removed()
              .forEach(item -> lines.add(text(report.dryRun() ? "Would remove" : "Removed", item)));
          report.kept().forEach(item -> lines.add(text("Kept", item)));
          return lines;
        });
    return Exit.OK;
  }

  private static List<Json> json(List<CleanReport.Item> items) {
    return items.stream()
        .map(
            item ->
                new Json()
                    .put("path", item.path())
                    .put("bytes", item.bytes())
                    .put("reason", item.reason()))
        .toList();
  }

  private static String text(String action, CleanReport.Item item) {
    return "  %s %s (%s), because %s."
        .formatted(action, item.path(), MessageText.bytes(item.bytes()), item.reason());
  }
}
