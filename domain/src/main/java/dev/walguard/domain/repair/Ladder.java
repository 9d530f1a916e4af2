package dev.walguard.domain.repair;

import dev.walguard.domain.Bench;
import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.salvage.Anatomy;
import dev.walguard.domain.salvage.Digest;
import dev.walguard.domain.salvage.DoubtedRows;
import dev.walguard.domain.salvage.Sources;
import dev.walguard.model.Account;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.Rung;
import dev.walguard.ports.EngineFailure;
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

/** Climbs from a damaged copy to a sound one. A rung is kept only if every row is accounted for. */
public final class Ladder {
  private static final int MAX_STEPS = 16;

  /** A rung did not help. Unlike other I/O failures, this one says something about the damage. */
  static final class NoUse extends IOException {
    private static final long serialVersionUID = 1;

    NoUse(String why) {
      super(why);
    }
  }

  /** The top of the ladder. {@code notes} are what could not be checked there. */
  public record Climb(Path file, List<Rung> rungs, Account account, List<Finding> notes) {}

  private final Bench workspace;
  private final Path database;
  private final Books accountBuilder = new Books();
  private final List<Rung> climbed = new ArrayList<>();
  private final DoubtedRows doubtedRows = new DoubtedRows();
  private final Set<String> rebuiltIndexes = new LinkedHashSet<>();

  Ladder(Bench workspace, Path database) {
    this.workspace = workspace;
    this.database = database;
  }

  void setSidecarAside(Finding finding) {
    climbed.add(Rung.SET_WAL_ASIDE);
    if (finding.remedy() != Finding.Remedy.LOSSLESS) {
      accountBuilder.doubt(finding.message());
    }
  }

  void extracted() {
    climbed.add(Rung.EXTRACT);
  }

  void doubt(String sentence) {
    accountBuilder.doubt(sentence);
  }

  /** Closes the examination, and discards each copy once it has a better one. */
  Climb repair(Examination start) throws Refusal, IOException {
    // New checksums would hide the only sign that a value has changed.
    start.wrongChecksums.stream()
        .filter(finding -> finding.remedy() == Finding.Remedy.LOSSY)
        .forEach(finding -> accountBuilder.doubt(finding.message()));
    Examination current = start;
    try {
      while (!current.rungs.isEmpty()) {
        Examination done = current;
        current = nextAfter(done);
        done.close();
        if (!current.file.equals(done.file)) {
          workspace.scratch().discard(done.file);
        }
      }
      if (climbed.isEmpty()) {
        throw RepairRefusals.ladderFailed(
            database, Cause.FTS_INDEX, current.problems().get(0).message());
      }
      return finish(current);
    } finally {
      current.close();
    }
  }

  private Climb finish(Examination top) throws Refusal, IOException {
    for (String index : rebuiltIndexes) {
      if (top.versionDifferences.mayReject(index)) {
        accountBuilder.doubt(rebuiltByAnotherVersion(index, top.analysis));
      }
    }
    Account account = accountBuilder.close(workspace, top);
    if (top.analysis.objects().isEmpty() && !account.lossless()) {
      throw RepairRefusals.ladderFailed(
          database, Cause.CORRUPT, "no table and no row of it could be found.");
    }
    workspace.tools().sqlRepairs().tryWriting(top.file);
    return new Climb(
        top.file,
        List.copyOf(climbed),
        account,
        top.findings.stream().filter(finding -> !finding.isProblem()).toList());
  }

  private static String rebuiltByAnotherVersion(String index, Anatomy result) {
    boolean fullText =
        result.virtualTables().stream().anyMatch(table -> table.name().equals(index));
    return "Index %s is rebuilt by %s, and %s, which wrote the database, may compute some of its entries differently. Before the application uses the database, run %s on that index with the application's own SQLite."
        .formatted(
            index,
            result.versions().ownName(),
            result.versions().writerName(),
            fullText ? "the full-text command 'rebuild'" : "REINDEX");
  }

  private Examination nextAfter(Examination current) throws Refusal, IOException {
    StringJoiner failures = new StringJoiner("; ", "", ".");
    Cause cause = Cause.CORRUPT;
    for (Rung rung : climbed.size() < MAX_STEPS ? current.rungs : List.<Rung>of()) {
      try {
        Rungs rungs = new Rungs(workspace, current, doubtedRows);
        Step step = rungs.run(rung);
        current.origin.applyTo(workspace.tools().images(), step.file(), workspace.watch());
        Examination next = verify(current, step);
        step.entries().accept(accountBuilder);
        rebuiltIndexes.addAll(rungs.rebuiltIndexes());
        climbed.add(rung);
        return next;
      } catch (NoUse e) {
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
    String left =
        current.problems().stream().findFirst().map(problem -> " " + problem.message()).orElse("");
    throw RepairRefusals.ladderFailed(
        database,
        cause,
        failures.setEmptyValue("it is still damaged after " + MAX_STEPS + " steps.") + left);
  }

  private Examination verify(Examination before, Step step) throws IOException {
    String fault;
    try {
      Examination after =
          Examination.of(workspace, step.file(), Sources.NONE, Examination.Depth.VERIFYING);
      Optional<String> found = fault(before, step, after);
      if (found.isEmpty()) {
        return after;
      }
      after.close();
      fault = found.get();
    } catch (Anatomy.Unreadable e) {
      fault = "its result cannot be read";
    }
    workspace.scratch().discard(step.file());
    throw new NoUse(fault);
  }

  private static Optional<String> fault(Examination before, Step step, Examination after) {
    Map<String, Digest> digests = after.analysis.digests();
    for (Map.Entry<String, Digest> table : step.expected().entrySet()) {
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
