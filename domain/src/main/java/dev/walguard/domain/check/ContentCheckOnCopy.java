package dev.walguard.domain.check;

import dev.walguard.domain.generation.MainFileHeaders;
import dev.walguard.domain.generation.StrandedSidecars;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Checks a database's content on a private copy, on which damage can be located and full-text
 * indexes can be checked. The database itself is only read, under the locks of an ordinary reader.
 */
public final class ContentCheckOnCopy {
  private static final String STRANDED_SIDECAR_MESSAGE =
      "The file is empty, and SQLite would delete the WAL or journal beside it, which holds the database. Do not open it with any other program. Run: ";

  private static final String SUPERSEDED_HEADER_MESSAGE =
      "The file's own first page is bad, but its WAL or journal has a sound one. That is harmless while the files stay together, and the next program that opens and closes the database repairs it.";

  private final MainFileHeaders mainFileHeaders;
  private final StrandedSidecars strandedSidecars;
  private final WorkspaceOpener workspaceOpener;
  private final SnapshotExaminer snapshotExaminer;
  private final RecoverySourceLoader recoverySourceLoader;
  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;
  private final FileLookup lookup;

  public ContentCheckOnCopy(
      MainFileHeaders mainFileHeaders,
      StrandedSidecars strandedSidecars,
      WorkspaceOpener workspaceOpener,
      SnapshotExaminer snapshotExaminer,
      RecoverySourceLoader recoverySourceLoader,
      LiveDatabaseReader.Factory liveDatabaseReaderFactory,
      FileLookup lookup) {
    this.mainFileHeaders = mainFileHeaders;
    this.strandedSidecars = strandedSidecars;
    this.workspaceOpener = workspaceOpener;
    this.snapshotExaminer = snapshotExaminer;
    this.recoverySourceLoader = recoverySourceLoader;
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
    this.lookup = lookup;
  }

  ContentCheck.Result check(DatabaseFiles db, Progress progress, Optional<Path> workDir)
      throws Refusal, IOException {
    // The examination may take a second copy, of the main file without its sidecars.
    long spaceNeeded = 2 * (lookup.size(db.main()) + lookup.size(db.wal()));
    try (Workspace workspace =
        workspaceOpener
            .open(
                workspaceOpener.temporaryFolder(workDir),
                spaceNeeded,
                /* headroom= */ OptionalLong.of(0),
                progress)
            .replacingNothing()) {
      RecoverySources sources =
          recoverySourceLoader.schemas(workspace, db, /* named= */ Optional.empty());
      try (ExaminedSnapshot examined =
          snapshotExaminer.examine(
              workspace, db, liveDatabaseReaderFactory.create(db), sources, /* thorough= */ true)) {
        List<Finding> findings = new ArrayList<>(examined.findings());
        Path recoverTo = workspaceOpener.recoveryOutput(db);
        Optional<String> nextCommand = examined.nextCommand(recoverTo);
        if (findings.stream().noneMatch(Finding::isProblem)) {
          if (strandedSidecars.find(db).isPresent()) {
            nextCommand = Optional.of(RepairErrors.recoverCommand(db.main(), recoverTo));
            findings.add(
                Finding.problem(
                    Finding.Kind.STRANDED_SIDECAR, STRANDED_SIDECAR_MESSAGE + nextCommand.get()));
          } else if (examined.checked() && !examined.empty() && lacksValidHeader(db)) {
            findings.add(Finding.note(Finding.Kind.SUPERSEDED_HEADER, SUPERSEDED_HEADER_MESSAGE));
          }
        }
        return new ContentCheck.Result(
            examined.checked(), findings, nextCommand, /* beyondRepair= */ false);
      }
    }
  }

  private boolean lacksValidHeader(DatabaseFiles db) throws IOException {
    return mainFileHeaders.read(db.main()).isEmpty();
  }
}
