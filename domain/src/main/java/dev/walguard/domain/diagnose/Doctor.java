package dev.walguard.domain.diagnose;

import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.Admission;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.Keeper;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.Refusals;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Finding;
import dev.walguard.model.Holders;
import dev.walguard.model.ImmutableDiagnosis;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.FileFacts;
import dev.walguard.ports.Headers;
import dev.walguard.ports.Mounts;
import dev.walguard.ports.Watch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Diagnoses a database. It leaves every file as found, and creates nothing beside them. */
public final class Doctor {
  private final Ports ports;
  private final Keeper keeper;
  private final Watch watch;

  public Doctor(Ports ports, Keeper keeper, Watch watch) {
    this.watch = watch;
    this.ports = ports;
    this.keeper = keeper;
  }

  public Diagnosis diagnose(DatabaseFiles db, Optional<Path> workDir) throws Refusal, IOException {
    Optional<FileFacts> main = ports.lookup().stat(db.main());

    Surroundings surroundings = new Surroundings(ports, db);
    Holders holders = new HolderSearch(ports, keeper).find(db);
    List<Finding> findings = new ArrayList<>(surroundings.holders(holders));
    Surroundings.Waiting waiting = surroundings.retired(keeper, holders);
    findings.addAll(waiting.findings());
    boolean split = HolderSearch.objection(db, holders).isPresent();
    BackupFindings backups = BackupFindings.of(ports, keeper, db, split, waiting.anyDue(), watch);
    findings.addAll(backups.findings());
    ImmutableDiagnosis.Builder diagnosis =
        describe(db).holders(holders).checked(false).walMode(false);
    if (main.isEmpty()) {
      findings.addAll(withoutMainFile(db, findings, backups.wantedBackup()));
    } else {
      try (Keeper.Lease lease = keeper.lease(ports, db.main(), false)) {
        Optional<Headers.DatabaseHeader> header = ports.headers().database(lease.file());
        boolean walMode = header.filter(Headers.DatabaseHeader::wal).isPresent();
        header.ifPresent(found -> diagnosis.pageSize(found.pageSize()));
        Content.Result content = new Content(ports, keeper, db, watch, split).check(workDir);
        diagnosis.walMode(walMode).checked(content.checked());
        findings.addAll(content.findings());
        findings.addAll(surroundings.rights(main.get()));
        findings.addAll(surroundings.volume(walMode));
      }
    }
    if (backups.emptied()) {
      // That note asks whether the database is new, which the side folder has answered.
      findings.removeIf(finding -> finding.kind() == Finding.Kind.EMPTY && !finding.isProblem());
    }
    findings.sort(Comparator.comparing(Finding::severity));
    return diagnosis
        .findings(findings)
        .nextCommand(
            NextStep.after(db, findings, waiting.anyDue(), backups.newestWillDo())
                .or(backups::wayBack))
        .build();
  }

  private ImmutableDiagnosis.Builder describe(DatabaseFiles db) throws IOException {
    ImmutableDiagnosis.Builder diagnosis =
        ImmutableDiagnosis.builder()
            .database(db.main())
            .size(ports.lookup().size(db.main()))
            .walSize(ports.lookup().size(db.wal()))
            .fileSystem(ports.mounts().of(db.main()).map(Mounts.Mount::type));
    ports.lookup().space(db.main()).ifPresent(space -> diagnosis.freeSpace(space.free()));
    return diagnosis;
  }

  /** A missing file is worth a diagnosis only if it has left something behind. */
  private List<Finding> withoutMainFile(DatabaseFiles db, List<Finding> soFar, boolean hasBackup)
      throws Refusal, IOException {
    if (new Admission(ports, keeper).strandedSidecar(db).isPresent()) {
      return List.of(
          Finding.problem(
              Finding.Kind.STRANDED_SIDECAR,
              "The file is missing, and its WAL or journal is still there. Put the file back before anything opens this path, or SQLite will delete them."));
    }
    if (soFar.stream().noneMatch(Finding::isProblem) && !hasBackup) {
      throw Refusals.noSuchFile(db.main());
    }
    return List.of(Finding.problem(Finding.Kind.MISSING, "The file is missing."));
  }
}
