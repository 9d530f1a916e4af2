package dev.walguard.cli;

import dev.walguard.domain.MessageText;
import dev.walguard.model.Account;
import dev.walguard.model.ImmutableRepairOptions;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.TableAccount;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The base class of the {@code repair} and {@code recover} verbs. It declares their shared options
 * and prints a {@link RepairReport}.
 */
abstract class RepairReportVerb extends JobVerb {
  private static final int KEYS_SHOWN = 12;

  @Option(
      names = "--schema-from",
      paramLabel = "FILE",
      description =
          "Take lost table and index definitions from another copy of the database, or from a file of CREATE statements.")
  private @Nullable Path schemaFrom;

  @Option(
      names = "--fill-from",
      paramLabel = "BACKUP",
      description =
          "Fill in rows that the damage destroyed with their older copies from this backup.")
  private @Nullable Path fillFrom;

  ImmutableRepairOptions.Builder options() {
    return RepairOptions.builder()
        .schemaFrom(Optional.ofNullable(schemaFrom))
        .fillFrom(Optional.ofNullable(fillFrom));
  }

  /**
   * Returns whether {@code --force} was given, so that a suggested repair command has to repeat it.
   */
  boolean forced() {
    return false;
  }

  int report(Output output, RepairReport report) {
    output.result(() -> json(report).object(), () -> text(report));
    return switch (report.outcome()) {
      case HEALTHY, REPAIRED -> Exit.OK;
      case REPAIRED_WITH_LOSS -> Exit.READ_THE_REPORT;
      case NEEDS_CONSENT -> Exit.REFUSED;
    };
  }

  private List<String> text(RepairReport report) {
    List<String> lines = new ArrayList<>(List.of(report.database() + ": " + headline(report)));
    report.findings().forEach(finding -> lines.add(DoctorVerb.line(finding)));
    if (report.outcome() != RepairReport.Outcome.HEALTHY) {
      lines.add(
          "Steps: "
              + report.rungs().stream()
                  .map(rung -> rung.code().replace('_', ' '))
                  .collect(Collectors.joining(", ")));
      lines.addAll(text(report.account()));
    }
    report
        .backup()
        .filter(unused -> fillFrom == null)
        .ifPresent(
            backup ->
                lines.add(
                    "A backup has older copies of missing rows. " + howToFill(report, backup)));
    report.walSetAside().ifPresent(folder -> lines.add("What was set aside is kept in " + folder));
    report
        .forensicCopy()
        .ifPresent(
            folder -> lines.add("An untouched copy of the damaged database is in " + folder));
    if (report.output().isEmpty() && report.outcome() != RepairReport.Outcome.HEALTHY) {
      lines.add(nextStepLine(report));
    }
    return lines;
  }

  private static String howToFill(RepairReport report, Path backup) {
    String flag = "--fill-from " + MessageText.quoted(backup);
    if (report.output().isPresent()) {
      return "To add them, recover into another file with " + flag;
    }
    return installed(report)
        ? "To add them, undo this repair and repeat it with " + flag
        : "The next command adds them.";
  }

  private static boolean installed(RepairReport report) {
    return !report.dryRun() && report.outcome() != RepairReport.Outcome.NEEDS_CONSENT;
  }

  private String nextStepLine(RepairReport report) {
    if (installed(report)) {
      return "To go back: " + MessageText.command("undo", report.database());
    }
    return "Next: "
        + MessageText.command("repair", report.database())
        + (report.account().lossless() ? "" : " --accept-loss")
        + (forced() ? " --force" : "")
        + (schemaFrom == null ? "" : " --schema-from " + MessageText.quoted(schemaFrom))
        + report.backup().map(backup -> " --fill-from " + MessageText.quoted(backup)).orElse("")
        + diskSpaceFlags();
  }

  private static String headline(RepairReport report) {
    String verb =
        (report.dryRun() ? "can be " : "")
            + report.output().map(file -> "recovered into " + file).orElse("repaired");
    return switch (report.outcome()) {
      case HEALTHY ->
          "healthy"
              + report
                  .output()
                  .map(file -> (report.dryRun() ? ", can be copied to " : ", copied to ") + file)
                  .orElse(", nothing to repair");
      case REPAIRED -> verb + ", nothing lost";
      case REPAIRED_WITH_LOSS -> verb + ", but some data is lost or may be wrong (see below)";
      case NEEDS_CONSENT ->
          "unchanged: a repair would lose data, or keep values that may be wrong (see below). If you go ahead, the damaged file is kept, and walguard undo puts it back";
    };
  }

  static List<String> text(Account account) {
    List<String> lines =
        new ArrayList<>(
            List.of("Result: " + MessageText.count(account.rowsBack(), "row") + " verified"));
    for (TableAccount table : account.tables()) {
      lines.add(
          "  "
              + table.table()
              + ": "
              + MessageText.account(table)
              + table.sideTable().map(name -> " (see table " + name + ")").orElse(""));
      addKeyList(lines, "lost keys", table.lostKeys(), table.rowsLost());
      addKeyList(lines, "lost ranges", table.lostRanges(), table.lostRanges().size());
      addKeyList(lines, "from the backup", table.keysFromBackup(), table.rowsFromBackup());
    }
    account.lostObjects().forEach(object -> lines.add("  lost " + object.replaceAll("\\s+", " ")));
    account
        .danglingKeys()
        .forEach(
            keys ->
                lines.add(
                    "  "
                        + keys.table()
                        + ": "
                        + MessageText.count(keys.rows(), "row")
                        + " left referring to missing rows of "
                        + keys.parent()));
    account.doubts().forEach(doubt -> lines.add("  " + doubt));
    return lines;
  }

  /**
   * Adds a line with the first few keys, and the number of the others. It adds nothing if there are
   * no keys.
   */
  static void addKeyList(List<String> lines, String label, List<String> keys, long total) {
    if (!keys.isEmpty()) {
      List<String> shown = keys.subList(0, Math.min(KEYS_SHOWN, keys.size()));
      lines.add(
          "    "
              + label
              + ": "
              + String.join(", ", shown)
              + (total > shown.size() ? " and " + (total - shown.size()) + " more" : ""));
    }
  }

  private static Json json(RepairReport report) {
    return new Json()
        .put("database", report.database())
        .put("outcome", report.outcome())
        .put("dryRun", report.dryRun())
        .put("findings", report.findings().stream().map(DoctorVerb::json).toList())
        .put("steps", report.rungs())
        .put("account", json(report.account()))
        .put("forensicCopy", report.forensicCopy())
        .put("walSetAside", report.walSetAside())
        .put("backup", report.backup())
        .put("output", report.output());
  }

  private static Json json(TableAccount table) {
    return new Json()
        .put("table", table.table())
        .put("rowsBack", table.rowsBack())
        .put("rowsRebuilt", table.rowsRebuilt())
        .put("rowsFromBackup", table.rowsFromBackup())
        .put("keysFromBackup", table.keysFromBackup())
        .put("rowsSetAside", table.rowsSetAside())
        .put("sideTable", table.sideTable())
        .put("rowsLost", table.rowsLost())
        .put("lostKeys", table.lostKeys())
        .put("lostRanges", table.lostRanges())
        .put("rowsInBackup", table.rowsInBackup());
  }

  static Json json(Account account) {
    return new Json()
        .put("lossless", account.lossless())
        .put("rowsBack", account.rowsBack())
        .put("tables", account.tables().stream().map(RepairReportVerb::json).toList())
        .put("lostObjects", account.lostObjects())
        .put("unknownHeaderFields", account.unknownHeaderFields())
        .put(
            "danglingKeys",
            account.danglingKeys().stream()
                .map(
                    keys ->
                        new Json()
                            .put("table", keys.table())
                            .put("parent", keys.parent())
                            .put("rows", keys.rows()))
                .toList())
        .put("doubts", account.doubts());
  }
}
