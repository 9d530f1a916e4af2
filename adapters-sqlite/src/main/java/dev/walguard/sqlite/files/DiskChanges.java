package dev.walguard.sqlite.files;

import dev.walguard.ports.PathChanges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Removes and renames, and syncs the folder after. */
public final class DiskChanges implements PathChanges {
  @Override
  public void remove(Path path) throws IOException {
    if (Files.deleteIfExists(path)) {
      Durable.syncFolderOf(path);
    }
  }

  @Override
  public void rename(Path from, Path to) throws IOException {
    Files.move(from, to);
    Durable.syncFolderOf(to);
  }
}
