package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.domain.MessageText;
import dev.walguard.model.CopyReport;
import dev.walguard.model.ImmutableRepairOptions;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.StoredBackup;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Implements {@code walguard backup}, which takes, lists and verifies the backups of databases. */
@Command(
    description =
        "Take a verified snapshot of a database, which may be in use. Or list or verify its backups.",
    footer = {
      "  walguard backup app.db --keep 14",
      "  walguard backup /srv --backup-dir /mnt/backups",
      "  walguard backup app.db --verify",
      "  walguard backup app.db --output - | gzip > monday.db.gz"
    })
final class BackupVerb extends JobVerb {
  @Parameters(
      index = "1..*",
      paramLabel = "MORE",
      description = "More databases. A folder, here or as DB, stands for those in it.")
  private List<Path> more = new ArrayList<>();

  @Option(names = "--keep", paramLabel = "N", description = "How many backups to keep. Default: 7.")
  private int keep = RepairOptions.defaults().keepBackups();

  @Option(
      names = "--backup-dir",
      paramLabel = "DIR",
      description =
          "Keep this backup and all later ones in this folder, instead of beside the database.")
  private @Nullable Path backupDir;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "NEW",
      description = "Write one new file there, or with - to standard output.")
  private @Nullable Path target;

  @Option(names = "--list", description = "List the backups, the newest first.")
  private boolean list;

  @Option(
      names = "--verify",
      description =
          "List the backups, and compare each with its checksums. Exit 1 if any is damaged.")
  private boolean verify;

  @Override
  int run(Output output) throws SQLException, IOException {
    Path file = target;
    if (file != null && (list || verify || backupDir != null || !more.isEmpty())) {
      output.error(
          Optional.empty(),
          "--output takes one database, and does not go with --list, --verify or --backup-dir.");
      return Exit.USAGE;
    }
    if (file != null) {
      noEffect(output, "--keep", "with --output: that file is never deleted automatically");
    } else if (keep < 1) {
      output.error(Optional.empty(), "--keep must be at least 1.");
      return Exit.USAGE;
    }
    if (file != null && file.toString().equals("-")) {
      return toStandardOutput(output);
    }
    if (file != null || !dryRun()) {
      noEffect(output, "--work-dir", "here: a backup is prepared beside its destination");
    }
    if (file != null) {
      return report(
          output, perform(options(), options -> WalGuard.create().backup(database, file, options)));
    }
    return DatabaseArguments.forEach(
        Stream.concat(Stream.of(database), more.stream()).toList(),
        output,
        each ->
            list || verify
                ? list(output, each)
                : report(
                    output,
                    perform(options(), options -> WalGuard.create().backup(each, options))));
  }

  private ImmutableRepairOptions.Builder options() {
    return RepairOptions.builder()
        .keepBackups(Math.max(1, keep))
        .backupDir(Optional.ofNullable(backupDir));
  }

  private static int report(Output output, CopyReport report) {
    return report(
        output,
        report,
        "backed up to",
        (report.certain() ? "is sound, and " : "") + "would be backed up to");
  }

  /** The snapshot is verified before its first byte is written. */
  private int toStandardOutput(Output output) throws SQLException, IOException {
    Path folder =
        Files.createTempDirectory(
            workDir().orElseGet(() -> Path.of(System.getProperty("java.io.tmpdir"))),
            ".walguard-scratch-");
    Path file = folder.resolve("backup.db");
    try {
      CopyReport report =
          perform(options(), options -> WalGuard.create().backup(database, file, options));
      report.notes().forEach(finding -> output.note(finding.message()));
      if (!report.dryRun()) {
        Files.copy(file, new FileOutputStream(java.io.FileDescriptor.out));
      }
      return report.certain() ? Exit.OK : Exit.READ_THE_REPORT;
    } finally {
      Files.deleteIfExists(file);
      Files.deleteIfExists(folder);
    }
  }

  private int list(Output output, Path each) throws SQLException {
    List<StoredBackup> backups =
        perform(options(), options -> WalGuard.create().backups(each, options, verify));
    if (backups.isEmpty()) {
      output.note(each + " has no backup.");
    }
    for (StoredBackup backup : backups) {
      output.result(
          () ->
              new Json()
                  .put("database", each.toAbsolutePath())
                  .put("backup", backup.folder())
                  .put("time", backup.time())
                  .put("bytes", backup.bytes())
                  .put("doubtful", backup.doubtful())
                  .put("held", backup.held())
                  .put("whole", backup.whole())
                  .object(),
          () ->
              List.of(
                  "%s  %9s  %s%s%s%s"
                      .formatted(
                          StoreVerb.formatLocalTime(backup.time()),
                          MessageText.bytes(backup.bytes()),
                          backup.whole().map(whole -> whole ? "whole  " : "DAMAGED  ").orElse(""),
                          backup.folder(),
                          backup.doubtful() ? "  [doubtful]" : "",
                          backup.held() ? "  [kept out of rotation]" : "")));
    }
    boolean good =
        !backups.isEmpty() && backups.stream().allMatch(backup -> backup.whole().orElse(true));
    return good || !verify ? Exit.OK : Exit.READ_THE_REPORT;
  }
}
