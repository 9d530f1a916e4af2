package dev.walguard.domain.doctor;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.Ports;
import dev.walguard.domain.check.ContentCheck;
import dev.walguard.domain.follow.DamagedLiveWal;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.StrandedSidecars;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Finding;
import dev.walguard.model.Holders;
import dev.walguard.model.ImmutableDiagnosis;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.Mounts;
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
  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final Progress progress;

  public Doctor(Ports ports, DescriptorCache descriptorCache, Progress progress) {
    this.progress = progress;
    this.ports = ports;
    this.descriptorCache = descriptorCache;
  }

  public Diagnosis diagnose(DatabaseFiles db, Optional<Path> workDir) throws Refusal, IOException {
    Optional<FileFacts> main = ports.lookup().stat(db.main());

    EnvironmentCheck environment = new EnvironmentCheck(ports, db);
    Holders holders = new HolderSearch(ports, descriptorCache).find(db);
    LostFiles lost = lostFiles(db, holders, main.isEmpty());
    List<Finding> findings = new ArrayList<>(lost.findings());
    boolean split = lost.walDamaged() || HolderSearch.reasonToRefuse(db, holders).isPresent();
    BackupFindings backups =
        BackupFindings.of(
            ports,
            descriptorCache,
            db,
            split,
            lost.rescueCommand().filter(command -> lost.hasRows()),
            progress);
    findings.addAll(backups.findings());
    ContentCheck.Result content = new ContentCheck.Result(false, List.of());
    ImmutableDiagnosis.Builder diagnosis =
        describe(db).holders(holders).checked(false).walMode(false);
    if (main.isEmpty()) {
      findings.addAll(withoutMainFile(db, findings, backups.hasWantedBackup(), lost.hasRows()));
    } else {
      try (DescriptorCache.Lease lease = descriptorCache.lease(ports, db.main(), false)) {
        Optional<HeaderReader.DatabaseHeader> header = ports.headerReader().database(lease.file());
        boolean walMode = header.filter(HeaderReader.DatabaseHeader::wal).isPresent();
        header.ifPresent(found -> diagnosis.pageSize(found.pageSize()));
        content = new ContentCheck(ports, descriptorCache, db, progress, split).check(workDir);
        content = new TrialRepair(ports, descriptorCache, db, progress).addTo(content, workDir);
        diagnosis.walMode(walMode).checked(content.checked());
        findings.addAll(content.findings());
        findings.addAll(environment.permissionFindings(main.get()));
        findings.addAll(environment.volumeFindings(walMode));
      }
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
   * The findings about lost files, whether they are still held or saved.
   *
   * @param hasRows whether the rescue brings rows back that are newer than any backup
   * @param walDamaged whether a WAL that is in use was truncated or overwritten
   */
  private record LostFiles(
      List<Finding> findings,
      Optional<String> rescueCommand,
      boolean hasRows,
      boolean walDamaged) {}

  private LostFiles lostFiles(DatabaseFiles db, Holders holders, boolean mainFileMissing)
      throws IOException {
    HeldCopies copies;
    SavedFindings saved;
    try {
      RetiredGenerations retiredGenerations =
          RetiredGenerations.readVerified(ports, descriptorCache, db, holders);
      copies =
          new HeldCopies(
              ports.lookup(),
              ports.files(),
              ports.walReader(),
              holders.holders(),
              retiredGenerations.waiting());
      saved =
          SavedFindings.of(
              db,
              retiredGenerations,
              copies,
              mainFileMissing,
              !holders.retiredSidecars().isEmpty());
    } catch (IOException e) {
      copies =
          new HeldCopies(
              ports.lookup(), ports.files(), ports.walReader(), holders.holders(), List.of());
      saved = SavedFindings.unreadable(e);
    }
    List<Finding> findings =
        new ArrayList<>(new HolderFindings(db, holders, mainFileMissing, copies).list());
    DamagedLiveWal liveWal = new DamagedLiveWal(ports, descriptorCache, db);
    boolean walDamaged = !mainFileMissing && liveWal.exists(true);
    if (walDamaged) {
      findings.add(liveWal.finding());
    }
    boolean held = findings.stream().anyMatch(Finding::isProblem);
    findings.addAll(saved.findings());
    Optional<String> plainRescue =
        Optional.of(MessageText.command("rescue", db.main())).filter(command -> held);
    return new LostFiles(
        findings,
        saved.rescueCommand().or(() -> plainRescue),
        held || saved.lacksRows(),
        walDamaged);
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

  /**
   * The findings for a missing main file. Refuses with "no such file" if the database has left
   * nothing behind.
   */
  private List<Finding> withoutMainFile(
      DatabaseFiles db, List<Finding> earlierFindings, boolean hasBackup, boolean canBeRescued)
      throws Refusal, IOException {
    if (!canBeRescued && new StrandedSidecars(ports, descriptorCache).find(db).isPresent()) {
      return List.of(
          Finding.problem(
              Finding.Kind.STRANDED_SIDECAR,
              "The file is missing, and its WAL or journal is still there. Put the file back before anything opens this path, or SQLite will delete them."));
    }
    if (earlierFindings.stream().noneMatch(Finding::isProblem) && !hasBackup) {
      throw GuardErrors.noSuchFile(db.main());
    }
    return List.of(Finding.problem(Finding.Kind.MISSING, "The file is missing."));
  }
}
