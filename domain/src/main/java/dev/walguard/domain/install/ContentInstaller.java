package dev.walguard.domain.install;

import dev.walguard.domain.BestEffort;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.store.DamageRecords;
import dev.walguard.ports.store.RepairRecords;
import dev.walguard.ports.store.SidecarLinkStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Installs new content in a locked database with an {@link InPlaceInstaller}, and keeps the side
 * folder's records in step with that.
 */
public final class ContentInstaller {
  /** The facts about a file that change when it is written to or replaced. */
  record ContentStamp(FileId id, long size, long modified) {}

  private final UndoPoints undoPoints;
  private final InPlaceInstaller.Factory inPlaceInstallerFactory;
  private final FileLookup lookup;
  private final SidecarLinkStore linkStore;
  private final DamageRecords damageRecords;
  private final PageFiles pageFiles;
  private final RepairRecords repairRecords;

  public ContentInstaller(
      UndoPoints undoPoints,
      InPlaceInstaller.Factory inPlaceInstallerFactory,
      FileLookup lookup,
      SidecarLinkStore linkStore,
      DamageRecords damageRecords,
      PageFiles pageFiles,
      RepairRecords repairRecords) {
    this.undoPoints = undoPoints;
    this.inPlaceInstallerFactory = inPlaceInstallerFactory;
    this.lookup = lookup;
    this.linkStore = linkStore;
    this.damageRecords = damageRecords;
    this.pageFiles = pageFiles;
    this.repairRecords = repairRecords;
  }

  /** The stamps of the main file, the WAL and the journal. */
  List<Optional<ContentStamp>> stamps(DatabaseFiles db) throws IOException {
    List<Optional<ContentStamp>> stamps = new ArrayList<>();
    for (Path path : List.of(db.main(), db.wal(), db.journal())) {
      stamps.add(
          lookup.stat(path).map(file -> new ContentStamp(file.id(), file.size(), file.modified())));
    }
    return stamps;
  }

  /**
   * Sets the result's change counter and schema cookie above the database's, so that connections
   * that were idle during the job discard their cached pages and schema.
   */
  void raiseHeaderCounters(LockedDatabase locked, Path result, int cookieStep) throws IOException {
    FileHeader old = pageFiles.header(locked.fileSet().content(/* withSidecars= */ true));
    try (PageFiles.PageFile image = pageFiles.open(result)) {
      FileHeader header = pageFiles.header(image);
      int counter = old.changeCounter() + 1;
      pageFiles.writeHeader(
          result,
          header.toBuilder()
              .changeCounter(counter)
              .validFor(counter)
              .schemaCookie(old.schemaCookie() + cookieStep)
              .pageCount(
                  header.pageCountIsCurrent()
                      ? header.pageCount()
                      : (int) (image.size() / header.pageSize()))
              .build());
    }
  }

  /** Installs the content of the file {@code result}, and clears the records of earlier damage. */
  void installFile(LockedDatabase locked, Path result, Path forensicCopy, boolean keepSidecars)
      throws Refusal, IOException {
    try (PageFiles.PageFile content = pageFiles.open(result)) {
      install(locked, content, forensicCopy, keepSidecars);
    }
    forgetDamage(locked);
  }

  /**
   * Installs the content of a forensic copy, and then its exact files. Returns the failure if only
   * the second step failed.
   */
  Optional<IOException> installExactly(
      LockedDatabase locked, DatabaseFileSet original, Path forensicCopy)
      throws Refusal, IOException {
    InPlaceInstaller installer =
        install(
            locked,
            original.content(/* withSidecars= */ true),
            forensicCopy,
            /* keepSidecars= */ true);
    try {
      installer.restoreSidecars(original);
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(e);
    }
  }

  /**
   * Clears the records of damage and of failed repairs. Stale records do no harm, so a failure to
   * clear them does not fail the job.
   */
  void forgetDamage(LockedDatabase locked) {
    BestEffort.run(
        () -> {
          damageRecords.clear(locked.job().db());
          repairRecords.setAttempts(locked.job().db(), locked.ownership(), Optional.empty());
        });
  }

  private InPlaceInstaller install(
      LockedDatabase locked, Bytes content, Path forensicCopy, boolean keepSidecars)
      throws Refusal, IOException {
    DatabaseFiles db = locked.job().db();
    locked.job().progress().step("installing", 0, 0);
    if (!stamps(db).equals(locked.files().stamps())) {
      throw RepairErrors.changedMeanwhile(db);
    }
    // The WAL at the path is in the forensic copy and is about to be removed. Remove its hard links
    // too, or they would make it look like a lost WAL.
    for (SidecarLinkStore.LinkPair links : linkStore.list(db)) {
      if (lookup.pathRefersTo(db.wal(), links.wal())) {
        linkStore.remove(links);
      }
    }
    Optional<Path> earlier = undoPoints.find(db, locked.fileSet());
    InPlaceInstaller installer =
        inPlaceInstallerFactory.create(db, locked.files().main(), locked.ownership());
    try {
      undoPoints.begin(db, locked.ownership(), forensicCopy, earlier);
      installer.install(locked.fileSet(), keepSidecars, content);
    } catch (IOException e) {
      undoPoints.finish(db, locked.ownership(), earlier);
      throw e;
    }
    undoPoints.finish(db, locked.ownership(), Optional.of(forensicCopy));
    return installer;
  }
}
