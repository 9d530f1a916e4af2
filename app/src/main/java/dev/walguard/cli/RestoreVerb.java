package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.model.CopyReport;
import dev.walguard.model.HistoryOptions;
import dev.walguard.model.HistoryRestoreReport;
import dev.walguard.model.RepairOptions;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Implements {@code walguard restore}, which replaces a database's content with a backup or a
 * commit from its history.
 */
@Command(
    description =
        "Verify a backup, or a commit from the history, and put it in the database's place. What is there now is saved first.",
    footer = {
      "  walguard restore app.db",
      "  walguard restore app.db --from /mnt/backups/monday.db",
      "  walguard restore app.db --at 10m --output before.db",
      "  walguard restore app.db --history s3://backups/walguard"
    })
final class RestoreVerb extends JobVerb {
  @Option(
      names = "--from",
      paramLabel = "BACKUP",
      description = "A backup's folder, or any database file. Default: the newest backup.")
  private @Nullable Path from;

  @Mixin private HistoryChoice history = new HistoryChoice();

  @Option(
      names = "--commit",
      paramLabel = "ID",
      description = "Restore this commit from the history. With --history alone, the latest.")
  private @Nullable Long commit;

  @Option(
      names = "--at",
      paramLabel = "TIME",
      converter = Units.LocalTime.class,
      description =
          "Restore the state at this time from the history, such as 10m, or 2026-03-01T09:00 in the local zone.")
  private @Nullable Instant at;

  @Option(
      names = "--output",
      paramLabel = "NEW",
      description = "Write the commit to this new file, and leave the database as it is.")
  private @Nullable Path newFile;

  @Option(names = "--accept-loss", description = "Restore even a source that has no tables.")
  private boolean acceptLoss;

  @Override
  int run(Output output) throws SQLException {
    boolean fromHistory = history.isGiven() || commit != null || at != null;
    Optional<String> mistake = findUsageError(fromHistory);
    if (mistake.isPresent()) {
      output.error(Optional.empty(), mistake.get());
      return Exit.USAGE;
    }
    if (fromHistory) {
      return restoreFromHistory(output);
    }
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

  private Optional<String> findUsageError(boolean fromHistory) {
    if ((commit != null && at != null) || (fromHistory && from != null)) {
      return Optional.of(
          "Choose one of --commit, --at and --from. --from does not go with --history.");
    }
    return newFile != null && !fromHistory
        ? Optional.of("--output needs --history, --commit or --at. A backup is a file already.")
        : Optional.empty();
  }

  private int restoreFromHistory(Output output) throws SQLException {
    HistoryOptions choice =
        history
            .options()
            .commit(commit == null ? OptionalLong.empty() : OptionalLong.of(commit))
            .at(Optional.ofNullable(at))
            .build();
    Path target = newFile;
    HistoryRestoreReport report =
        perform(
            RepairOptions.builder().acceptLoss(acceptLoss),
            options ->
                target == null
                    ? WalGuard.create().restoreFromHistory(database, choice, options)
                    : WalGuard.create().restoreFromHistory(database, choice, target, options));
    output.result(
        () ->
            HistoryVerb.json(report.commit())
                .put("database", report.database())
                .put("output", Optional.of(report.target()).filter(unused -> target != null))
                .put("replaced", report.replaced())
                .put("dryRun", report.dryRun())
                .put("findings", report.findings().stream().map(DoctorVerb::json).toList())
                .object(),
        () -> {
          List<String> lines = new ArrayList<>();
          lines.add(
              "%s: %s to commit %d of %s"
                  .formatted(
                      report.target(),
                      report.dryRun() ? "would be restored" : "restored",
                      report.commit().id(),
                      HistoryVerb.localTime(report.commit())));
          report.findings().forEach(finding -> lines.add(DoctorVerb.text(finding)));
          wayBack(report.database(), report.replaced()).ifPresent(lines::add);
          return lines;
        });
    return report.certain() ? Exit.OK : Exit.READ_THE_REPORT;
  }
}
