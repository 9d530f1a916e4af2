package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.model.Event;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RescueOptions;
import dev.walguard.model.RescueReport;
import dev.walguard.model.RescuedGeneration;
import dev.walguard.model.TableMerge;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Implements {@code walguard rescue}, which brings back the commits of a deleted WAL or a deleted
 * database.
 */
@Command(
    description =
        "Bring back a deleted WAL or a deleted database. If a program still has it open, run this BEFORE you stop that program: rescue saves the data, tells you when to stop the program, and waits.",
    footer = {
      "  walguard rescue app.db",
      "  walguard rescue app.db --dry-run",
      "  walguard rescue app.db --generation 5e1f0c2a9b7d4e60",
      "  walguard rescue app.db --discard"
    })
final class RescueVerb extends JobVerb {
  @Option(
      names = "--no-wait",
      description =
          "Save the deleted data, but do not wait for its program to stop (exit 3). Run rescue again later to finish.")
  private boolean noWait;

  @Option(
      names = "--no-heal",
      description = "Do not put a deleted WAL back while its program is running.")
  private boolean noHeal;

  @Option(
      names = "--generation",
      paramLabel = "NAME",
      description =
          "Also merge the saved WAL or database with this name, which doctor prints. With --discard, delete only this one. Can be repeated.")
  private List<String> generations = new ArrayList<>();

  @Option(
      names = "--discard",
      description =
          "Delete the saved WALs and databases instead of bringing their rows back. This cannot be undone.")
  private boolean discard;

  @Option(
      names = "--accept-loss",
      description =
          "If the database needs a repair first, go ahead even if that repair loses data.")
  private boolean acceptLoss;

  /** Whether the user has been told that a deleted file was saved. */
  private volatile boolean announcedSave;

  @Override
  int run(Output output) throws SQLException {
    if (discard) {
      List.of("--no-wait", "--no-heal", "--accept-loss")
          .forEach(flag -> noEffect(output, flag, "with --discard"));
    } else if (dryRun()) {
      noEffect(output, "--no-wait", "with --dry-run");
    }
    RescueReport report =
        perform(
            RepairOptions.builder().acceptLoss(acceptLoss),
            job ->
                WalGuard.builder()
                    .listener(event -> printCaptureEvent(output, event))
                    .build()
                    .rescue(
                        database,
                        RescueOptions.builder()
                            .waitForHolders(!noWait)
                            .heal(!noHeal)
                            .generations(generations)
                            .discard(discard)
                            .job(job)
                            .build()));
    output.result(() -> json(report).object(), () -> text(report));
    return switch (report.outcome()) {
      case NOTHING_WAITS, DONE -> Exit.OK;
      case DONE_WITH_DOUBT -> Exit.READ_THE_REPORT;
      case STILL_HELD, NEEDS_CONSENT -> Exit.REFUSED;
    };
  }

  /**
   * Prints at once whether the deleted file has been saved. The rescue then waits for the process
   * that holds the file, so the user has to know whether it is safe to stop that process.
   */
  private void printCaptureEvent(Output output, Event event) {
    if (event.type() == Event.Type.SECURED) {
      announcedSave = true;
    }
    if (event.type() == Event.Type.SECURED || event.type() == Event.Type.CAPTURE_FAILED) {
      output.result(
          () ->
              new Json()
                  .put("database", event.database())
                  .put("event", event.type())
                  .put("message", event.message())
                  .put("location", event.location())
                  .object(),
          () -> List.of(event.message()));
    }
  }

  private String headline(RescueReport report) {
    String done = (report.dryRun() ? "would be " : "") + (discard ? "cleared" : "rescued");
    boolean allLeft =
        report.generations().stream()
            .allMatch(generation -> generation.action() == RescuedGeneration.Action.LEFT);
    boolean mayHaveLost =
        discard
            || report.findings().stream()
                .anyMatch(
                    note ->
                        note.kind() == Finding.Kind.DELETED_WAL
                            || note.kind() == Finding.Kind.CAPTURE_WAITING);
    return switch (report.outcome()) {
      case NOTHING_WAITS ->
          announcedSave
              ? "nothing is left to rescue: another process, such as walguard watch, has dealt with the saved commits"
              : "nothing to rescue: no deleted WAL or database was found";
      case DONE -> done + (mayHaveLost ? "" : ", nothing lost");
      case DONE_WITH_DOUBT ->
          allLeft ? "unchanged" : done + ", with conflicts or doubts to check below";
      case STILL_HELD ->
          "unchanged: " + GuardErrors.processes(report.holders()) + " has not stopped";
      case NEEDS_CONSENT ->
          "unchanged: it needs a repair first, which would lose data or leave it in doubt";
    };
  }

  private List<String> text(RescueReport report) {
    List<String> lines = new ArrayList<>(List.of(report.database() + ": " + headline(report)));
    for (RescuedGeneration generation : report.generations()) {
      lines.add(
          "Earlier WAL or database %s%s: %s%s"
              .formatted(
                  generation.name(),
                  // A saved database that has no WAL has all its rows in its main file.
                  generation.commits() == 0
                      ? ""
                      : ", " + MessageText.count(generation.commits(), "commit"),
                  describe(generation.action()),
                  generation.location().map(folder -> ", saved in " + folder).orElse("")));
      for (TableMerge table : generation.tables()) {
        lines.add(
            "  %s: %d inserted, %d updated, %d deleted, %s%s"
                .formatted(
                    table.table(),
                    table.inserted(),
                    table.updated(),
                    table.deleted(),
                    MessageText.count(table.conflicts(), "conflict"),
                    table.sideTable().map(name -> " (see table " + name + ")").orElse("")));
        RepairReportVerb.addKeyList(
            lines,
            "inserted keys",
            generation.doubts().isEmpty() ? List.of() : table.insertedKeys(),
            table.inserted());
      }
      generation.doubts().forEach(doubt -> lines.add("  " + doubt.replaceAll("\\s+", " ")));
    }
    if (!report.dryRun()
        && report.outcome() == RescueReport.Outcome.DONE_WITH_DOUBT
        && report.generations().stream()
            .flatMap(generation -> generation.tables().stream())
            .anyMatch(table -> table.conflicts() > 0)) {
      lines.add(
          "  To review the conflicts, run: " + MessageText.command("conflicts", report.database()));
    }
    report.repair().ifPresent(account -> lines.addAll(RepairReportVerb.text(account)));
    report.findings().forEach(finding -> lines.add(DoctorVerb.line(finding)));
    String again =
        MessageText.command("rescue", report.database())
            + generations.stream()
                .map(name -> " --generation " + MessageText.quoted(name))
                .collect(Collectors.joining())
            + diskSpaceFlags();
    if (report.outcome() == RescueReport.Outcome.STILL_HELD) {
      lines.add("Next: " + again);
    } else if (report.outcome() == RescueReport.Outcome.NEEDS_CONSENT) {
      lines.add("Next: " + again + " --accept-loss");
    }
    report
        .forensicCopy()
        .ifPresent(
            copy -> lines.add("To go back: " + MessageText.command("undo", report.database())));
    return lines;
  }

  private static Json json(RescueReport report) {
    return new Json()
        .put("database", report.database())
        .put("outcome", report.outcome())
        .put("dryRun", report.dryRun())
        .put("generations", report.generations().stream().map(RescueVerb::json).toList())
        .put("holders", report.holders().stream().map(HoldersVerb::json).toList())
        .put("findings", report.findings().stream().map(DoctorVerb::json).toList())
        .put("repair", report.repair().map(RepairReportVerb::json))
        .put("forensicCopy", report.forensicCopy());
  }

  private static Json json(RescuedGeneration generation) {
    return new Json()
        .put("name", generation.name())
        .put("commits", generation.commits())
        .put("action", generation.action())
        .put("location", generation.location())
        .put(
            "tables",
            generation.tables().stream()
                .map(
                    table ->
                        new Json()
                            .put("table", table.table())
                            .put("inserted", table.inserted())
                            .put("updated", table.updated())
                            .put("deleted", table.deleted())
                            .put("conflicts", table.conflicts())
                            .put("sideTable", table.sideTable())
                            .put("insertedKeys", table.insertedKeys()))
                .toList())
        .put("doubts", generation.doubts());
  }

  private static String describe(RescuedGeneration.Action action) {
    return switch (action) {
      case HEALED -> "put back in place; its program carries on and needs no restart";
      case CHECKPOINTED -> "written to the database by its own program when that program stopped";
      case MERGED_WITHOUT_ANCESTOR -> "merged, but only its new rows";
      case REPLAYED -> "its commits are back in the database";
      case INSTALLED -> "put back as the database";
      case MERGED -> "merged into the database";
      case HELD -> "copied so far, but its program is still running";
      case LEFT -> "not brought back, because it may be unwanted";
      case DISCARDED -> "deleted";
    };
  }
}
