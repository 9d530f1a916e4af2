package dev.walguard.domain.watch;

import dev.walguard.domain.capture.FolderOwners;
import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileReference;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Notices that a watched main file was deleted, moved, replaced or copied over, and keeps a deleted
 * one readable until it is saved. It holds no lock, and no descriptor that would make the watcher a
 * holder.
 */
public final class WatchedMainFile implements AutoCloseable {
  /** What has happened to the main file that was last seen at the path. */
  enum Status {
    IN_PLACE,
    LOST_ITS_PATH,
    COPIED_OVER
  }

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    WatchedMainFile create(DatabaseFiles db);
  }

  private final DescriptorLeases descriptorLeases;
  private final FileLookup lookup;
  private final OpenFiles openFiles;
  private final PageFiles pageFiles;
  private final DatabaseFiles db;
  private Optional<FileReference> reference = Optional.empty();

  /**
   * An in-memory mark that the system erases when the file is truncated to zero, as {@code cp}
   * does.
   */
  private Optional<OpenFile.Mark> overwriteMark = Optional.empty();

  private Optional<FileFacts> lastSeen = Optional.empty();
  private List<Ownership> folders = List.of();

  /** The state of the file when it replaced another file. Empty if it did not replace one. */
  private Optional<FileFacts> swappedIn = Optional.empty();

  /**
   * Whether the last check saw a change. The next check then tests the mark even if the timestamps
   * are equal, because a change within one tick of the file system's clock does not alter them.
   */
  private boolean changedAtLastCheck;

  private boolean truncated;

  public WatchedMainFile(
      DescriptorLeases descriptorLeases,
      FileLookup lookup,
      OpenFiles openFiles,
      PageFiles pageFiles,
      DatabaseFiles db) {
    this.descriptorLeases = descriptorLeases;
    this.lookup = lookup;
    this.openFiles = openFiles;
    this.pageFiles = pageFiles;
    this.db = db;
  }

  /**
   * Checks the file at the path. After a change, returns the same status until {@link
   * #acceptChange} is called or the file is moved back.
   */
  Status check() throws IOException {
    Optional<FileFacts> now = lookup.stat(db.main());
    if (lastSeen.isEmpty()) {
      if (now.isPresent()) {
        startWatching();
      }
      return Status.IN_PLACE;
    }
    if (!now.map(FileFacts::id).equals(lastSeen.map(FileFacts::id))) {
      return Status.LOST_ITS_PATH;
    }
    boolean changed = !now.equals(lastSeen);
    if ((changed || changedAtLastCheck) && isMarkErased()) {
      return Status.COPIED_OVER;
    }
    // Renew the mark after a change: an empty file had no page to mark, and overlayfs replaces the
    // underlying file at the first write.
    if (changed
        && (overwriteMark.isEmpty() || !changedAtLastCheck)
        && now.get().size() > 0
        && !renewMark()) {
      return Status.COPIED_OVER;
    }
    truncated |= now.get().size() < lastSeen.get().size() && isShorterThanDeclared();
    changedAtLastCheck = changed;
    lastSeen = now;
    return Status.IN_PLACE;
  }

  /** Returns whether the file was truncated since the last call, and clears that flag. */
  boolean takeTruncation() {
    boolean happened = truncated;
    truncated = false;
    return happened;
  }

  /** The file as it was last seen in place. No copy over it had begun by then. */
  Optional<FileFacts> lastSeen() {
    return lastSeen;
  }

  /** The owners of the database's folders, from before any deletion. */
  List<Ownership> folders() {
    return folders;
  }

  /** A path that opens the file wherever it is now; empty where the system cannot keep one. */
  Optional<Path> handle() {
    return reference.map(FileReference::handle);
  }

  /**
   * Whether the file replaced another one and has not been written since, as is usual for a dataset
   * that is swapped regularly.
   */
  boolean isUnwrittenReplacement(FileFacts now) {
    return swappedIn
        .filter(original -> original.size() == now.size() && original.modified() == now.modified())
        .isPresent();
  }

  /** Releases the old file, and starts to watch the file that is now at the path. */
  void acceptChange() throws IOException {
    close();
    if (lookup.stat(db.main()).isPresent()) {
      startWatching();
    }
    swappedIn = lastSeen;
  }

  @Override
  public void close() {
    reference.ifPresent(FileReference::close);
    overwriteMark.ifPresent(OpenFile.Mark::close);
    reference = Optional.empty();
    overwriteMark = Optional.empty();
    lastSeen = Optional.empty();
  }

  private void startWatching() throws IOException {
    close();
    try {
      folders = FolderOwners.of(lookup, db);
      reference = openFiles.reference(db.main());
      lastSeen = lookup.stat(handle().orElse(db.main()));
      changedAtLastCheck = true;
      renewMark();
    } catch (NoSuchFileException deletedAgain) {
      close();
    }
  }

  /**
   * Sets a new mark on the file. Returns false if the earlier mark was erased before the new one
   * was in place, which means that the file was copied over.
   */
  private boolean renewMark() throws IOException {
    Path file = handle().orElse(db.main());
    if (reference.isEmpty() || !lookup.access(file).readable()) {
      return true;
    }
    try (DescriptorCache.Lease main = descriptorLeases.lease(file, /* writable= */ false)) {
      Optional<OpenFile.Mark> renewed = main.file().mark();
      boolean intact = !isMarkErased();
      (intact ? overwriteMark : renewed).ifPresent(OpenFile.Mark::close);
      overwriteMark = intact ? renewed : overwriteMark;
      return intact;
    }
  }

  /**
   * Whether the file has shrunk below the page count in its header. SQLite itself lowers that count
   * before it shrinks a file, except in a rollback.
   */
  private boolean isShorterThanDeclared() throws IOException {
    if (!lookup.access(db.main()).readable() || lookup.size(db.journal()) > 0) {
      return false;
    }
    try (DescriptorCache.Lease main = descriptorLeases.lease(db.main(), /* writable= */ false)) {
      FileHeader header = pageFiles.header(main.file());
      return header.magic()
          && header.pageCountIsCurrent()
          && main.file().size() < (long) header.pageCount() * header.pageSize()
          && header.equals(pageFiles.header(main.file()))
          && main.file().size() < lastSeen.orElseThrow().size();
    }
  }

  private boolean isMarkErased() throws IOException {
    return overwriteMark.isPresent() && overwriteMark.get().erased();
  }
}
