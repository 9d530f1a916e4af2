package dev.walguard.domain.follow;

import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.process.OpenFileScanner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Finds the processes that hold a main file, by the file's identity instead of its path. The path
 * is of no use once the file or its folder has been renamed.
 */
public final class MovedFileHolders {
  private final HolderSearch holderSearch;
  private final OpenFileScanner openFileScanner;

  public MovedFileHolders(HolderSearch holderSearch, OpenFileScanner openFileScanner) {
    this.holderSearch = holderSearch;
    this.openFileScanner = openFileScanner;
  }

  /**
   * Returns the database's holders, plus a retired holder for each further descriptor on these main
   * files or their sidecars.
   */
  List<Holder> scan(DatabaseFiles db, Set<FileId> mainFiles) throws IOException {
    List<Holder> all = new ArrayList<>(holderSearch.scanOnce(db));
    List<Descriptor> found =
        mainFiles.isEmpty() ? List.of() : openFileScanner.scan(db.name(), mainFiles).descriptors();
    for (Descriptor main : found) {
      if (main.id().filter(mainFiles::contains).isPresent()) {
        add(all, main, Holder.Role.MAIN);
        for (Descriptor other : found) {
          if (other.pid() == main.pid() && other.path().equals(main.path() + DatabaseFiles.WAL)) {
            add(all, other, Holder.Role.WAL);
          } else if (other.pid() == main.pid()
              && other.path().equals(main.path() + DatabaseFiles.SHM)) {
            add(all, other, Holder.Role.SHM);
          }
        }
      }
    }
    return all;
  }

  private static void add(List<Holder> holders, Descriptor file, Holder.Role role) {
    if (holders.stream().noneMatch(holder -> holder.descriptor().equals(file.handle()))) {
      holders.add(
          new Holder(
              file.pid(),
              file.command(),
              file.own(),
              file.writable(),
              role,
              /* retired= */ true,
              file.id().map(FileId::toString),
              file.handle()));
    }
  }
}
