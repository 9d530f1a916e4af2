package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.domain.MessageText;
import dev.walguard.model.ConflictChoice;
import dev.walguard.model.ConflictReport;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.SetAsideRow;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Implements {@code walguard conflicts}, which shows and resolves the rows that were set aside. */
@Command(
    description =
        "Show each row that a merge, repair or revert has set aside, beside the current one, or keep one of the two.",
    footer = {
      "  walguard conflicts app.db",
      "  walguard conflicts app.db --table orders --row 3 --keep set-aside",
      "  walguard conflicts app.db --keep current"
    })
final class ConflictsVerb extends JobVerb {
  @Option(names = "--table", paramLabel = "TABLE", description = "Only the rows of this table.")
  private @Nullable String table;

  @Option(
      names = "--row",
      paramLabel = "N",
      description = "With --keep, only the row with this number in the listing.")
  private @Nullable Long row;

  @Option(
      names = "--keep",
      paramLabel = "VERSION",
      description = "Resolve the conflicts: keep the version current, or set-aside.")
  private @Nullable String keep;

  @Override
  int run(Output output) throws SQLException {
    if (keep == null) {
      noEffect(output, "--row", "without --keep");
      return list(output);
    }
    if (!keep.equals("current") && !keep.equals("set-aside")) {
      output.error(Optional.empty(), "--keep takes current or set-aside.");
      return Exit.USAGE;
    }
    ConflictChoice choice =
        new ConflictChoice(
            keep.equals("current") ? ConflictChoice.Keep.CURRENT : ConflictChoice.Keep.SET_ASIDE,
            Optional.ofNullable(table),
            row == null ? OptionalLong.empty() : OptionalLong.of(row));
    ConflictReport report =
        perform(
            RepairOptions.builder(),
            options -> WalGuard.create().resolveConflicts(database, choice, options));
    output.result(
        () ->
            new Json()
                .put("database", report.database())
                .put("dryRun", report.dryRun())
                .put("resolved", report.resolved())
                .put("remaining", report.remaining())
                .put("replaced", report.replaced())
                .object(),
        () -> {
          List<String> lines = new ArrayList<>();
          lines.add(
              "%s: %s %s%s"
                  .formatted(
                      report.database(),
                      MessageText.count(report.resolved(), "conflict"),
                      report.dryRun() ? "would be resolved" : "resolved",
                      report.remaining() == 0
                          ? ""
                          : ", " + report.remaining() + " left in that table"));
          report
              .replaced()
              .ifPresent(
                  copy ->
                      lines.add(
                          "  To go back, run: "
                              + MessageText.command("revert", report.database(), "--from", copy)));
          return lines;
        });
    return Exit.OK;
  }

  private int list(Output output) throws SQLException {
    long count =
        perform(
            RepairOptions.builder(),
            options ->
                WalGuard.create()
                    .conflicts(
                        database,
                        Optional.ofNullable(table),
                        options,
                        found -> output.result(() -> json(found).object(), () -> text(found))));
    output.note(
        count == 0
            ? "No row is set aside."
            : MessageText.count(count, "conflict")
                + ". Both versions are kept until you choose. Add --keep current to leave the rows as they are, or --keep set-aside to use the set-aside versions. A copy of the database is saved first. With --table and --row, the choice applies to one table or one row.");
    return count == 0 ? Exit.OK : Exit.READ_THE_REPORT;
  }

  private static Json json(SetAsideRow row) {
    return new Json()
        .put("table", row.table())
        .put("sideTable", row.sideTable())
        .put("row", row.number())
        .put("reason", row.reason())
        .put("deletion", row.deletion())
        .put("setAside", RowText.json(row.columns(), row.setAside()))
        .put("current", RowText.json(row.columns(), row.current()));
  }

  private static List<String> text(SetAsideRow row) {
    List<String> lines = new ArrayList<>();
    lines.add("%s, row %d: %s.".formatted(row.table(), row.number(), row.reason()));
    lines.add(
        "  current:   "
            + (row.current().isEmpty()
                ? "(no such row)"
                : RowText.text(row.columns(), row.current())));
    lines.add(
        "  set-aside: "
            + (row.deletion() ? "(deleted) " : "")
            + RowText.text(row.columns(), row.setAside()));
    if (!row.current().isEmpty() && !row.deletion()) {
      List<String> differing =
          RowText.differingColumns(row.columns(), row.current(), row.setAside());
      lines.add(
          differing.isEmpty()
              ? "  The two have the same values."
              : "  They differ in: " + String.join(", ", differing));
    }
    return lines;
  }
}
