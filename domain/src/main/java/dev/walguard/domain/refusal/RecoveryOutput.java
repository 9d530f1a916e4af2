package dev.walguard.domain.refusal;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Chooses the file that a suggested {@code recover} command writes. */
public final class RecoveryOutput {
  private static final int MAX_NAMES = 1000;

  private RecoveryOutput() {}

  /**
   * Returns an unused path, because {@code recover} never overwrites a file. It is in the
   * database's folder if that is writable, otherwise in the current folder if that is, and
   * otherwise in {@code lastResort}.
   */
  public static Path suggest(FileLookup lookup, DatabaseFiles db, Path lastResort)
      throws IOException {
    Path folder = db.folder();
    if (!lookup.access(folder).writable()) {
      Path current = lookup.resolve(Path.of("."));
      folder = lookup.access(current).writable() ? current : lastResort;
    }
    Path output = folder.resolve("recovered-" + db.main().getFileName());
    for (int number = 2;
        number <= MAX_NAMES && isTaken(lookup, new DatabaseFiles(output));
        number++) {
      output = folder.resolve("recovered-" + number + "-" + db.main().getFileName());
    }
    return output;
  }

  private static boolean isTaken(FileLookup lookup, DatabaseFiles output) throws IOException {
    for (Path path : List.of(output.main(), output.wal(), output.journal())) {
      if (lookup.stat(path).isPresent()) {
        return true;
      }
    }
    return false;
  }
}
