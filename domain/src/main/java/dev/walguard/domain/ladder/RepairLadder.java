package dev.walguard.domain.ladder;

import dev.walguard.domain.check.DamageAssessment;
import dev.walguard.domain.check.DamageAssessor;
import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.salvage.DoubtedRows;
import dev.walguard.domain.salvage.FileAnalysis;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.salvage.RowDigest;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Account;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.Rung;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.format.PageFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Repairs a damaged copy of a database one step at a time, until no step applies any more.
 *
 * <p>{@link DamageAssessment} lists the steps that may help, and {@link RepairSteps} carries one
 * out. Its result is kept only if every table has the expected rows and no schema object has gone.
 * The public API calls a step a {@link Rung}.
 */
public final class RepairLadder {
  private static final int MAX_STEPS = 16;

  /**
   * Thrown when a step did not help, so that the next one is tried. Unlike other I/O failures, it
   * is caused by the damage and not by the system.
   */
  static final class StepFailed extends IOException {
    private static final long serialVersionUID = 1;

    StepFailed(String why) {
      super(why);
    }
  }

  /**
   * The repaired copy.
   *
   * @param rungs the steps that were kept, in order
   * @param notes the findings about the copy that are not problems, such as what could not be
   *     checked
   */
  public record RepairResult(Path file, List<Rung> rungs, Account account, List<Finding> notes) {}

  private final DamageAssessor damageAssessor;
  private final PageFiles pageFiles;
  private final IntegrityChecker integrityChecker;
  private final SqlRepairs sqlRepairs;
  private final Workspace workspace;
  private final Path database;
  private final AccountBuilder accountBuilder;
  private final List<Rung> keptSteps = new ArrayList<>();
  private final DoubtedRows doubtedRows = new DoubtedRows();
  private final Set<String> rebuiltIndexes = new LinkedHashSet<>();

  RepairLadder(
      DamageAssessor damageAssessor,
      PageFiles pageFiles,
      IntegrityChecker integrityChecker,
      SqlRepairs sqlRepairs,
      Workspace workspace,
      Path database) {
    this.damageAssessor = damageAssessor;
    this.pageFiles = pageFiles;
    this.integrityChecker = integrityChecker;
    this.sqlRepairs = sqlRepairs;
    this.workspace = workspace;
    this.database = database;
    this.accountBuilder = new AccountBuilder(sqlRepairs);
  }

  public void recordSidecarSetAside(Finding finding) {
    keptSteps.add(Rung.SET_WAL_ASIDE);
    if (finding.remedy() != Finding.Remedy.LOSSLESS) {
      accountBuilder.addDoubt(finding.message());
    }
  }

  public void recordRestoredPages() {
    keptSteps.add(Rung.RESTORE_PAGES);
  }

  public void recordExtraction() {
    keptSteps.add(Rung.EXTRACT);
  }

  public void addDoubt(String sentence) {
    accountBuilder.addDoubt(sentence);
  }

  /**
   * Runs the steps. It closes {@code start}, and discards each copy as soon as a step has produced
   * a better one.
   */
  public RepairResult repair(DamageAssessment start) throws Refusal, IOException {
    // Record these as doubts first, because rewriting the checksums hides the only sign that a
    // value has changed.
    start.wrongChecksums.stream()
        .filter(finding -> finding.remedy() == Finding.Remedy.LOSSY)
        .forEach(finding -> accountBuilder.addDoubt(finding.message()));
    DamageAssessment current = start;
    try {
      while (!current.rungs.isEmpty()) {
        DamageAssessment previous = current;
        current = runNextStep(previous);
        previous.close();
        if (!current.file.equals(previous.file)) {
          workspace.scratch().discard(previous.file);
        }
      }
      if (keptSteps.isEmpty()) {
        throw RepairErrors.ladderFailed(
            database, Cause.FTS_INDEX, current.problems().get(0).message());
      }
      return finish(current);
    } finally {
      current.close();
    }
  }

  private RepairResult finish(DamageAssessment last) throws Refusal, IOException {
    for (String index : rebuiltIndexes) {
      if (last.versionDifferences.mayReject(index)) {
        accountBuilder.addDoubt(rebuiltByAnotherVersion(index, last.analysis));
      }
    }
    Account account = accountBuilder.build(workspace.progress(), last);
    if (last.analysis.objects().isEmpty() && !account.lossless()) {
      throw RepairErrors.ladderFailed(
          database, Cause.CORRUPT, "no table and no row of it could be found.");
    }
    sqlRepairs.tryWriting(last.file);
    return new RepairResult(
        last.file,
        List.copyOf(keptSteps),
        account,
        last.findings.stream().filter(finding -> !finding.isProblem()).toList());
  }

  private static String rebuiltByAnotherVersion(String index, FileAnalysis result) {
    boolean fullText =
        result.virtualTables().stream().anyMatch(table -> table.name().equals(index));
    return "Index %s is rebuilt by %s, and %s, which wrote the database, may compute some of its entries differently. Before the application uses the database, run %s on that index with the application's own SQLite."
        .formatted(
            index,
            result.versions().ownName(),
            result.versions().writerName(),
            fullText ? "the full-text command 'rebuild'" : "REINDEX");
  }

  /**
   * Tries the applicable steps in order, and returns the assessment of the first result that passes
   * verification.
   */
  private DamageAssessment runNextStep(DamageAssessment current) throws Refusal, IOException {
    StringJoiner failures = new StringJoiner("; ", "", ".");
    Cause cause = Cause.CORRUPT;
    for (Rung rung : keptSteps.size() < MAX_STEPS ? current.rungs : List.<Rung>of()) {
      try {
        RepairSteps steps =
            new RepairSteps(
                pageFiles, integrityChecker, sqlRepairs, workspace, current, doubtedRows);
        StepResult step = steps.run(rung);
        current.origin.applyTo(pageFiles, step.file(), workspace.progress());
        DamageAssessment next = verify(current, step);
        step.accountUpdate().accept(accountBuilder);
        rebuiltIndexes.addAll(steps.rebuiltIndexes());
        keptSteps.add(rung);
        return next;
      } catch (StepFailed e) {
        failures.add(rung.code() + ": " + e.getMessage());
      } catch (EngineFailure e) {
        Cause why = Classifier.ofSystemFailure(e);
        if (EnumSet.of(Cause.DISK_FULL, Cause.IO, Cause.LOCKED, Cause.READ_ONLY).contains(why)) {
          throw e;
        }
        cause = why == Cause.MISSING_EXTENSION ? why : cause;
        failures.add(rung.code() + ": " + e.getMessage());
      }
    }
    String remainingProblem =
        current.problems().stream().findFirst().map(problem -> " " + problem.message()).orElse("");
    throw RepairErrors.ladderFailed(
        database,
        cause,
        failures.setEmptyValue("it is still damaged after " + MAX_STEPS + " steps.")
            + remainingProblem);
  }

  private DamageAssessment verify(DamageAssessment before, StepResult step) throws IOException {
    String failure;
    try {
      DamageAssessment after =
          damageAssessor.assess(
              workspace, step.file(), RecoverySources.NONE, DamageAssessment.Depth.VERIFYING);
      Optional<String> found = verificationFailure(before, step, after);
      if (found.isEmpty()) {
        return after;
      }
      after.close();
      failure = found.get();
    } catch (FileAnalysis.Unreadable e) {
      failure = "its result cannot be read";
    }
    workspace.scratch().discard(step.file());
    throw new StepFailed(failure);
  }

  private static Optional<String> verificationFailure(
      DamageAssessment before, StepResult step, DamageAssessment after) {
    Map<String, RowDigest> digests = after.analysis.digests();
    for (Map.Entry<String, RowDigest> table : step.expected().entrySet()) {
      if (!table.getValue().equals(digests.get(table.getKey()))) {
        return Optional.of("it changed the rows of " + table.getKey());
      }
    }
    if (!after.analysis.objects().containsAll(before.analysis.objects())) {
      return Optional.of("it changed the schema");
    }
    return after.problems().equals(before.problems())
        ? Optional.of("the damage is still there")
        : Optional.empty();
  }
}
