package dev.walguard.cli;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.install.UndoPoints;
import dev.walguard.internal.Quantities;
import dev.walguard.model.CopyReport;
import dev.walguard.model.ImmutableRepairOptions;
import dev.walguard.model.RepairOptions;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The base class of the verbs that run a job on one database, such as {@code repair} and {@code
 * backup}. It declares the database argument, {@code --dry-run} and the options about disk space.
 */
abstract class JobVerb extends Verb {
  /** A job that takes options. */
  interface JobCall<T> {
    T run(RepairOptions options) throws SQLException;
  }

  @Parameters(index = "0", paramLabel = "DB", description = "The database file.")
  Path database = Path.of("");

  @Option(names = "--dry-run", description = "Report what would happen, and keep nothing.")
  private boolean dryRun;

  @Option(
      names = "--work-dir",
      paramLabel = "DIR",
      description = "Keep temporary files and the copy for undo there, on another disk.")
  private @Nullable Path workDir;

  @Option(
      names = "--headroom",
      paramLabel = "SIZE",
      converter = Size.class,
      description =
          "Space to leave free, such as 100M. Default: 2%% of the volume, between 256M and 1G.")
  private @Nullable Long headroom;

  <T> T perform(ImmutableRepairOptions.Builder options, JobCall<T> job) throws SQLException {
    options.dryRun(dryRun).workDir(Optional.ofNullable(workDir));
    if (headroom != null) {
      options.headroom(headroom);
    }
    loadSqliteMeanwhile();
    try (TerminalProgress bar = new TerminalProgress()) {
      return job.run(options.progress(bar).build());
    }
  }

  Optional<Path> workDir() {
    return Optional.ofNullable(workDir);
  }

  boolean dryRun() {
    return dryRun;
  }

  /** The options about disk space, to repeat in a suggested command. */
  String diskSpaceFlags() {
    return (workDir == null ? "" : " --work-dir " + MessageText.quoted(workDir))
        + (headroom == null ? "" : " --headroom " + headroom);
  }

  static int report(Output output, CopyReport report, String done, String wouldBe) {
    output.result(
        () ->
            new Json()
                .put("database", report.database())
                .put("copy", report.copy())
                .put("replaced", report.replaced())
                .put("dryRun", report.dryRun())
                .put("findings", report.notes().stream().map(DoctorVerb::json).toList())
                .object(),
        () -> {
          List<String> lines =
              new ArrayList<>(
                  List.of(
                      report.database()
                          + ": "
                          + (report.dryRun() ? wouldBe : done)
                          + " "
                          + report.copy()));
          report.notes().forEach(note -> lines.add(DoctorVerb.text(note)));
          wayBack(report.database(), report.replaced()).ifPresent(lines::add);
          return lines;
        });
    return report.certain() ? Exit.OK : Exit.READ_THE_REPORT;
  }

  /** The line that says how to reverse a job. */
  static Optional<String> wayBack(Path database, Optional<Path> replaced) {
    return replaced
        .filter(JobVerb::holdsData)
        .map(
            copy ->
                "  What it replaced is in "
                    + copy
                    + ". To go back: "
                    + MessageText.command("undo", database));
  }

  /** Undo refuses to put an empty database back, so it is not offered for one. */
  private static boolean holdsData(Path copy) {
    return UndoPoints.filesOf(copy).stream().anyMatch(file -> file.toFile().length() > 0);
  }

  /** Parses a size in bytes, with an optional suffix K, M, G or T for a power of 1024. */
  static final class Size implements CommandLine.ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return Quantities.size(text)
          .orElseThrow(
              () ->
                  new CommandLine.TypeConversionException(
                      "'" + text + "' is not a size such as 500M or 2G"));
    }
  }
}
