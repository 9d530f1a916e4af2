package dev.walguard.domain.rescue;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.capture.FolderOwners;
import dev.walguard.domain.check.StructuralDamage;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.OverlayBytes;
import dev.walguard.domain.job.JobRequest;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.domain.snapshot.WorkspaceOpener;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.fs.PathChanges;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Puts a saved database back at a path that has no file, or an empty one. After a crash the path
 * has either the whole database or none. The caller removes the captures only afterwards.
 */
public final class SavedDatabaseWriter {
  private final WorkspaceOpener workspaceOpener;
  private final HolderSearch holderSearch;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final PathChanges pathChanges;
  private final WalReader walReader;
  private final IntegrityChecker integrityChecker;

  public SavedDatabaseWriter(
      WorkspaceOpener workspaceOpener,
      HolderSearch holderSearch,
      FileLookup lookup,
      OpenFiles openFiles,
      PathChanges pathChanges,
      WalReader walReader,
      IntegrityChecker integrityChecker) {
    this.workspaceOpener = workspaceOpener;
    this.holderSearch = holderSearch;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.pathChanges = pathChanges;
    this.walReader = walReader;
    this.integrityChecker = integrityChecker;
  }

  /** Creates the folders that were deleted with the database, with their old owners and modes. */
  void restoreFolders(DatabaseFiles db, RetiredGeneration saved) throws IOException {
    FolderOwners.restore(pathChanges, db, saved.manifest().folders(), owner(saved));
  }

  /**
   * Puts the database back. If it was already damaged when it was saved, it is still put back, and
   * a problem is returned.
   */
  Optional<Finding> write(JobRequest job, RetiredGeneration saved) throws Refusal, IOException {
    DatabaseFiles db = job.db();
    try (OpenFile main =
            saved.main().isPresent()
                ? openFiles.open(saved.main().get().file(), /* writable= */ false)
                : null;
        OpenFile wal = openFiles.open(saved.wal(), /* writable= */ false);
        Workspace workspace = workspaceOpener.open(db.folder(), job.progress())) {
      Bytes base = main == null ? Bytes.NONE : main;
      Optional<JournalReader.Overlay> commits = walReader.ofWal(wal);
      Bytes content = commits.isPresent() ? new OverlayBytes(base, commits.get()) : base;
      workspaceOpener.requireRoom(db.folder(), content.size(), job.options().headroom());
      Path file = workspace.scratch().copyOf(content, job.progress());
      boolean damaged =
          StructuralDamage.isIn(
              integrityChecker.inspect(file, IntegrityChecker.Reading.COPY, job.progress()));
      Ownership owner = owner(saved);
      removeEmptyFile(db);
      workspace.scratch().publish(file, db.main(), owner);
      pathChanges.setOwnership(db.main(), owner);
      return Optional.of(
              Finding.problem(
                  Finding.Kind.STRUCTURE,
                  "The database is back as it was saved, but it is damaged. Run: "
                      + MessageText.command("doctor", db.main())))
          .filter(unused -> damaged);
    }
  }

  /**
   * Removes an empty main file and its sidecars, and refuses if they are in use or have content.
   * SQLite leaves an empty file behind when it opens a path that has none.
   */
  private void removeEmptyFile(DatabaseFiles db) throws Refusal, IOException {
    List<Holder> holders =
        holderSearch.scanOnce(db).stream()
            .filter(holder -> holder.writable() && !holder.retired())
            .toList();
    if (!holders.isEmpty()) {
      throw RepairErrors.held(db, holders);
    }
    if (lookup.size(db) > 0) {
      throw RepairErrors.changedMeanwhile(db);
    }
    for (Path empty : List.of(db.shm(), db.wal(), db.journal(), db.main())) {
      pathChanges.remove(empty);
    }
  }

  /**
   * The owner to give the restored file. An earlier release did not record the owner in the
   * manifest, but gave the capture's files to that owner.
   */
  private Ownership owner(RetiredGeneration saved) throws IOException {
    Optional<Ownership> ofCapture = lookup.stat(saved.wal()).map(FileFacts::ownership);
    return saved.manifest().owner().or(() -> ofCapture).orElse(Ownership.PRIVATE);
  }
}
