package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.domain.MessageText;
import dev.walguard.model.DatabaseStatus;
import dev.walguard.model.Finding;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/**
 * Implements {@code walguard status}, which prints one row for each database and then a summary.
 */
@Command(
    description =
        "Say quickly whether everything is all right. It runs no full check, and changes nothing.",
    footer = {"  walguard status /srv", "  walguard status app.db --json"})
final class StatusVerb extends Verb {
  private static final String ROW = "%-9s  %-10s  %-10s  %-14s  %-7s  %9s  %s";

  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description = "The database files, or folders to search for them.")
  private List<Path> paths = new ArrayList<>();

  private final List<DatabaseStatus> all = new ArrayList<>();

  @Override
  int run(Output output) {
    loadSqliteMeanwhile();
    int status =
        DatabaseArguments.forEachWithDeleted(
            paths, output, database -> report(output, WalGuard.create().status(database)));
    long attention = all.stream().filter(DatabaseStatus::needsAttention).count();
    long unwatched = all.stream().filter(each -> !each.watched()).count();
    long bytes = all.stream().mapToLong(DatabaseStatus::bytesUsed).sum();
    if (!all.isEmpty()) {
      output.result(
          () ->
              new Json()
                  .put("databases", all.size())
                  .put("needAttention", attention)
                  .put("notWatched", unwatched)
                  .put("bytesUsed", bytes)
                  .object(),
          () -> List.of(summary(attention, unwatched, bytes)));
    }
    return status;
  }

  private String summary(long attention, long unwatched, long bytes) {
    String health =
        attention == 0
            ? "no known problem"
            : attention + (attention == 1 ? " needs" : " need") + " attention";
    String watching =
        unwatched == 0 ? "" : " " + unwatched + (unwatched == 1 ? " is" : " are") + " not watched.";
    return "%s, %s.%s walguard uses %s."
        .formatted(
            MessageText.count(all.size(), "database"), health, watching, MessageText.bytes(bytes));
  }

  private int report(Output output, DatabaseStatus status) {
    all.add(status);
    output.result(
        () ->
            new Json()
                .put("database", status.database())
                .put("needsAttention", status.needsAttention())
                .put("findings", status.problems().stream().map(DoctorVerb::json).toList())
                .put("lastCheck", status.lastCheck())
                .put("lastBackup", status.lastBackup())
                .put("historyLagSeconds", status.historyLag().map(Duration::toSeconds))
                .put("recording", status.recording())
                .put("watched", status.watched())
                .put("bytesUsed", status.bytesUsed())
                .object(),
        () -> text(status));
    return status.needsAttention() ? Exit.READ_THE_REPORT : Exit.OK;
  }

  private List<String> text(DatabaseStatus status) {
    List<String> lines = new ArrayList<>();
    if (all.size() == 1) {
      lines.add(
          ROW.formatted(
              "HEALTH", "CHECKED", "BACKED UP", "HISTORY", "WATCHED", "USES", "DATABASE"));
    }
    String history =
        status
            .historyLag()
            .map(
                lag ->
                    lag.toSeconds() >= 2
                        ? span(lag) + " behind"
                        : status.recording() ? "up to date" : "not recording")
            .orElse("off");
    lines.add(
        ROW.formatted(
            status.needsAttention() ? "ATTENTION" : "ok",
            age(status.lastCheck()),
            age(status.lastBackup()),
            history,
            status.watched() ? "yes" : "no",
            MessageText.bytes(status.bytesUsed()),
            status.database()));
    status.problems().forEach(problem -> lines.add("  " + problem.message()));
    if (status.problems().stream()
        .anyMatch(
            problem ->
                problem.kind() != Finding.Kind.HISTORY
                    && problem.kind() != Finding.Kind.CONFLICTS)) {
      lines.add("  For details, run: " + MessageText.command("doctor", status.database()));
    }
    return lines;
  }

  private static String age(Optional<Instant> time) {
    return time.map(then -> span(Duration.between(then, Instant.now())) + " ago").orElse("never");
  }

  private static String span(Duration span) {
    if (span.toHours() >= 48) {
      return span.toDays() + "d";
    }
    return span.toMinutes() >= 120
        ? span.toHours() + "h"
        : span.toSeconds() >= 120 ? span.toMinutes() + "m" : Math.max(0, span.toSeconds()) + "s";
  }
}
