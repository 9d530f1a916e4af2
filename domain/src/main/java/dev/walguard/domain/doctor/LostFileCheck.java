package dev.walguard.domain.doctor;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.follow.DamagedLiveWal;
import dev.walguard.domain.generation.StrandedSidecars;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGenerationReader;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.model.Finding;
import dev.walguard.model.Holders;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds, for a diagnosis, the files of a database that have lost their paths, whether a process
 * still holds them or they are saved.
 */
public final class LostFileCheck {
  private final RetiredGenerationReader retiredGenerationReader;
  private final DamagedLiveWal damagedLiveWal;
  private final StrandedSidecars strandedSidecars;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final WalReader walReader;

  public LostFileCheck(
      RetiredGenerationReader retiredGenerationReader,
      DamagedLiveWal damagedLiveWal,
      StrandedSidecars strandedSidecars,
      FileLookup lookup,
      OpenFiles openFiles,
      WalReader walReader) {
    this.retiredGenerationReader = retiredGenerationReader;
    this.damagedLiveWal = damagedLiveWal;
    this.strandedSidecars = strandedSidecars;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.walReader = walReader;
  }

  LostFiles check(DatabaseFiles db, Holders holders, boolean mainFileMissing) throws IOException {
    HeldCopies copies;
    SavedFindings saved;
    try {
      RetiredGenerations retiredGenerations = retiredGenerationReader.readVerified(db, holders);
      copies =
          new HeldCopies(
              lookup, openFiles, walReader, holders.holders(), retiredGenerations.waiting());
      saved =
          SavedFindings.of(
              db,
              retiredGenerations,
              copies,
              mainFileMissing,
              !holders.retiredSidecars().isEmpty());
    } catch (IOException e) {
      copies = new HeldCopies(lookup, openFiles, walReader, holders.holders(), List.of());
      saved = SavedFindings.unreadable(e);
    }
    List<Finding> findings =
        new ArrayList<>(new HolderFindings(db, holders, mainFileMissing, copies).list());

    boolean walDamaged = !mainFileMissing && damagedLiveWal.exists(db, /* verify= */ true);
    if (walDamaged) {
      findings.add(damagedLiveWal.finding(db));
    }
    boolean held = findings.stream().anyMatch(Finding::isProblem);
    findings.addAll(saved.findings());
    Optional<String> plainRescue =
        Optional.of(MessageText.command("rescue", db.main())).filter(command -> held);
    return new LostFiles(
        findings,
        saved.rescueCommand().or(() -> plainRescue),
        held || saved.lacksRows(),
        walDamaged);
  }

  /**
   * The findings for a missing main file. Refuses with "no such file" if the database has left
   * nothing behind.
   */
  List<Finding> withoutMainFile(
      DatabaseFiles db, List<Finding> earlierFindings, boolean hasBackup, boolean canBeRescued)
      throws Refusal, IOException {
    if (!canBeRescued && strandedSidecars.find(db).isPresent()) {
      return List.of(
          Finding.problem(
              Finding.Kind.STRANDED_SIDECAR,
              "The file is missing, and its WAL or journal is still there. Put the file back before anything opens this path, or SQLite will delete them."));
    }
    if (earlierFindings.stream().noneMatch(Finding::isProblem) && !hasBackup) {
      throw GuardErrors.noSuchDatabase(db.main());
    }
    return List.of(Finding.problem(Finding.Kind.MISSING, "The file is missing."));
  }
}
