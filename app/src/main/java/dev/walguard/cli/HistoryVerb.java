package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.model.Finding;
import dev.walguard.model.HistoryCheck;
import dev.walguard.model.HistoryCommit;
import dev.walguard.model.HistoryListing;
import dev.walguard.model.HistoryOptions;
import dev.walguard.model.RepairOptions;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code walguard history}, which lists or verifies a database's recorded commits. */
@Command(
    description = "List the commits in a database's history, the newest first, or check all of it.",
    footer = {
      "  walguard history app.db --since 10m --table orders",
      "  walguard history app.db --history s3://backups/walguard --verify"
    })
final class HistoryVerb extends Verb {
  private static final DateTimeFormatter LOCAL_TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSXXX", Locale.ROOT);

  @Parameters(index = "0", paramLabel = "DB", description = "The database file. It need not exist.")
  private Path database = Path.of("");

  @Mixin private HistoryChoice history = new HistoryChoice();

  @Option(names = "--limit", paramLabel = "N", description = "List at most this many. Default: 50.")
  private int limit = HistoryOptions.defaults().limit();

  @Option(
      names = "--since",
      paramLabel = "TIME",
      converter = Units.LocalTime.class,
      description = "Such as 10m, or 2026-03-01T09:00 in the local zone.")
  private @Nullable Instant since;

  @Option(
      names = "--table",
      paramLabel = "TABLE",
      description = "List only the commits that changed this table.")
  private @Nullable String table;

  @Option(
      names = "--verify",
      description = "Read and check all of the history. Exit 1 if any of it is damaged or missing.")
  private boolean verify;

  @Option(
      names = "--work-dir",
      paramLabel = "DIR",
      description = "Where --verify keeps its copy of the database. Default: the temporary folder.")
  private @Nullable Path workDir;

  @Override
  int run(Output output) throws SQLException {
    if (limit < 1) {
      output.error(Optional.empty(), "--limit must be at least 1.");
      return Exit.USAGE;
    }
    if (verify) {
      List.of("--limit", "--since", "--table")
          .forEach(flag -> noEffect(output, flag, "with --verify"));
      return verify(output);
    }
    HistoryListing listing =
        WalGuard.create()
            .history(
                database,
                history
                    .options()
                    .limit(limit)
                    .since(Optional.ofNullable(since))
                    .table(Optional.ofNullable(table))
                    .build());
    listing
        .commits()
        .forEach(commit -> output.result(() -> json(commit).object(), () -> List.of(text(commit))));
    if (listing.commits().isEmpty()) {
      output.note("The history in " + listing.destination() + " has no such commit.");
    }
    listing.findings().forEach(finding -> output.note(finding.message()));
    return listing.findings().stream().anyMatch(Finding::isProblem)
        ? Exit.READ_THE_REPORT
        : Exit.OK;
  }

  private int verify(Output output) throws SQLException {
    HistoryCheck check;
    try (TerminalProgress bar = new TerminalProgress()) {
      check =
          WalGuard.create()
              .verifyHistory(
                  database,
                  history.options().build(),
                  RepairOptions.builder()
                      .workDir(Optional.ofNullable(workDir))
                      .progress(bar)
                      .build());
    }
    output.result(
        () ->
            new Json()
                .put("destination", check.destination())
                .put("id", check.id())
                .put("whole", check.whole())
                .put(
                    "restorable",
                    check.restorable().stream()
                        .map(
                            range ->
                                new Json()
                                    .put("first", json(range.first()))
                                    .put("last", json(range.last())))
                        .toList())
                .put("findings", check.findings().stream().map(DoctorVerb::json).toList())
                .object(),
        () -> {
          List<String> lines = new ArrayList<>();
          lines.add(
              "The history %s in %s is %s."
                  .formatted(check.id(), check.destination(), check.whole() ? "whole" : "damaged"));
          check.findings().forEach(finding -> lines.add(DoctorVerb.text(finding)));
          check
              .restorable()
              .forEach(
                  range ->
                      lines.add(
                          "  Commits %d to %d can be restored (%s to %s)."
                              .formatted(
                                  range.first().id(),
                                  range.last().id(),
                                  localTime(range.first()),
                                  localTime(range.last()))));
          return lines;
        });
    return check.whole() ? Exit.OK : Exit.READ_THE_REPORT;
  }

  static Json json(HistoryCommit commit) {
    return new Json()
        .put("commit", commit.id())
        .put("time", commit.time())
        .put("tables", commit.tables())
        .put("gap", commit.gap())
        .put("damage", commit.damage())
        .put("branch", commit.branch());
  }

  static String localTime(HistoryCommit commit) {
    return LOCAL_TIME.format(commit.time().atZone(ZoneId.systemDefault()));
  }

  private static String text(HistoryCommit commit) {
    return "%d  %s  %s%s%s"
        .formatted(
            commit.id(),
            localTime(commit),
            commit.tables().isEmpty() ? "(no table)" : String.join(", ", commit.tables()),
            commit.branch() > 1 ? "  [branch " + commit.branch() + "]" : "",
            commit.damage()
                ? "  [damage to the file, not a commit]"
                : commit.gap() ? "  [gap: stands for all changes since the commit before]" : "");
  }
}
