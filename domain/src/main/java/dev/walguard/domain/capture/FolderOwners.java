package dev.walguard.domain.capture;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.fs.PathChanges;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Records the owners and modes of the folders on a database's path, so that deleted folders can be
 * created again as they were.
 */
public final class FolderOwners {
  private FolderOwners() {}

  /**
   * Returns the ownership of each folder, innermost first; empty if the database's folder is gone.
   */
  public static List<Ownership> of(FileLookup lookup, DatabaseFiles db) throws IOException {
    List<Ownership> owners = new ArrayList<>();
    for (Path folder = db.folder(); folder != null; folder = folder.getParent()) {
      Optional<FileFacts> facts = lookup.stat(folder);
      if (facts.isEmpty()) {
        return List.of();
      }
      owners.add(facts.get().ownership());
    }
    return owners;
  }

  /**
   * Creates the folders that are missing. A folder whose ownership was not recorded gets the
   * database's owner and group, and is accessible to whoever may read the database.
   */
  public static void restore(
      PathChanges paths, DatabaseFiles db, List<Ownership> recorded, Ownership database)
      throws IOException {
    List<Path> folders = Stream.iterate(db.folder(), Objects::nonNull, Path::getParent).toList();
    int readers = database.mode() & 0044;
    Ownership assumed =
        new Ownership(
            database.user(), database.group(), 0700 | (database.mode() & 0066) | readers >> 2);
    for (int i = folders.size() - 1; i >= 0; i--) {
      paths.createFolder(folders.get(i), i < recorded.size() ? recorded.get(i) : assumed);
    }
  }
}
