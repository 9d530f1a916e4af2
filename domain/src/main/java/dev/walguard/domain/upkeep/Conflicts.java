package dev.walguard.domain.upkeep;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.changes.ContentSaver;
import dev.walguard.domain.changes.CopiedStates;
import dev.walguard.domain.changes.RevertPolicy;
import dev.walguard.domain.changes.RevertTransaction;
import dev.walguard.domain.check.SideTableFinder;
import dev.walguard.domain.job.JobFiles;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Cause;
import dev.walguard.model.ConflictChoice;
import dev.walguard.model.ConflictReport;
import dev.walguard.model.SetAsideRow;
import dev.walguard.ports.engine.SideTables;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Shows the rows that were set aside, and keeps one version of each, for {@code walguard
 * conflicts}.
 */
public final class Conflicts {
  /**
   * The reasons that are stored with a row whose deletion was set aside start with one of these.
   */
  private static final List<String> DELETIONS =
      List.of("the deleted WAL deleted this row", RevertPolicy.WOULD_DELETE);

  private final SideTableFinder sideTableFinder;
  private final SideTables sideTables;
  private final CopiedStates copiedStates;
  private final ContentSaver contentSaver;
  private final RevertTransaction revertTransaction;
  private final WorkspaceOpener workspaceOpener;
  private final JobFiles jobFiles;

  public Conflicts(
      SideTableFinder sideTableFinder,
      SideTables sideTables,
      CopiedStates copiedStates,
      ContentSaver contentSaver,
      RevertTransaction revertTransaction,
      WorkspaceOpener workspaceOpener,
      JobFiles jobFiles) {
    this.sideTableFinder = sideTableFinder;
    this.sideTables = sideTables;
    this.copiedStates = copiedStates;
    this.contentSaver = contentSaver;
    this.revertTransaction = revertTransaction;
    this.workspaceOpener = workspaceOpener;
    this.jobFiles = jobFiles;
  }

  /**
   * Reads a private copy, so that it creates nothing beside the database. Returns how many rows
   * there are.
   */
  public long list(JobRequest job, Optional<String> table, Consumer<SetAsideRow> sink)
      throws Refusal, IOException {
    List<SideTables.SideTable> sides = find(job, table);
    if (sides.isEmpty()) {
      return 0;
    }
    AtomicLong count = new AtomicLong();
    try (Workspace workspace = open(job)) {
      Path copy = copiedStates.copyOf(workspace, job.db().main());
      for (SideTables.SideTable side : sides) {
        sideTables.rows(
            copy, side, Conflicts::isDeletion, sink.andThen(row -> count.incrementAndGet()));
      }
    }
    return count.get();
  }

  /** The version that is not kept may exist nowhere else, so the content is saved first. */
  public ConflictReport resolve(JobRequest job, ConflictChoice choice) throws Refusal, IOException {
    DatabaseFiles db = job.db();
    List<SideTables.SideTable> sides = find(job, choice.table());
    if (choice.row().isPresent() && sides.size() > 1) {
      throw Refusal.badInput(
          "A row's number is not enough. Name one of these with --table: "
              + sides.stream().map(SideTables.SideTable::name).collect(Collectors.joining(", "))
              + ".");
    }
    List<SideTables.Resolution> resolutions =
        sides.stream()
            .map(
                side ->
                    new SideTables.Resolution(
                        side, choice.row(), choice.keep() == ConflictChoice.Keep.SET_ASIDE))
            .toList();
    revertTransaction.requireWritable(db);
    try (Workspace workspace = open(job)) {
      Path present = copiedStates.copyOf(workspace, db.main());
      SideTables.Result result =
          sideTables.resolve(
              copiedStates.copyOf(workspace, present),
              resolutions,
              Conflicts::isDeletion,
              job.progress());
      if (result.resolved() == 0 && (choice.row().isPresent() || choice.table().isPresent())) {
        throw Refusal.badInput(
            "No such row was set aside. To see those that were, run: "
                + MessageText.command("conflicts", db.main()));
      }
      Optional<Path> replaced = Optional.empty();
      if (!job.dryRun() && result.resolved() > 0) {
        replaced = Optional.of(contentSaver.save(job, present, jobFiles.mainFile(db).ownership()));
        revertTransaction.requireWritable(db);
        result = sideTables.resolve(db.main(), resolutions, Conflicts::isDeletion, job.progress());
      }
      return new ConflictReport(
          db.main(), job.dryRun(), result.resolved(), result.remaining(), replaced);
    } catch (SideTables.Rejected rejected) {
      throw new Refusal(
          Cause.IO,
          "The set-aside version cannot be kept, because "
              + rejected.getMessage()
              + ". Nothing was changed.");
    }
  }

  private List<SideTables.SideTable> find(JobRequest job, Optional<String> table)
      throws Refusal, IOException {
    jobFiles.mainFile(job.db());
    return sideTableFinder.find(job.db(), job.progress()).stream()
        .filter(
            side ->
                table.isEmpty()
                    || table.get().equalsIgnoreCase(side.name())
                    || table.get().equalsIgnoreCase(side.table().orElse("")))
        .toList();
  }

  private Workspace open(JobRequest job) throws IOException {
    return workspaceOpener.open(
        workspaceOpener.temporaryFolder(job.db().workDir()), job.progress());
  }

  private static boolean isDeletion(String reason) {
    return DELETIONS.stream().anyMatch(reason::startsWith);
  }
}
