package dev.walguard.sqlite.store;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.ports.store.ScratchSpace;
import dev.walguard.sqlite.io.DurableFiles;
import dev.walguard.sqlite.io.FilePermissions;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Creates temporary folders on disk for working copies of a database. */
public final class ScratchFolders implements ScratchSpace {
  static final String SECTION = "scratch";

  @Override
  public Scratch inSideFolder(Path sideFolder, Ownership ownership) throws IOException {
    DurableFiles.removeTree(sideFolder.resolve(SECTION));
    for (CopyStore.CopyKind kind : CopyStore.CopyKind.values()) {
      for (Path entry : DurableFiles.list(sideFolder.resolve(FolderCopyStore.section(kind)))) {
        if (SideFolder.isDraft(entry)) {
          DurableFiles.removeTree(entry);
        }
      }
    }
    return new Folder(new SideFolder(sideFolder, ownership).section(SECTION));
  }

  @Override
  public Scratch in(Path folder) throws IOException {
    return new Folder(Files.createTempDirectory(folder, ".walguard-scratch-"));
  }

  @Override
  public Path temporaryFolder() {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }

  private static final class Folder implements Scratch {
    private final Path folder;
    private final AtomicInteger files = new AtomicInteger();

    Folder(Path folder) {
      this.folder = folder;
    }

    @Override
    public Path folder() {
      return folder;
    }

    @Override
    public Path newFile() throws IOException {
      return Files.createFile(
          folder.resolve(files.incrementAndGet() + ".db"), FilePermissions.initial("rw-------"));
    }

    @Override
    public Path copyOf(Bytes source, Progress progress) throws IOException {
      Path copy = newFile();
      try {
        DurableFiles.fill(copy, source, progress);
      } catch (IOException e) {
        discard(copy);
        throw e;
      }
      return copy;
    }

    @Override
    public void flush(Path file) throws IOException {
      DurableFiles.sync(file);
    }

    @Override
    public void discard(Path file) throws IOException {
      DatabaseFiles names = new DatabaseFiles(file);
      for (Path path : List.of(file, names.wal(), names.shm(), names.journal())) {
        Files.deleteIfExists(path);
      }
    }

    @Override
    public void publish(Path file, Path target, Ownership ownership) throws IOException {
      flush(file);
      new SideFolder(folder, ownership).applyFileOwnership(file);
      try {
        // Unlike a rename, a link fails if another process has just created the target.
        Files.createLink(target, file);
      } catch (FileAlreadyExistsException e) {
        throw e;
      } catch (FileSystemException | UnsupportedOperationException e) {
        Files.move(file, target);
      }
      DurableFiles.syncFolderOf(target);
    }

    @Override
    public void close() {
      try {
        DurableFiles.removeTree(folder);
      } catch (IOException e) {
        System.getLogger("dev.walguard")
            .log(System.Logger.Level.WARNING, folder + " could not be removed", e);
      }
    }
  }
}
