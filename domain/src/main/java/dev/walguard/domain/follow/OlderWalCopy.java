package dev.walguard.domain.follow;

import dev.walguard.domain.capture.SetAsideSidecars;
import dev.walguard.domain.generation.CheckpointEvidence;
import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.model.Holder;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.PathChanges;
import dev.walguard.ports.store.CopyStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Moves an outdated copy of a lost WAL from the {@code -wal} path to the side folder. Such a copy
 * has no commit of its own, and the next program would apply its outdated pages to the database.
 */
public final class OlderWalCopy {
  private final SetAsideSidecars setAsideSidecars;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final PathChanges pathChanges;
  private final WalReader walReader;

  public OlderWalCopy(
      SetAsideSidecars setAsideSidecars,
      FileLookup lookup,
      OpenFiles openFiles,
      PathChanges pathChanges,
      WalReader walReader) {
    this.setAsideSidecars = setAsideSidecars;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.pathChanges = pathChanges;
    this.walReader = walReader;
  }

  /**
   * Moves the copy aside. Does nothing if the file at the path is not an older copy of {@code
   * lost}, or if a program has it open for writing.
   */
  void setAside(DatabaseFiles db, OpenSidecars lost, List<Holder> holders) throws IOException {
    Optional<FileFacts> atPath =
        lookup.stat(db.wal()).filter(file -> file.size() > 0 && !file.id().equals(lost.walId()));
    if (atPath.isEmpty()
        || holders.stream()
            .anyMatch(
                holder ->
                    holder.writable() && holder.role() == Holder.Role.WAL && !holder.retired())) {
      return;
    }
    try (OpenFile copy = openFiles.open(db.wal(), /* writable= */ false)) {
      if (isOlderCopy(copy, lost)) {
        setAsideSidecars.save(db, CopyStore.WAL, copy);
        if (lookup.stat(db.wal()).equals(atPath)) {
          pathChanges.remove(db.wal());
        }
      }
    }
  }

  private boolean isOlderCopy(OpenFile copy, OpenSidecars lost) throws IOException {
    OptionalLong copySalts = walReader.walSalts(copy);
    // After a TRUNCATE checkpoint only the wal-index has the salts.
    Optional<Long> lostSalts = lost.index().map(WalReader.WalIndex::salts);
    if (copySalts.isEmpty() || lostSalts.isEmpty()) {
      return false;
    }
    int restarts =
        (int) (lostSalts.get() >> Integer.SIZE) - (int) (copySalts.getAsLong() >> Integer.SIZE);
    return (restarts > 0
            && restarts <= CheckpointEvidence.MAX_RESTARTS
            && lostSalts.equals(saltsIfAny(lost).or(() -> lostSalts)))
        || (copySalts.getAsLong() == lostSalts.get() && isPrefix(copy, lost));
  }

  private Optional<Long> saltsIfAny(OpenSidecars files) throws IOException {
    return files.salts().stream().boxed().findFirst();
  }

  private boolean isPrefix(OpenFile copy, OpenSidecars lost) throws IOException {
    WalReader.Log log = lost.log();
    // Check the wal-index too. A program that shares it appends its commits to the copy after a
    // gap, where reading the copy does not find them.
    return CheckpointEvidence.startsWith(log, walReader.read(copy))
        && lost.index().filter(index -> index.frames() <= log.committed().size()).isPresent();
  }
}
