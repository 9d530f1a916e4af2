package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.model.DiffReport;
import dev.walguard.model.DiffVisitor;
import dev.walguard.model.ImmutableRepairOptions;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RowChange;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code walguard diff}, which shows the rows that have changed. */
@Command(
    description =
        "Show which rows a commit changed, or which have changed since a time or a backup.",
    footer = {
      "  walguard diff app.db --commit 412",
      "  walguard diff app.db --since 10m --table orders --rows",
      "  walguard diff app.db --from monday.db"
    })
final class DiffVerb extends Verb {
  @Parameters(index = "0", paramLabel = "DB", description = "The database file.")
  private Path database = Path.of("");

  @Mixin private ChangeChoice changes = new ChangeChoice();

  @Option(names = "--rows", description = "After the counts, print each changed row.")
  private boolean rows;

  @Option(
      names = "--work-dir",
      paramLabel = "DIR",
      description = "Where to keep the copies that are compared. Default: the temporary folder.")
  private @Nullable Path workDir;

  @Override
  int run(Output output) throws SQLException, IOException {
    Optional<String> mistake = changes.findUsageError();
    if (mistake.isPresent()) {
      output.error(Optional.empty(), mistake.get());
      return Exit.USAGE;
    }
    loadSqliteMeanwhile();
    ImmutableRepairOptions.Builder options =
        RepairOptions.builder().workDir(Optional.ofNullable(workDir));
    DiffReport report;
    if (rows) {
      report =
          WalGuard.create().diff(database, changes.options(), options.build(), new Printer(output));
      output.requireWritten();
    } else {
      try (TerminalProgress bar = new TerminalProgress()) {
        report = WalGuard.create().diff(database, changes.options(), options.progress(bar).build());
      }
      new Printer(output).summary(report);
    }
    return report.complete() ? Exit.OK : Exit.READ_THE_REPORT;
  }

  private record Printer(Output output) implements DiffVisitor {
    @Override
    public void summary(DiffReport report) {
      output.result(
          () ->
              new Json()
                  .put("database", report.database())
                  .put(
                      "tables",
                      report.tables().stream()
                          .map(
                              table ->
                                  new Json()
                                      .put("table", table.table())
                                      .put("inserted", table.inserted())
                                      .put("updated", table.updated())
                                      .put("deleted", table.deleted()))
                          .toList())
                  .put("findings", report.findings().stream().map(DoctorVerb::json).toList())
                  .object(),
          () -> {
            List<String> lines = new ArrayList<>();
            report
                .tables()
                .forEach(
                    table ->
                        lines.add(
                            "%s: %d inserted, %d updated, %d deleted"
                                .formatted(
                                    table.table(),
                                    table.inserted(),
                                    table.updated(),
                                    table.deleted())));
            if (lines.isEmpty()) {
              lines.add(
                  report.complete()
                      ? "No row has changed."
                      : "No row that could be compared has changed.");
            }
            report.findings().forEach(finding -> lines.add(DoctorVerb.text(finding)));
            return lines;
          });
    }

    @Override
    public void row(RowChange row) {
      String change =
          row.before().isEmpty() ? "inserted" : row.after().isEmpty() ? "deleted" : "updated";
      output.result(
          () ->
              new Json()
                  .put("table", row.table())
                  .put("change", change)
                  .put("key", row.key())
                  .put("before", RowText.json(row.columns(), row.before()))
                  .put("after", RowText.json(row.columns(), row.after()))
                  .object(),
          () ->
              List.of(
                  "%s %s %s: %s"
                      .formatted(
                          change,
                          row.table(),
                          row.key(),
                          row.before().isEmpty() || row.after().isEmpty()
                              ? RowText.text(
                                  row.columns(),
                                  row.before().isEmpty() ? row.after() : row.before())
                              : RowText.difference(row.columns(), row.before(), row.after()))));
    }
  }
}
