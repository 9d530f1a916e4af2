package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.domain.MessageText;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RevertOptions;
import dev.walguard.model.RevertReport;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Implements {@code walguard revert}, which takes changes back and keeps all others. */
@Command(
    description =
        "Take back the changes of a commit, or those since a time or a backup, and keep all others. The application may be running.",
    footer = {
      "  walguard revert app.db --commit 412 --dry-run",
      "  walguard revert app.db --since 10m --table orders",
      "  walguard revert app.db --from monday.db --table orders --missing-only"
    })
final class RevertVerb extends JobVerb {
  private static final int MAX_PRINTED_CONFLICTS = 20;

  @Mixin private ChangeChoice changes = new ChangeChoice();

  @Option(
      names = "--missing-only",
      description =
          "With --from, bring back only the rows that the database lacks. Update and delete nothing.")
  private boolean missingOnly;

  @Option(
      names = "--set-aside",
      description =
          "If some rows conflict with later changes, copy those to side tables and take back the rest.")
  private boolean setAside;

  @Override
  int run(Output output) throws SQLException {
    Optional<String> mistake =
        changes
            .findUsageError()
            .or(
                () ->
                    Optional.of("--missing-only needs --from.")
                        .filter(unused -> missingOnly && changes.options().file().isEmpty()));
    if (mistake.isPresent()) {
      output.error(Optional.empty(), mistake.get());
      return Exit.USAGE;
    }
    RevertReport report =
        perform(
            RepairOptions.builder(),
            job ->
                WalGuard.create()
                    .revert(
                        database,
                        RevertOptions.builder(changes.options())
                            .missingOnly(missingOnly)
                            .setAside(setAside)
                            .job(job)
                            .build()));
    output.result(() -> json(report).object(), () -> text(report));
    return switch (report.outcome()) {
      case NOTHING_TO_REVERT, REVERTED -> Exit.OK;
      case REVERTED_IN_PART -> Exit.READ_THE_REPORT;
      case NEEDS_CONSENT -> Exit.REFUSED;
    };
  }

  private static Json json(RevertReport report) {
    return new Json()
        .put("database", report.database())
        .put("outcome", report.outcome())
        .put("dryRun", report.dryRun())
        .put(
            "tables",
            report.tables().stream()
                .map(
                    table ->
                        new Json()
                            .put("table", table.table())
                            .put("inserted", table.inserted())
                            .put("updated", table.updated())
                            .put("deleted", table.deleted())
                            .put("conflicts", table.conflicts())
                            .put("sideTable", table.sideTable()))
                .toList())
        .put(
            "conflicts",
            report.conflicts().stream()
                .map(
                    conflict ->
                        new Json()
                            .put("table", conflict.table())
                            .put("key", conflict.key())
                            .put("reason", conflict.reason()))
                .toList())
        .put("replaced", report.replaced())
        .put("findings", report.findings().stream().map(DoctorVerb::json).toList());
  }

  private static List<String> text(RevertReport report) {
    List<String> lines = new ArrayList<>(List.of(report.database() + ": " + headline(report)));
    boolean refused = report.outcome() == RevertReport.Outcome.NEEDS_CONSENT;
    for (RevertReport.Table table : report.tables()) {
      lines.add(
          "  %s: %d %sbrought back, %d changed back, %d removed%s"
              .formatted(
                  table.table(),
                  table.inserted(),
                  refused || report.dryRun() ? "would be " : "",
                  table.updated(),
                  table.deleted(),
                  table.conflicts() == 0
                      ? ""
                      : ", " + MessageText.count(table.conflicts(), "conflict")));
    }
    report.conflicts().stream()
        .limit(MAX_PRINTED_CONFLICTS)
        .forEach(
            conflict ->
                lines.add(
                    "  Conflict in %s at %s: %s."
                        .formatted(conflict.table(), conflict.key(), conflict.reason())));
    if (report.conflicts().size() > MAX_PRINTED_CONFLICTS) {
      lines.add("  There are more conflicts, which --json lists.");
    }
    report.findings().forEach(finding -> lines.add(DoctorVerb.text(finding)));
    if (refused) {
      lines.add("  To take back the other rows and keep these for review, add --set-aside.");
    } else if (!report.dryRun() && !report.conflicts().isEmpty()) {
      lines.add(
          "  To review the conflicts, run: " + MessageText.command("conflicts", report.database()));
    }
    report
        .replaced()
        .ifPresent(
            copy ->
                lines.add(
                    "  To go back, run: "
                        + MessageText.command("revert", report.database(), "--from", copy)));
    if (report.replaced().isEmpty() && !report.dryRun() && !refused && !report.tables().isEmpty()) {
      lines.add(
          "  This revert is a commit too. To find it and take it back, start with: "
              + MessageText.command("history", report.database()));
    }
    return lines;
  }

  private static String headline(RevertReport report) {
    String done = report.dryRun() ? "would be taken back" : "were taken back";
    return switch (report.outcome()) {
      case NOTHING_TO_REVERT -> "nothing to take back";
      case REVERTED -> "the changes " + done;
      case REVERTED_IN_PART -> "not all changes " + done;
      case NEEDS_CONSENT -> "unchanged, because some rows conflict with later changes";
    };
  }
}
