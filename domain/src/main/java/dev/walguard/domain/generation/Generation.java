package dev.walguard.domain.generation;

import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;
import java.util.Optional;

/**
 * The file identities (device and inode) of a main file, a {@code -wal} and a {@code -shm} that
 * belong together.
 */
public record Generation(Optional<FileId> main, Optional<FileId> wal, Optional<FileId> shm) {

  /** Returns the identities of the files that are at the database's paths now. */
  public static Generation at(DatabaseFiles db, FileLookup lookup) throws IOException {
    return new Generation(
        lookup.identity(db.main()), lookup.identity(db.wal()), lookup.identity(db.shm()));
  }

  public Optional<FileId> of(Holder.Role role) {
    return switch (role) {
      case MAIN -> main;
      case WAL -> wal;
      case SHM -> shm;
    };
  }

  /**
   * Compares this generation, which is held open, with the files at the paths. Replacement is
   * tested first, because it also makes the sidecars look lost.
   */
  public GenerationStatus compareWith(Generation atPath) {
    if (!main.equals(atPath.main)) {
      return new GenerationStatus.Replaced(
          atPath.main.isEmpty() ? GenerationStatus.How.REMOVED : GenerationStatus.How.RENAMED_OVER);
    }
    if (wal.isPresent() && !wal.equals(atPath.wal)) {
      return new GenerationStatus.SidecarLost(Holder.Role.WAL);
    }
    if (shm.isPresent() && !shm.equals(atPath.shm)) {
      return new GenerationStatus.SidecarLost(Holder.Role.SHM);
    }
    return new GenerationStatus.Intact();
  }
}
