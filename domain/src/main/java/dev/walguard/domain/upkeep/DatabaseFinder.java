package dev.walguard.domain.upkeep;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.generation.MainFileHeaders;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FolderTrees;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds the databases in a folder and below it, by their header or their side folder. It ignores
 * walguard's own copies.
 */
public final class DatabaseFinder {
  private static final String SIDE_FOLDER = ".walguard";
  private static final int HEADER_BYTES = 100;

  /** A folder for backups or captures has the name of a side folder, but none of these. */
  private static final List<String> SIDE_FOLDER_ENTRIES =
      List.of("lock", "schema.json", "history.json", "watch.json", "links");

  private final CaptureLocator captureLocator;
  private final FolderTrees folderTrees;
  private final MainFileHeaders mainFileHeaders;
  private final FileLookup lookup;

  public DatabaseFinder(
      CaptureLocator captureLocator,
      FolderTrees folderTrees,
      MainFileHeaders mainFileHeaders,
      FileLookup lookup) {
    this.captureLocator = captureLocator;
    this.folderTrees = folderTrees;
    this.mainFileHeaders = mainFileHeaders;
    this.lookup = lookup;
  }

  /** What this process may not read below the folder is left out. */
  public List<Path> in(Path folder) throws IOException {
    Set<Path> found = new TreeSet<>();
    search(lookup.resolve(folder), found);
    return List.copyOf(found);
  }

  /**
   * The databases that were in the folder or below it until their own folder was deleted, and of
   * which walguard has saved a copy. The folder need not exist.
   */
  public List<Path> deletedFrom(Path folder) throws IOException {
    Path resolved = lookup.resolve(folder);
    Set<Path> found = new TreeSet<>();
    try {
      for (Path database : captureLocator.deletedDatabases()) {
        if (database.startsWith(resolved) && lookup.stat(database).isEmpty()) {
          found.add(database);
        }
      }
    } catch (AccessDeniedException | NoSuchFileException e) {
      // The home belongs to another user, or a copy has just been rescued.
    }
    return List.copyOf(found);
  }

  private void search(Path folder, Set<Path> found) throws IOException {
    for (FolderTrees.Entry entry : folderTrees.list(folder)) {
      try {
        if (entry.kind() == FileFacts.Kind.FILE) {
          if (entry.size() >= HEADER_BYTES && mainFileHeaders.read(entry.path()).isPresent()) {
            found.add(entry.path());
          }
        } else if (entry.name().endsWith(SIDE_FOLDER)) {
          databaseOf(entry).ifPresent(found::add);
        } else if (entry.kind() == FileFacts.Kind.FOLDER
            && !entry.name().startsWith(SIDE_FOLDER + "-scratch-")) {
          search(entry.path(), found);
        }
      } catch (AccessDeniedException | NoSuchFileException e) {
        // It belongs to another user, or was removed after the listing.
      }
    }
  }

  private Optional<Path> databaseOf(FolderTrees.Entry side) throws IOException {
    String name = side.name().substring(0, side.name().length() - SIDE_FOLDER.length());
    return !name.isEmpty()
            && side.kind() == FileFacts.Kind.FOLDER
            && folderTrees.list(side.path()).stream()
                .map(FolderTrees.Entry::name)
                .anyMatch(SIDE_FOLDER_ENTRIES::contains)
        ? Optional.of(side.path().resolveSibling(name))
        : Optional.empty();
  }
}
