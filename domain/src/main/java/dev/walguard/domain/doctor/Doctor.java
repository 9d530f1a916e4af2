package dev.walguard.domain.doctor;

import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.MainFileHeaders;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RefusalPolicy;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Finding;
import dev.walguard.model.Holders;
import dev.walguard.model.ImmutableDiagnosis;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Diagnoses a database for {@code walguard doctor}. It changes no file, and creates nothing beside
 * the database.
 */
public final class Doctor {
  private final MainFileHeaders mainFileHeaders;
  private final HolderSearch holderSearch;
  private final ContentCheck contentCheck;
  private final TrialRepair trialRepair;
  private final EnvironmentCheck environmentCheck;
  private final LostFileCheck lostFileCheck;
  private final BackupCheck backupCheck;

  public Doctor(
      MainFileHeaders mainFileHeaders,
      HolderSearch holderSearch,
      ContentCheck contentCheck,
      TrialRepair trialRepair,
      EnvironmentCheck environmentCheck,
      LostFileCheck lostFileCheck,
      BackupCheck backupCheck) {
    this.mainFileHeaders = mainFileHeaders;
    this.holderSearch = holderSearch;
    this.contentCheck = contentCheck;
    this.trialRepair = trialRepair;
    this.environmentCheck = environmentCheck;
    this.lostFileCheck = lostFileCheck;
    this.backupCheck = backupCheck;
  }

  public Diagnosis diagnose(DatabaseFiles db, Progress progress, Optional<Path> workDir)
      throws Refusal, IOException {
    return diagnose(db, progress, workDir, /* full= */ true);
  }

  /** Leaves out the checks whose duration grows with the size of the file. */
  public Diagnosis diagnoseQuickly(DatabaseFiles db, Progress progress)
      throws Refusal, IOException {
    return diagnose(db, progress, Optional.empty(), /* full= */ false);
  }

  private Diagnosis diagnose(
      DatabaseFiles db, Progress progress, Optional<Path> workDir, boolean full)
      throws Refusal, IOException {
    Optional<FileFacts> main = environmentCheck.mainFile(db);

    Holders holders = holderSearch.find(db);
    LostFiles lost = lostFileCheck.check(db, holders, main.isEmpty());
    List<Finding> findings = new ArrayList<>(lost.findings());
    boolean split = lost.walDamaged() || RefusalPolicy.reasonToRefuse(db, holders).isPresent();
    BackupFindings backups =
        backupCheck.check(
            db, split, lost.rescueCommand().filter(command -> lost.hasRows()), progress);
    findings.addAll(backups.findings());
    ContentCheck.Result content = new ContentCheck.Result(/* checked= */ false, List.of());
    ImmutableDiagnosis.Builder diagnosis =
        environmentCheck.describe(db).holders(holders).checked(false).walMode(false);
    if (main.isEmpty()) {
      findings.addAll(
          lostFileCheck.withoutMainFile(db, findings, backups.hasWantedBackup(), lost.hasRows()));
    } else {
      Optional<FileHeader> header = mainFileHeaders.read(db.main());
      boolean walMode = header.filter(FileHeader::wal).isPresent();
      header.ifPresent(found -> diagnosis.pageSize(found.pageSize()));
      content =
          full
              ? trialRepair.addTo(
                  db, progress, contentCheck.check(db, progress, split, workDir), workDir)
              : contentCheck.probe(db, progress, split);
      if (!full && header.isEmpty() && main.get().size() > 0) {
        findings.add(
            Finding.problem(
                Finding.Kind.HEADER,
                "The first bytes of the file are not those of a SQLite database. It may be damaged, encrypted, or another kind of file. Keep it: its rows may still be there."));
      }
      diagnosis.walMode(walMode).checked(content.checked());
      findings.addAll(content.findings());
      if (content.checked() && !content.structuralDamage()) {
        findings.addAll(contentCheck.openConflicts(db, progress));
      }
      findings.addAll(environmentCheck.permissionFindings(db, main.get()));
      findings.addAll(environmentCheck.volumeFindings(db, walMode));
    }
    if (backups.emptied()) {
      // Drop the note that the empty file may be a new database: the side folder shows that it is
      // not.
      findings.removeIf(finding -> finding.kind() == Finding.Kind.EMPTY && !finding.isProblem());
    }
    findings.sort(Comparator.comparing(Finding::severity));
    return diagnosis
        .findings(findings)
        .nextCommand(nextCommand(db, findings, lost, backups, content))
        .build();
  }

  /**
   * Chooses the command to run next. A rescue comes first, because its data exists only in a
   * process or a capture.
   */
  private static Optional<String> nextCommand(
      DatabaseFiles db,
      List<Finding> findings,
      LostFiles lost,
      BackupFindings backups,
      ContentCheck.Result content) {
    return lost.rescueCommand()
        .or(() -> NextStep.after(db, findings, backups.shouldRestoreNewest(), content))
        .or(backups::wayBack);
  }
}
