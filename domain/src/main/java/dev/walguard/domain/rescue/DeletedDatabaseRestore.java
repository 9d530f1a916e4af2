package dev.walguard.domain.rescue;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.Ports;
import dev.walguard.domain.capture.FolderOwners;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.OverlayBytes;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.RepairErrors;
import dev.walguard.domain.retired.RetiredGeneration;
import dev.walguard.domain.snapshot.DiskSpaceCheck;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.Progress;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Puts a saved database back at a path that has no file, or an empty one. After a crash the path
 * has either the whole database or none. The caller removes the captures only afterwards.
 */
final class DeletedDatabaseRestore {
  private final Ports ports;
  private final DescriptorCache descriptorCache;
  private final DatabaseFiles db;
  private final Progress progress;

  DeletedDatabaseRestore(
      Ports ports, DescriptorCache descriptorCache, DatabaseFiles db, Progress progress) {
    this.ports = ports;
    this.descriptorCache = descriptorCache;
    this.db = db;
    this.progress = progress;
  }

  /** Creates the folders that were deleted with the database, with their old owners and modes. */
  void restoreFolders(RetiredGeneration saved) throws IOException {
    FolderOwners.restore(ports.paths(), db, saved.manifest().folders(), owner(saved));
  }

  /**
   * Puts the database back. If it was already damaged when it was saved, it is still put back, and
   * a problem is returned.
   */
  Optional<Finding> run(RetiredGeneration saved, OptionalLong headroom)
      throws Refusal, IOException {
    try (OpenFile main =
            saved.main().isPresent() ? ports.files().open(saved.main().get().file(), false) : null;
        OpenFile wal = ports.files().open(saved.wal(), false);
        ScratchSpace.Scratch scratch = ports.tools().scratchSpace().in(db.folder())) {
      Bytes base = main == null ? Bytes.NONE : main;
      Optional<JournalReader.Overlay> commits = ports.walReader().ofWal(wal);
      Bytes content = commits.isPresent() ? new OverlayBytes(base, commits.get()) : base;
      DiskSpaceCheck.require(ports, Map.of(db.folder(), content.size()), headroom);
      Path file = scratch.copyOf(content, progress);
      boolean damaged =
          ports
              .tools()
              .integrityChecker()
              .inspect(file, IntegrityChecker.Reading.COPY, progress)
              .structuralDamage();
      Ownership owner = owner(saved);
      removeEmptyFile();
      scratch.publish(file, db.main(), owner);
      ports.paths().setOwnership(db.main(), owner);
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
  private void removeEmptyFile() throws Refusal, IOException {
    List<Holder> holders =
        new HolderSearch(ports, descriptorCache)
            .scanOnce(db).stream()
                .filter(holder -> holder.writable() && !holder.retired())
                .toList();
    if (!holders.isEmpty()) {
      throw RepairErrors.held(db, holders);
    }
    if (ports.lookup().size(db) > 0) {
      throw RepairErrors.changedMeanwhile(db);
    }
    for (Path empty : List.of(db.shm(), db.wal(), db.journal(), db.main())) {
      ports.paths().remove(empty);
    }
  }

  /**
   * The owner to give the restored file. An earlier release did not record the owner in the
   * manifest, but gave the capture's files to that owner.
   */
  private Ownership owner(RetiredGeneration saved) throws IOException {
    Optional<Ownership> ofCapture = ports.lookup().stat(saved.wal()).map(FileFacts::ownership);
    return saved.manifest().owner().or(() -> ofCapture).orElse(Ownership.PRIVATE);
  }
}
