package dev.walguard.domain.check;

import dev.walguard.domain.salvage.FileAnalysis;
import dev.walguard.domain.salvage.FileAnalyzer;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.salvage.VersionDifferences;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.runtime.Workers;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Assesses one copy of a database, with walguard's own page analysis and with SQLite's integrity
 * check.
 */
public final class DamageAssessor {
  private final FileAnalyzer fileAnalyzer;
  private final VersionDifferences.Factory versionDifferencesFactory;
  private final PageFiles pageFiles;
  private final IntegrityChecker integrityChecker;
  private final FastCheck fastCheck;
  private final Workers workers;

  public DamageAssessor(
      FileAnalyzer fileAnalyzer,
      VersionDifferences.Factory versionDifferencesFactory,
      PageFiles pageFiles,
      IntegrityChecker integrityChecker,
      FastCheck fastCheck,
      Workers workers) {
    this.fileAnalyzer = fileAnalyzer;
    this.versionDifferencesFactory = versionDifferencesFactory;
    this.pageFiles = pageFiles;
    this.integrityChecker = integrityChecker;
    this.fastCheck = fastCheck;
    this.workers = workers;
  }

  /** Assesses the copy. The caller must close the result. */
  public DamageAssessment assess(
      Workspace workspace, Path file, RecoverySources sources, DamageAssessment.Depth depth)
      throws FileAnalysis.Unreadable, IOException {
    Workers.Task<IntegrityChecker.Inspection> check =
        () -> {
          workspace.progress().step("checking", 0, 0);
          return workspace.mayReplaceDatabase()
              ? integrityChecker.inspect(file, IntegrityChecker.Reading.COPY, workspace.progress())
              : fastCheck.inspectCopy(file, workspace.progress());
        };
    try (Workers.Pending<IntegrityChecker.Inspection> parallelCheck =
            depth == DamageAssessment.Depth.VERIFYING ? workers.start(check) : null;
        // The checks leave the disk idle, so a copy that is expected to be sound is synced
        // meanwhile.
        Workers.Pending<Path> sync =
            parallelCheck == null ? null : workers.start(() -> workspace.flush(file))) {
      FileAnalysis analysis = fileAnalyzer.analyze(workspace, file, sources);
      try {
        DamageAssessment assessment =
            new DamageAssessment(
                file,
                analysis,
                FileOrigin.of(pageFiles, analysis.bytes(), analysis.header()),
                versionDifferencesFactory.create(workspace, file, analysis));
        assessment.checkPageChecksums(pageFiles);
        if (sync != null) {
          sync.join();
        }
        if (assessment.sqliteCanHelp(depth)) {
          assessment.addComplaints(parallelCheck == null ? check.call() : parallelCheck.join());
          assessment.checkFullText(integrityChecker, workspace.progress());
        }
        assessment.collectFindingsAndSteps();
        return assessment;
      } catch (IOException | RuntimeException e) {
        analysis.close();
        throw e;
      }
    }
  }
}
