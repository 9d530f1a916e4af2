package dev.walguard.domain.repair;

import dev.walguard.domain.MessageText;
import dev.walguard.model.Finding;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Names the options of a repair or recovery that made no difference to its result. */
final class IneffectiveOptions {
  private IneffectiveOptions() {}

  static List<Finding> notes(
      RepairOptions options,
      RepairReport report,
      boolean consentNeeded,
      boolean forceNeeded,
      boolean canRestoreFillSource) {
    List<String> notes = new ArrayList<>();
    boolean recovery = report.output().isPresent();
    if (report.account().tables().stream().allMatch(table -> table.rowsFromBackup() == 0)) {
      options
          .fillFrom()
          .ifPresent(backup -> notes.add(nothingFilled(report, backup, canRestoreFillSource)));
    }
    boolean schemaDamaged =
        report.findings().stream()
            .anyMatch(
                finding ->
                    finding.kind() == Finding.Kind.SCHEMA || finding.kind() == Finding.Kind.HEADER);
    if (options.schemaFrom().isPresent() && !schemaDamaged) {
      notes.add(
          "--schema-from had no effect: nothing was taken from that file, because it only replaces what damage has destroyed.");
    }
    if (options.acceptLoss() && !consentNeeded) {
      notes.add(
          "--accept-loss had no effect: "
              + (recovery ? "writing a new file does not need it." : "nothing is lost."));
    }
    if (options.force() && !forceNeeded) {
      notes.add("--force had no effect: no earlier failures stood in the way.");
    }
    if (options.workDir().isPresent() && recovery) {
      notes.add("--work-dir had no effect: a recovery works in the folder of its output.");
    }
    return notes.stream().map(note -> Finding.note(Finding.Kind.NO_EFFECT, note)).toList();
  }

  private static String nothingFilled(RepairReport report, Path backup, boolean canRestore) {
    String start = "--fill-from had no effect: no row was taken from " + backup + ". ";
    if (!canRestore) {
      return start + "That file does not exist, or is the database itself.";
    }
    if (report.account().lossless()) {
      return start
          + "It only replaces rows that damage has destroyed, and there are none. Rows that a DELETE, a cascade or a migration removed are NOT brought back. Copy those with SQL from a copy of the backup, or go back to the whole backup and give up what was written since: "
          + MessageText.command("restore", report.database(), "--from", backup);
    }
    return start + "It only replaces rows on destroyed pages, and had none of those.";
  }
}
