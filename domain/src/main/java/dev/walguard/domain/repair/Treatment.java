package dev.walguard.domain.repair;

import dev.walguard.domain.Bench;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.salvage.Anatomy;
import dev.walguard.domain.salvage.Sources;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableAccount;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.pages.Images;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** From a snapshot to a verified result on scratch. It never touches the database. */
public final class Treatment implements AutoCloseable {
  private final Bench bench;
  private final DatabaseFiles db;
  private final List<Finding> findings = new ArrayList<>();
  private @Nullable Examination examination;
  private @Nullable Anatomy backup;
  private Optional<Finding> unreadable = Optional.empty();
  private Optional<Finding> sidecar = Optional.empty();
  private boolean alone;
  private Path snapshot;

  private Treatment(Bench bench, DatabaseFiles db, Path snapshot) {
    this.bench = bench;
    this.db = db;
    this.snapshot = snapshot;
  }

  /** Takes a snapshot and examines it. {@code thorough} names all damage, not only the first. */
  public static Treatment begin(
      Bench bench, DatabaseFiles db, Snapshots snapshots, Sources sources, boolean thorough)
      throws Refusal, IOException {
    Treatment treatment = new Treatment(bench, db, snapshots.take(bench, true));
    try {
      treatment.examine(
          snapshots, sources, thorough ? Examination.Depth.THOROUGH : Examination.Depth.AS_NEEDED);
      return treatment;
    } catch (Refusal | IOException | RuntimeException e) {
      treatment.close();
      throw e;
    }
  }

  public List<Finding> findings() {
    return List.copyOf(findings);
  }

  /** Whether the content could be examined at all. */
  public boolean checked() {
    return unreadable.filter(finding -> !finding.isProblem()).isEmpty();
  }

  boolean healthy() {
    return unreadable.isEmpty() && findings.stream().noneMatch(Finding::isProblem);
  }

  public boolean empty() {
    return examination == null && unreadable.isEmpty();
  }

  boolean losesRows() {
    return examination != null && examination.anatomy.needsSalvage();
  }

  /** Whether the result is the main file without its sidecars. */
  boolean mainFileAlone() {
    return alone;
  }

  /** The snapshot, which is the result if the database is healthy. */
  Path snapshot() {
    return snapshot;
  }

  void refuseLookAlikes() throws Refusal {
    if (unreadable.isPresent()) {
      throw RepairRefusals.leftAlone(db.main(), unreadable.get());
    }
  }

  /** For a copy that is only of use if nothing is wrong with it. */
  void requireSound(String consequence) throws Refusal {
    refuseLookAlikes();
    if (examination == null) {
      throw RepairRefusals.empty(db.main());
    }
    if (!healthy()) {
      throw RepairRefusals.notSound(
          db.main(), findings.stream().filter(Finding::isProblem).toList(), consequence);
    }
  }

  public Ladder.Climb climb(Sources sources) throws Refusal, IOException {
    refuseLookAlikes();
    Examination start = Objects.requireNonNull(examination);
    Ladder ladder = new Ladder(bench, db.main());
    sidecar.ifPresent(ladder::setSidecarAside);
    if (healthy()) {
      return new Ladder.Climb(
          snapshot,
          List.of(),
          ImmutableAccount.builder().rowsBack(start.anatomy.rows()).build(),
          List.of());
    }
    if (sources.backup().isPresent()) {
      compareWithBackup(start, sources.backup().get(), sources.fill());
    }
    examination = null;
    return ladder.climb(start);
  }

  @Override
  public void close() {
    if (backup != null) {
      backup.close();
    }
    if (examination != null) {
      examination.close();
    }
  }

  private void examine(Snapshots snapshots, Sources sources, Examination.Depth depth)
      throws Refusal, IOException {
    try (Images.Image image = bench.tools().images().open(snapshot)) {
      if (image.size() == 0) {
        return;
      }
    }
    try {
      examination = Examination.of(bench, snapshot, sources, depth);
      findings.addAll(examination.findings);
    } catch (Anatomy.Unreadable e) {
      unreadable = Optional.of(e.finding());
      findings.add(e.finding());
    }
    Snapshots.Beside beside = snapshots.beside();
    // Frames have checksums, so a WAL of the main file's own cannot break its trees.
    boolean broken = examination == null ? checked() : examination.anatomy.treesBroken();
    boolean suspect =
        examination != null
            && beside.mainIsNewer()
            && (examination.pagesAreDamaged() || !examination.staleIndexes.isEmpty());
    if ((broken || suspect) && (beside.wal() || beside.journal()) && isSoundAlone(snapshots)) {
      noteSidecar(
          beside.wal() ? Finding.Kind.STALE_WAL : Finding.Kind.STALE_JOURNAL,
          broken && !beside.journal(),
          "The %s does not fit this file, which is sound without it; a backup was probably restored beside it. Any other program that opens the database writes it into the file."
              .formatted(beside.wal() ? "WAL" : "journal"));
    } else if (beside.strandedCommits() > 0) {
      noteSidecar(
          Finding.Kind.DAMAGED_WAL,
          false,
          "The WAL is damaged, and "
              + beside.strandedCommits()
              + " commits behind the damage cannot be read. Any other program that opens the database discards them.");
    }
  }

  private void noteSidecar(Finding.Kind kind, boolean lossless, String message) {
    sidecar = Optional.of(Finding.damage(kind, "", message, lossless));
    findings.add(0, sidecar.get());
  }

  /** If the main file is sound without its sidecars, that becomes the snapshot. */
  private boolean isSoundAlone(Snapshots snapshots) throws Refusal, IOException {
    Path alone = snapshots.take(bench, false);
    try {
      Examination without = Examination.of(bench, alone, Sources.NONE, Examination.Depth.AS_NEEDED);
      if (without.problems().isEmpty() && !without.anatomy.objects().isEmpty()) {
        close();
        bench.scratch().discard(snapshot);
        snapshot = alone;
        examination = without;
        this.alone = true;
        unreadable = Optional.empty();
        findings.clear();

        findings.addAll(without.findings);
        return true;
      }
      without.close();
    } catch (Anatomy.Unreadable e) {
      // The main file is no better alone.
    }
    bench.scratch().discard(alone);
    return false;
  }

  private void compareWithBackup(Examination start, Path file, boolean fill)
      throws Refusal, IOException {
    try {
      backup = Anatomy.of(bench, file, Sources.NONE);
      start.anatomy.compareWith(backup, fill);
    } catch (Anatomy.Unreadable e) {
      throw RepairRefusals.leftAlone(file, e.finding());
    }
  }
}
