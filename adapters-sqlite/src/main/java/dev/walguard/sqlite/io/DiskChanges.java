package dev.walguard.sqlite.io;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.fs.PathChanges;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Creates, removes and renames files through the JDK, and syncs their folder afterwards. */
public final class DiskChanges implements PathChanges {
  @Override
  public void remove(Path path) throws IOException {
    if (Files.deleteIfExists(path)) {
      DurableFiles.syncFolderOf(path);
    }
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    Files.move(from, to);
    DurableFiles.syncFolderOf(to);
  }

  @Override
  public void createPrivately(Path file) throws IOException {
    Files.createDirectories(new DatabaseFiles(file).folder(), FilePermissions.initial("rwx------"));
    try {
      Files.createFile(file, FilePermissions.initial("rw-------"));
      DurableFiles.syncFolderOf(file);
    } catch (FileAlreadyExistsException e) {
      // The file exists already, perhaps because another process has just created it.
    }
  }

  @Override
  public void createFolder(Path folder, Ownership ownership) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder, FilePermissions.initial("rwx------"));
      setOwnership(folder, ownership);
      DurableFiles.syncFolderOf(folder);
    }
  }

  @Override
  public void setOwnership(Path file, Ownership ownership) {
    FilePermissions.apply(file, ownership, ownership.mode());
  }
}
