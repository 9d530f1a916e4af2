package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.RepairOptions;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Implements {@code walguard doctor}, which diagnoses databases without changing them. Other verbs
 * use its methods to print their findings.
 */
@Command(
    description = "Say what is wrong with a database, why, and what to run next. Changes nothing.",
    footer = {"  walguard doctor app.db", "  walguard doctor --json data/*.db"})
final class DoctorVerb extends Verb {
  @Parameters(
      paramLabel = "DB",
      arity = "1..*",
      description = "The database files, or folders to search for them.")
  private List<Path> databases = new ArrayList<>();

  @Option(
      names = "--work-dir",
      paramLabel = "DIR",
      description = "Where to make a private copy if one is needed. Default: the temporary folder.")
  private @Nullable Path workDir;

  @Option(names = "--dry-run", hidden = true)
  boolean dryRun;

  @Override
  int run(Output output) {
    noEffect(output, "--dry-run", "on doctor, which never changes anything");
    loadSqliteMeanwhile();
    WalGuard walGuard = WalGuard.create();
    return DatabaseArguments.forEachWithDeleted(
        databases, output, database -> report(output, diagnose(walGuard, database)));
  }

  private Diagnosis diagnose(WalGuard walGuard, Path database) throws SQLException {
    try (TerminalProgress bar = new TerminalProgress()) {
      return walGuard.diagnose(
          database,
          RepairOptions.builder().workDir(Optional.ofNullable(workDir)).progress(bar).build());
    }
  }

  private static int report(Output output, Diagnosis found) {
    output.result(() -> json(found).object(), () -> text(found));
    return found.healthy() ? Exit.OK : Exit.READ_THE_REPORT;
  }

  static Json json(Finding finding) {
    return new Json()
        .put("severity", finding.severity())
        .put("kind", finding.kind())
        .put("object", finding.object())
        .put("message", finding.message())
        .put("repair", finding.remedy());
  }

  /**
   * Formats a finding as one line, followed by whether a repair would lose data if that is known.
   */
  static String text(Finding finding) {
    String repair =
        switch (finding.remedy()) {
          case LOSSLESS -> " Repair loses nothing.";
          case LOSSY ->
              " A repair would lose data or leave some of it uncertain, so it needs --accept-loss.";
          case NONE, UNKNOWN -> "";
        };
    return line(finding) + repair;
  }

  /** Formats a finding as one line. */
  static String line(Finding finding) {
    return "  "
        + (finding.isProblem() ? "[" + finding.kind().code() + "] " : "note: ")
        + finding.message();
  }

  private static Json json(Diagnosis found) {
    return new Json()
        .put("database", found.database())
        .put("healthy", found.healthy())
        .put("checked", found.checked())
        .put("findings", found.findings().stream().map(DoctorVerb::json).toList())
        .put("next", found.nextCommand())
        .put("size", found.size())
        .put("walSize", found.walSize())
        .put("pageSize", found.pageSize())
        .put("walMode", found.walMode())
        .put("fileSystem", found.fileSystem())
        .put("freeSpace", found.freeSpace())
        .put("holders", HoldersVerb.json(found.holders()));
  }

  private static List<String> text(Diagnosis found) {
    List<Finding> problems = found.findings().stream().filter(Finding::isProblem).toList();
    if (problems.size() == 1
        && problems.get(0).kind() == Finding.Kind.NOT_A_DATABASE
        && found.nextCommand().isEmpty()) {
      return List.of(found.database() + ": " + problems.get(0).message());
    }
    String clean = found.checked() ? "healthy" : "not checked";
    List<String> lines = new ArrayList<>();
    lines.add(
        found.database()
            + ": "
            + (problems.isEmpty() ? clean : MessageText.count(problems.size(), "problem")));
    lines.add("  " + summary(found));
    found.findings().forEach(finding -> lines.add(text(finding)));
    found.nextCommand().ifPresent(command -> lines.add("Next: " + command));
    return lines;
  }

  private static String summary(Diagnosis found) {
    StringJoiner summary = new StringJoiner(", ").add(MessageText.bytes(found.size()));
    found
        .pageSize()
        .ifPresent(
            size ->
                summary
                    .add(size + "-byte pages")
                    .add(found.walMode() ? "WAL mode" : "rollback journal"));
    if (found.walSize() > 0) {
      summary.add(MessageText.bytes(found.walSize()) + " of WAL");
    }
    found.fileSystem().ifPresent(type -> summary.add("on " + type));
    found.freeSpace().ifPresent(free -> summary.add(MessageText.bytes(free) + " free"));
    List<Holder> programs =
        found.holders().holders().stream().filter(holder -> !holder.isWalguardReading()).toList();
    if (!programs.isEmpty()) {
      summary.add("held by " + GuardErrors.processes(programs));
    }
    return summary.toString();
  }
}
