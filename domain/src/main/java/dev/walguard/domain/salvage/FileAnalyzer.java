package dev.walguard.domain.salvage;

import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.engine.SchemaReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.runtime.Workers;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Analyzes a copy of a database page by page, without SQLite's b-tree code, so that it works on a
 * damaged file.
 */
public final class FileAnalyzer {
  private final PageFiles pageFiles;
  private final SchemaReader schemaReader;
  private final IntegrityChecker integrityChecker;
  private final Workers workers;

  public FileAnalyzer(
      PageFiles pageFiles,
      SchemaReader schemaReader,
      IntegrityChecker integrityChecker,
      Workers workers) {
    this.pageFiles = pageFiles;
    this.schemaReader = schemaReader;
    this.integrityChecker = integrityChecker;
    this.workers = workers;
  }

  /** Analyzes the file. The caller must close the result. */
  public FileAnalysis analyze(Workspace workspace, Path file, RecoverySources sources)
      throws FileAnalysis.Unreadable, IOException {
    PageFiles.PageFile pageFile = pageFiles.open(file);
    try {
      return new FileAnalysis(
          pageFiles, schemaReader, integrityChecker, workers, workspace, file, pageFile, sources);
    } catch (FileAnalysis.Unreadable | IOException | RuntimeException e) {
      pageFile.close();
      throw e;
    }
  }
}
