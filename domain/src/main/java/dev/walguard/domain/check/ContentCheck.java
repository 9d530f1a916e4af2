package dev.walguard.domain.check;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.Ports;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.StrandedSidecars;
import dev.walguard.domain.refusal.RecoveryOutput;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.salvage.RecoverySources;
import dev.walguard.domain.salvage.VersionDifferences;
import dev.walguard.domain.snapshot.DiskSpaceCheck;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.domain.snapshot.ReservedBytes;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Checks the integrity of a database's content. SQLite reads the database in place where that
 * changes no file. Anything more, such as locating damage or checking a full-text index, is done on
 * a private copy.
 */
public final class ContentCheck {
  /**
   * The result of a check.
   *
   * @param checked false if the content could not be examined
   * @param nextCommand a command that is a better next step than a plain repair
   * @param beyondRepair whether a repair was tried on a copy, and failed
   */
  public record Result(
      boolean checked, List<Finding> findings, Optional<String> nextCommand, boolean beyondRepair) {
    public Result(boolean checked, List<Finding> findings) {
      this(checked, findings, Optional.empty(), false);
    }

    /** Whether the check found damage that further writes could spread. */
    public boolean structuralDamage() {
      return findings.stream()
          .anyMatch(
              finding ->
                  finding.isProblem()
                      && !Set.of(
                              Finding.Kind.FTS_INDEX,
                              Finding.Kind.CONSTRAINT,
                              Finding.Kind.EMPTY,
                              Finding.Kind.RESERVED_BYTES)
                          .contains(finding.kind()));
    }
  }

  private interface Check {
    IntegrityChecker.Inspection run(IntegrityChecker.Reading reader) throws IOException;
  }

  private static final String STRANDED_SIDECAR_MESSAGE =
      "The file is empty, and SQLite would delete the WAL or journal beside it, which holds the database. Open it with nothing else; run: ";
  private static final String SUPERSEDED_HEADER_MESSAGE =
      "The file's own first page is bad, but its WAL or journal has a sound one. That is no damage as long as they stay together, and the next program that opens and closes the database mends it.";

  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private final Progress progress;
  private final LiveDatabaseReader reader;
  private final boolean split;

  /**
   * Creates a check.
   *
   * @param split whether a process may hold a retired WAL. SQLite must then not open the sidecars
   *     at the path, so only copies are checked
   */
  public ContentCheck(
      Ports ports,
      DescriptorCache descriptorCache,
      DatabaseFiles db,
      Progress progress,
      boolean split) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
    this.progress = progress;
    this.reader = new LiveDatabaseReader(ports, descriptorCache, db);
    this.split = split;
  }

  public Result check(Optional<Path> workDir) throws IOException {
    if (ports.lookup().size(db) == 0) {
      return empty();
    }
    try {
      Optional<IntegrityChecker.Inspection> probeResult =
          inPlace(mode -> ports.tools().integrityChecker().probe(db.main(), mode))
              .filter(ContentCheck::isClean);
      if (probeResult.isPresent()
          && !probeResult.get().hasVirtualTables()
          && !mayHavePageChecksums()
          && fullCheckInPlace().filter(ContentCheck::isClean).isPresent()) {
        return new Result(true, List.of());
      }
      return onCopyOrInPlace(workDir);
    } catch (Refusal busy) {
      return new Result(false, List.of(unchecked("the content", busy.explanation())));
    }
  }

  /** Whether the pages may have checksums, which walguard's own SQLite does not verify. */
  private boolean mayHavePageChecksums() throws IOException {
    try (DescriptorCache.Lease main = descriptorCache.lease(ports, db.main(), false)) {
      return ports.tools().pageFiles().header(main.file()).reservedBytes()
          == ReservedBytes.CHECKSUM_LENGTH;
    }
  }

  /** Runs only the checks whose duration does not grow with the size of the file. */
  public Result probe() throws IOException {
    try {
      return toResult(
          inPlace(mode -> ports.tools().integrityChecker().probe(db.main(), mode)), List.of());
    } catch (Refusal busy) {
      return new Result(false, List.of(unchecked("the content", busy.explanation())));
    }
  }

  private Result onCopyOrInPlace(Optional<Path> workDir) throws Refusal, IOException {
    String reason;
    try {
      return onCopy(workDir.orElse(ports.tools().scratchSpace().temporaryFolder()));
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (IOException e) {
      reason = MessageText.reason(e) + ".";
    } catch (Refusal e) {
      reason = e.explanation();
    }
    return toResult(
        fullCheckInPlace(),
        List.of(unchecked("what needs a private copy, such as full-text indexes", reason)));
  }

  private Result onCopy(Path folder) throws Refusal, IOException {
    DiskSpaceCheck.require(
        ports,
        Map.of(folder, 2 * (ports.lookup().size(db.main()) + ports.lookup().size(db.wal()))),
        OptionalLong.of(0));
    try (ScratchSpace.Scratch scratch = ports.tools().scratchSpace().in(folder)) {
      Workspace workspace = new Workspace(ports.tools(), scratch, progress);
      RecoverySources sources =
          new RecoverySourceLoader(ports, descriptorCache, workspace, db).schemas(Optional.empty());
      try (ExaminedSnapshot examined =
          ExaminedSnapshot.begin(workspace, db, reader, sources, true)) {
        List<Finding> findings = new ArrayList<>(examined.findings());
        Path recoverTo = recoveryOutput();
        Optional<String> cure = examined.nextCommand(recoverTo);
        if (findings.stream().noneMatch(Finding::isProblem)) {
          if (new StrandedSidecars(ports, descriptorCache).find(db).isPresent()) {
            cure = Optional.of(RepairErrors.recoverCommand(db.main(), recoverTo));
            findings.add(
                Finding.problem(
                    Finding.Kind.STRANDED_SIDECAR, STRANDED_SIDECAR_MESSAGE + cure.get()));
          } else if (examined.checked() && !examined.empty() && lacksHeader()) {
            findings.add(Finding.note(Finding.Kind.SUPERSEDED_HEADER, SUPERSEDED_HEADER_MESSAGE));
          }
        }
        return new Result(examined.checked(), findings, cure, false);
      }
    }
  }

  private boolean lacksHeader() throws IOException {
    try (DescriptorCache.Lease main = descriptorCache.lease(ports, db.main(), false)) {
      return ports.headerReader().database(main.file()).isEmpty();
    }
  }

  /**
   * The result for an empty file. SQLite treats such a file as a new database, but the schema
   * recorded in the side folder may show that it had tables.
   */
  private Result empty() {
    boolean hadTables = ports.schemas().read(db).filter(map -> !map.rows().isEmpty()).isPresent();
    return new Result(
        true,
        List.of(
            hadTables
                ? Finding.problem(
                    Finding.Kind.EMPTY,
                    "The file is empty, but had tables when walguard last saw it. Only a backup can bring them back.")
                : Finding.note(
                    Finding.Kind.EMPTY,
                    "The file is empty: either a new database, or one that was cut to nothing.")));
  }

  private Optional<IntegrityChecker.Inspection> fullCheckInPlace() throws Refusal, IOException {
    progress.step("checking", 0, 0);
    return inPlace(mode -> ports.tools().integrityChecker().inspect(db.main(), mode, progress));
  }

  /**
   * Runs a check on the database itself. Returns empty if only a copy can be checked, for example
   * because opening the file would create, change or delete a sidecar.
   */
  private Optional<IntegrityChecker.Inspection> inPlace(Check check) throws Refusal, IOException {
    return reader.read(
        progress,
        false,
        (main, live) -> {
          if (split
              || ports.headerReader().database(main).isEmpty()
              || isLongerThanHeaderDeclares(main)) {
            return Optional.<IntegrityChecker.Inspection>empty();
          }
          Optional<IntegrityChecker.Reading> mode = reader.inPlace(live);
          return mode.isPresent()
              ? Optional.of(check.run(mode.get()))
              : Optional.<IntegrityChecker.Inspection>empty();
        });
  }

  /**
   * Whether the file is longer than its header declares. SQLite would not check the extra pages.
   */
  private boolean isLongerThanHeaderDeclares(OpenFile main) throws IOException {
    FileHeader header = ports.tools().pageFiles().header(main);
    long declared = (long) header.pageCount() * header.pageSize();
    return ports.lookup().size(db.wal()) == 0
        && header.pageCountIsCurrent()
        && declared > 0
        && main.size() > declared;
  }

  private static Result toResult(
      Optional<IntegrityChecker.Inspection> inspection, List<Finding> notes) {
    List<Finding> findings = new ArrayList<>(notes);
    inspection.ifPresent(
        found -> {
          found
              .unchecked()
              .forEach(
                  what ->
                      findings.add(
                          Finding.note(Finding.Kind.UNCHECKED, "Could not check " + what + ".")));
          for (IntegrityChecker.Complaint complaint : found.complaints()) {
            Finding.Kind kind =
                switch (complaint.topic()) {
                  case PAGES -> Finding.Kind.STRUCTURE;
                  case INDEX, ROUNDING -> Finding.Kind.INDEX;
                  case RULE -> Finding.Kind.CONSTRAINT;
                  case FULL_TEXT -> Finding.Kind.FTS_INDEX;
                  case RTREE -> Finding.Kind.RTREE;
                };
            findings.add(
                complaint.topic() == IntegrityChecker.Topic.ROUNDING
                    ? VersionDifferences.roundingNote(complaint.object())
                    : new Finding(
                        Finding.Severity.PROBLEM,
                        kind,
                        Optional.of(complaint.object()).filter(name -> !name.isEmpty()),
                        "SQLite reports: " + complaint.text() + ".",
                        Finding.Remedy.UNKNOWN));
          }
        });
    return new Result(inspection.isPresent(), findings);
  }

  private static boolean isClean(IntegrityChecker.Inspection inspection) {
    return inspection.complaints().isEmpty() && inspection.unchecked().isEmpty();
  }

  private static Finding unchecked(String what, String reason) {
    return Finding.note(Finding.Kind.UNCHECKED, "Could not check " + what + ": " + reason);
  }

  private Path recoveryOutput() throws IOException {
    return RecoveryOutput.suggest(
        ports.lookup(), db, ports.tools().scratchSpace().temporaryFolder());
  }
}
