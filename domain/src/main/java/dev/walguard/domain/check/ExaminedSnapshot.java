package dev.walguard.domain.check;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.salvage.EmbeddedDatabase;
import dev.walguard.domain.salvage.FileAnalysis;
import dev.walguard.domain.salvage.FileAnalyzer;
import dev.walguard.domain.salvage.ForeignFormat;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.salvage.RestoredLineEnds;
import dev.walguard.domain.snapshot.SnapshotSource;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Finding;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A temporary copy of a database, with the findings about its damage. Examining it never changes
 * the database.
 */
public final class ExaminedSnapshot implements AutoCloseable {
  private static final String LINE_ENDS_REMOVED_MESSAGE =
      "Bytes are missing from the middle of the file. Its line ends were probably converted from CR LF to LF, as by a transfer in text mode. That cannot be reversed: copy the original again, in binary mode.";

  private final DamageAssessor damageAssessor;
  private final FileAnalyzer fileAnalyzer;
  private final PageFiles pageFiles;
  private final Workspace workspace;
  private final DatabaseFiles db;
  private final List<Finding> findings = new ArrayList<>();
  private @Nullable DamageAssessment assessment;
  private @Nullable FileAnalysis backup;
  private Optional<Finding> unreadable = Optional.empty();
  private Optional<Finding> sidecarFinding = Optional.empty();
  private Optional<Finding> extracted = Optional.empty();
  private Optional<ForeignFormat> foreignFormat = Optional.empty();
  private final List<String> doubts = new ArrayList<>();
  private boolean alone;
  private boolean pagesRestored;
  private Path snapshot;

  ExaminedSnapshot(
      DamageAssessor damageAssessor,
      FileAnalyzer fileAnalyzer,
      PageFiles pageFiles,
      Workspace workspace,
      DatabaseFiles db,
      Path snapshot) {
    this.damageAssessor = damageAssessor;
    this.fileAnalyzer = fileAnalyzer;
    this.pageFiles = pageFiles;
    this.workspace = workspace;
    this.db = db;
    this.snapshot = snapshot;
  }

  public List<Finding> findings() {
    return List.copyOf(findings);
  }

  /** Whether the content could be examined at all. */
  public boolean checked() {
    return unreadable.filter(finding -> !finding.isProblem()).isEmpty();
  }

  /**
   * The command that gets a usable database out of a file that repair will not change, if there is
   * one.
   */
  public Optional<String> nextCommand(Path recoverTo) {
    if (spoilsReservedBytes()) {
      return Optional.of(RepairErrors.recoverForPlainSqliteCommand(db.main(), recoverTo));
    }
    return extracted.isPresent()
        ? Optional.of(RepairErrors.recoverCommand(db.main(), recoverTo))
        : foreignFormat.map(format -> format.command(db.main()));
  }

  public boolean healthy() {
    return unreadable.isEmpty() && findings.stream().noneMatch(Finding::isProblem);
  }

  public boolean empty() {
    return assessment == null && unreadable.isEmpty();
  }

  /** Whether the snapshot is a database in which nothing has been created. */
  public boolean hasNoTables() {
    return assessment != null && assessment.analysis.objects().isEmpty();
  }

  public boolean losesRows() {
    return assessment != null && assessment.analysis.needsSalvage();
  }

  /** Whether the snapshot is the main file alone, because its WAL or journal did not fit it. */
  public boolean mainFileAlone() {
    return alone;
  }

  /**
   * Whether the snapshot is a plain copy of the database's pages, so that some of them can be
   * replaced.
   */
  public boolean isPlainCopy() {
    return !alone && extracted.isEmpty() && !empty();
  }

  /** Whether the snapshot is unreadable, or has pages that no SQL statement could have made. */
  public boolean hasDamagedPages() {
    return assessment == null ? checked() && !empty() : assessment.pagesAreDamaged();
  }

  public boolean isReadable() {
    return assessment != null;
  }

  /** Records that this snapshot has pages from the history in place of this damage. */
  public void notePagesRestored(List<Finding> damage, Optional<String> doubt) {
    pagesRestored = true;
    findings.addAll(0, damage);
    doubt.ifPresent(doubts::add);
  }

  public void addDoubt(String doubt) {
    doubts.add(doubt);
  }

  public void addFindings(List<Finding> more) {
    findings.addAll(more);
  }

  /** The snapshot's file. If the database is healthy, it can be used as it is. */
  public Path snapshot() {
    return snapshot;
  }

  /** Refuses a file that cannot be read as a SQLite database. */
  public void refuseIfUnreadable() throws Refusal {
    if (unreadable.isPresent()) {
      throw RepairErrors.leftAlone(db.main(), unreadable.get());
    }
  }

  /**
   * Refuses unless the file may be repaired in place.
   *
   * @param recoverTo the output file for the {@code recover} command that a refusal suggests
   */
  public void refuseUnlessRepairableInPlace(Path recoverTo) throws Refusal {
    refuseIfUnreadable();
    // A database that had to be extracted is never repaired in place, because the bytes around it
    // may matter to someone.
    if (extracted.isPresent()) {
      String advice =
          " To get it out into a new file, run: " + nextCommand(recoverTo).orElseThrow();
      throw RepairErrors.leftAlone(
          db.main(), Finding.problem(extracted.get().kind(), extracted.get().message() + advice));
    }
    requireMaintainable(recoverTo);
  }

  public void requireMaintainable(Path recoverTo) throws Refusal {
    if (spoilsReservedBytes()) {
      throw RepairErrors.repairWouldSpoilReservedBytes(db.main(), recoverTo);
    }
  }

  /** Whether a repair has to write pages whose reserved bytes it cannot compute. */
  public boolean spoilsReservedBytes() {
    return assessment != null && !assessment.rungs.isEmpty() && !assessment.origin.maintainable();
  }

  /**
   * Refuses unless the snapshot is a database without problems.
   *
   * @param consequence what the refusal means for the user, such as "it was not restored"
   */
  public void requireSound(String consequence) throws Refusal {
    refuseIfUnreadable();
    if (assessment == null) {
      throw RepairErrors.empty(db.main());
    }
    if (!healthy()) {
      throw RepairErrors.notSound(
          db.main(), findings.stream().filter(Finding::isProblem).toList(), consequence);
    }
  }

  @Override
  public void close() {
    if (backup != null) {
      backup.close();
    }
    if (assessment != null) {
      assessment.close();
    }
  }

  void examine(SnapshotSource snapshots, RecoverySources sources, DamageAssessment.Depth depth)
      throws Refusal, IOException {
    SnapshotSource.SidecarState sidecarState = snapshots.sidecarState();
    Optional<Path> extractedFile;
    try (PageFiles.PageFile image = pageFiles.open(snapshot)) {
      if (image.size() == 0) {
        return;
      }
      extractedFile = examineOrExtract(image, sources, depth);
    }
    if (extractedFile.isPresent()) {
      workspace.scratch().discard(snapshot);
      snapshot = extractedFile.get();
      examineSnapshot(sources, depth);
      if (sidecarState.wal() || sidecarState.journal()) {
        doubts.add(
            "The WAL or journal beside the file does not line up with its pages, so rows may be outdated or missing.");
      }
      return;
    }
    // WAL frames have checksums, so a WAL that belongs to the main file cannot break its b-trees.
    // If they are broken, the sidecars may belong to another file.
    boolean broken = assessment == null ? checked() : assessment.analysis.treesBroken();
    boolean suspect =
        assessment != null
            && sidecarState.mainIsNewer()
            && (assessment.pagesAreDamaged() || !assessment.staleIndexes.isEmpty());
    if ((broken || suspect)
        && (sidecarState.wal() || sidecarState.journal())
        && switchToMainFileIfSound(snapshots)) {
      noteSidecar(
          sidecarState.wal() ? Finding.Kind.STALE_WAL : Finding.Kind.STALE_JOURNAL,
          broken && !sidecarState.journal(),
          "The %s beside the database does not belong to it, probably because a backup was copied over the database. The database file itself is undamaged. Until it is repaired, do not open it with another program, which would write that leftover data into it."
              .formatted(sidecarState.wal() ? "WAL" : "journal"));
    } else if (sidecarState.strandedCommits() > 0) {
      noteSidecar(
          Finding.Kind.DAMAGED_WAL,
          /* lossless= */ false,
          "The WAL is damaged, and "
              + sidecarState.strandedCommits()
              + " later commits, the newest changes, cannot be read. Another program that opens the database discards them for good, so run repair first, which keeps a copy.");
    }
  }

  /**
   * Examines the snapshot, or returns a copy of the database inside it if the file is not itself a
   * database. A database whose start was overwritten can look like any other kind of file, so its
   * pages count for more than its first bytes.
   */
  private Optional<Path> examineOrExtract(
      Bytes file, RecoverySources sources, DamageAssessment.Depth depth) throws IOException {

    Optional<RestoredLineEnds> restored = RestoredLineEnds.of(pageFiles, file);
    if (restored.isPresent()) {
      return Optional.of(extract(Extraction.of(restored.get(), pageFiles)));
    }
    Optional<ForeignFormat> format = ForeignFormat.of(file);
    Optional<EmbeddedDatabase> embedded = EmbeddedDatabase.find(pageFiles, file);
    boolean inArchive = embedded.isPresent() && format.filter(ForeignFormat::isArchive).isPresent();
    if (!inArchive && embedded.filter(EmbeddedDatabase::certain).isEmpty()) {
      examineSnapshot(sources, depth);
      if (RestoredLineEnds.seemShortened(pageFiles, file)) {
        findings.add(Finding.note(Finding.Kind.TRUNCATED, LINE_ENDS_REMOVED_MESSAGE));
      }
      if (unreadable.isEmpty() || (embedded.isEmpty() && format.isEmpty())) {
        return Optional.empty();
      }
    }
    findings.clear();
    if (embedded.isPresent() && !inArchive) {
      return Optional.of(extract(Extraction.of(embedded.get())));
    }
    unreadable = format.map(found -> found.finding(db.main()));
    foreignFormat = format;
    unreadable.ifPresent(findings::add);
    return Optional.empty();
  }

  private Path extract(Extraction extraction) throws IOException {
    unreadable = Optional.empty();
    extracted = Optional.of(Finding.problem(Finding.Kind.NOT_A_DATABASE, extraction.cause()));
    findings.add(extracted.get());

    if (!extraction.exact()) {
      doubts.add(
          "The conversion of the line ends cannot be reversed exactly, so values may be wrong. Copy the original again, in binary mode.");
    }
    return workspace.scratch().copyOf(extraction.content(), workspace.progress());
  }

  private void examineSnapshot(RecoverySources sources, DamageAssessment.Depth depth)
      throws IOException {
    try {
      assessment = damageAssessor.assess(workspace, snapshot, sources, depth);
      findings.addAll(assessment.findings);
    } catch (FileAnalysis.Unreadable e) {
      unreadable = Optional.of(e.finding());
      findings.add(e.finding());
    }
  }

  private void noteSidecar(Finding.Kind kind, boolean lossless, String message) {
    sidecarFinding = Optional.of(Finding.damage(kind, "", message, lossless));
    findings.add(0, sidecarFinding.get());
  }

  /**
   * Returns whether the main file is sound without its sidecars. If it is, it replaces the
   * snapshot.
   */
  private boolean switchToMainFileIfSound(SnapshotSource snapshots) throws Refusal, IOException {
    Path alone = snapshots.take(workspace, /* withSidecars= */ false);
    try {
      DamageAssessment withoutSidecars =
          damageAssessor.assess(
              workspace, alone, RecoverySources.NONE, DamageAssessment.Depth.AS_NEEDED);
      if (withoutSidecars.problems().isEmpty() && !withoutSidecars.analysis.objects().isEmpty()) {
        close();
        workspace.scratch().discard(snapshot);
        snapshot = alone;
        assessment = withoutSidecars;
        this.alone = true;
        unreadable = Optional.empty();
        findings.clear();

        findings.addAll(withoutSidecars.findings);
        return true;
      }
      withoutSidecars.close();
    } catch (FileAnalysis.Unreadable e) {
      // The main file is no better alone.
    }
    workspace.scratch().discard(alone);
    return false;
  }

  private void compareWithBackup(DamageAssessment damage, Path file, boolean fill)
      throws Refusal, IOException {
    try {
      backup = fileAnalyzer.analyze(workspace, file, RecoverySources.NONE);
      damage.analysis.compareWith(backup, fill);
    } catch (FileAnalysis.Unreadable e) {
      // An unreadable backup stops the repair only if the user asked to fill rows from it.
      if (fill) {
        throw RepairErrors.leftAlone(file, e.finding());
      }
    }
  }

  /** The assessment and the other facts that a repair starts from. */
  public record RepairInput(
      DamageAssessment assessment,
      Optional<Finding> unfittingSidecar,
      boolean extracted,
      boolean pagesRestored,
      List<String> doubts) {}

  /** How many rows a healthy snapshot has. */
  public long rows() {
    return Objects.requireNonNull(assessment).analysis.rows();
  }

  /** Hands the assessment of a damaged snapshot over to a repair, which then has to close it. */
  public RepairInput handOver(RecoverySources sources) throws Refusal, IOException {
    DamageAssessment damage = Objects.requireNonNull(assessment);
    if (sources.backup().isPresent()) {
      compareWithBackup(damage, sources.backup().get(), sources.fillFromBackup());
    }
    assessment = null;
    return new RepairInput(
        damage, sidecarFinding, extracted.isPresent(), pagesRestored, List.copyOf(doubts));
  }
}
