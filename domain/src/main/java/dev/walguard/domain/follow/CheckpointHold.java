package dev.walguard.domain.follow;

import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Blocks checkpoints with file locks while a checkpoint by the holder of a deleted WAL could damage
 * the database, and allows them otherwise.
 */
final class CheckpointHold {
  private final FileLookup lookup;
  private final DatabaseFiles db;
  private final CurrentGenerationSaver currentSaver;
  private boolean blocking;

  CheckpointHold(FileLookup lookup, DatabaseFiles db, CurrentGenerationSaver currentSaver) {
    this.lookup = lookup;
    this.db = db;
    this.currentSaver = currentSaver;
  }

  boolean isHeld() {
    return blocking;
  }

  /**
   * Takes or releases the locks as needed, and returns whether that changed anything.
   *
   * @param main the main file that is now at the path
   */
  boolean update(Optional<OpenFile> main, List<FollowedGeneration> followed, List<Holder> holders)
      throws IOException {
    List<FollowedGeneration> onMainAtPath =
        followed.stream().filter(generation -> generation.ownMain().isEmpty()).toList();
    boolean before = blocking;
    blocking =
        onMainAtPath.isEmpty()
            ? followed.isEmpty() && hasSecondIndex(holders)
            : isNeeded(onMainAtPath, followed, holders);
    if (main.isPresent() && blocking) {
      main.get().tryLock(LockRange.SHARED, OpenFile.Lock.READ);
    } else if (main.isPresent()) {
      main.get().unlock(LockRange.SHARED);
    }
    for (FollowedGeneration generation : onMainAtPath) {
      if (blocking) {
        generation.sidecars().orElseThrow().blockCheckpoints();
      } else {
        generation.sidecars().orElseThrow().allowCheckpoints();
      }
    }
    if (blocking) {
      currentSaver.blockCheckpoints();
    } else {
      currentSaver.allowCheckpoints();
    }
    return blocking != before;
  }

  private boolean hasSecondIndex(List<Holder> holders) throws IOException {
    return HolderSearch.retiredWriters(holders).stream()
            .anyMatch(holder -> holder.role() == Holder.Role.SHM)
        && lookup.stat(db.shm()).isPresent();
  }

  /**
   * Whether checkpoints must be blocked. A second program that only read and then exited leaves an
   * empty WAL, which needs no protection.
   */
  private boolean isNeeded(
      List<FollowedGeneration> onMainAtPath,
      List<FollowedGeneration> followed,
      List<Holder> holders)
      throws IOException {
    Optional<FileFacts> secondWal =
        lookup
            .stat(db.wal())
            .filter(
                wal ->
                    followed.stream()
                        .noneMatch(generation -> generation.files().contains(wal.id())));
    return onMainAtPath.size() > 1
        || onMainAtPath.get(0).endangersMain()
        || (secondWal.isPresent()
            && (secondWal.get().size() > 0
                || !onMainAtPath.get(0).hasProvenBase()
                || holders.stream()
                    .anyMatch(
                        holder ->
                            holder.writable()
                                && FollowedFiles.holdsAny(holder, Set.of(secondWal.get().id())))));
  }
}
