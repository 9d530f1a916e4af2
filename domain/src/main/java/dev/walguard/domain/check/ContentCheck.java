package dev.walguard.domain.check;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.generation.MainFileHeaders;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.rot.AuditResult;
import dev.walguard.domain.rot.PageAudit;
import dev.walguard.domain.snapshot.ReservedBytes;
import dev.walguard.model.Finding;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.store.SchemaMaps;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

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
      this(checked, findings, Optional.empty(), /* beyondRepair= */ false);
    }

    /** Whether the check found damage that further writes could spread. */
    public boolean structuralDamage() {
      return StructuralDamage.isAmong(findings);
    }
  }

  private final SideTableFinder sideTableFinder;
  private final PageAudit pageAudit;
  private final InPlaceCheck inPlaceCheck;
  private final MainFileHeaders mainFileHeaders;
  private final ContentCheckOnCopy contentCheckOnCopy;
  private final FileLookup lookup;
  private final SchemaMaps schemaMaps;

  public ContentCheck(
      SideTableFinder sideTableFinder,
      PageAudit pageAudit,
      InPlaceCheck inPlaceCheck,
      MainFileHeaders mainFileHeaders,
      ContentCheckOnCopy contentCheckOnCopy,
      FileLookup lookup,
      SchemaMaps schemaMaps) {
    this.sideTableFinder = sideTableFinder;
    this.pageAudit = pageAudit;
    this.inPlaceCheck = inPlaceCheck;
    this.mainFileHeaders = mainFileHeaders;
    this.contentCheckOnCopy = contentCheckOnCopy;
    this.lookup = lookup;
    this.schemaMaps = schemaMaps;
  }

  /**
   * Checks everything.
   *
   * @param split whether a process may hold a retired WAL. SQLite must then not open the sidecars
   *     at the path, so only copies are checked
   */
  public Result check(DatabaseFiles db, Progress progress, boolean split, Optional<Path> workDir)
      throws IOException {
    if (lookup.size(db) == 0) {
      return empty(db);
    }
    Result structure = checkStructure(db, progress, split, workDir);
    return split ? structure : withAudit(db, progress, structure);
  }

  /**
   * Returns a note if rows were set aside in the database. That is no damage, so a failure to find
   * out is ignored.
   */
  public List<Finding> openConflicts(DatabaseFiles db, Progress progress) {
    try {
      return sideTableFinder.describe(db, progress);
    } catch (Refusal | IOException e) {
      return List.of();
    }
  }

  /** Adds what the hashes in the database's history show, if it has one. */
  private Result withAudit(DatabaseFiles db, Progress progress, Result structure)
      throws IOException {
    List<Finding> findings = new ArrayList<>(structure.findings);
    Optional<String> nextCommand = structure.nextCommand;
    try {
      Optional<AuditResult> audit = pageAudit.ofLive(db, progress);
      if (audit.isPresent()) {
        findings.addAll(0, audit.get().damageFindings());
        if (findings.stream().noneMatch(Finding::isProblem)) {
          nextCommand =
              audit.get().damageEntries().stream()
                  .findFirst()
                  .map(entry -> AuditResult.revertCommand(db.main(), entry));
        } else if (!audit.get().damaged().isEmpty()) {
          nextCommand = Optional.empty();
        }
        findings.addAll(audit.get().otherFindings(db.main()));
      }
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (IOException e) {
      findings.add(unchecked("the pages against the history", MessageText.reason(e) + "."));
    } catch (Refusal busy) {
      findings.add(unchecked("the pages against the history", busy.explanation()));
    }
    return new Result(structure.checked, findings, nextCommand, structure.beyondRepair);
  }

  private Result checkStructure(
      DatabaseFiles db, Progress progress, boolean split, Optional<Path> workDir)
      throws IOException {
    try {
      Optional<IntegrityChecker.Inspection> probeResult =
          inPlaceCheck.probe(db, progress, split).filter(IntegrityChecker.Inspection::isClean);
      if (probeResult.isPresent()
          && !probeResult.get().hasVirtualTables()
          && !mayHavePageChecksums(db)
          && inPlaceCheck
              .inspect(db, progress, split)
              .filter(IntegrityChecker.Inspection::isClean)
              .isPresent()) {
        return new Result(/* checked= */ true, List.of());
      }
      return onCopyOrInPlace(db, progress, split, workDir);
    } catch (Refusal busy) {
      return new Result(
          /* checked= */ false, List.of(unchecked("the content", busy.explanation())));
    }
  }

  /** Whether the pages may have checksums, which walguard's own SQLite does not verify. */
  private boolean mayHavePageChecksums(DatabaseFiles db) throws IOException {
    return mainFileHeaders.readAsFound(db.main()).reservedBytes() == ReservedBytes.CHECKSUM_LENGTH;
  }

  /** Runs only the checks whose duration does not grow with the size of the file. */
  public Result probe(DatabaseFiles db, Progress progress, boolean split) throws IOException {
    try {
      return toResult(inPlaceCheck.probe(db, progress, split), List.of());
    } catch (Refusal busy) {
      return new Result(
          /* checked= */ false, List.of(unchecked("the content", busy.explanation())));
    }
  }

  private Result onCopyOrInPlace(
      DatabaseFiles db, Progress progress, boolean split, Optional<Path> workDir)
      throws Refusal, IOException {
    String reason;
    try {
      return contentCheckOnCopy.check(db, progress, workDir);
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (IOException e) {
      reason = MessageText.reason(e) + ".";
    } catch (Refusal e) {
      reason = e.explanation();
    }
    return toResult(
        inPlaceCheck.inspect(db, progress, split),
        List.of(unchecked("what needs a private copy, such as full-text indexes", reason)));
  }

  /**
   * The result for an empty file. SQLite treats such a file as a new database, but the schema
   * recorded in the side folder may show that it had tables.
   */
  private Result empty(DatabaseFiles db) {
    boolean hadTables = schemaMaps.read(db).filter(map -> !map.rows().isEmpty()).isPresent();
    return new Result(
        /* checked= */ true,
        List.of(
            hadTables
                ? Finding.problem(
                    Finding.Kind.EMPTY,
                    "The file is empty, but had tables when walguard last saw it. Only a backup can bring them back.")
                : Finding.note(
                    Finding.Kind.EMPTY,
                    "The file is empty: either a new database, or one that was cut to nothing.")));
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
          found
              .complaints()
              .forEach(complaint -> findings.add(StructuralDamage.findingOf(complaint)));
        });
    return new Result(inspection.isPresent(), findings);
  }

  private static Finding unchecked(String what, String reason) {
    return Finding.note(Finding.Kind.UNCHECKED, "Could not check " + what + ": " + reason);
  }
}
