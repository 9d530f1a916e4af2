package dev.walguard.ports.fs;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Lists and removes folders. It never follows a symbolic link inside them. */
public interface FolderTrees {
  /** A file or folder. A symbolic link has the kind {@code OTHER}. */
  record Entry(Path path, FileFacts.Kind kind, long size) {
    public String name() {
      return String.valueOf(path.getFileName());
    }
  }

  /** Lists a folder in the order of the names. One that does not exist is empty. */
  List<Entry> list(Path folder) throws IOException;

  /** Removes a file, or a folder with all that is in it. */
  void remove(Path path) throws IOException;

  /** The total size of the files in a folder and below it. */
  default long size(Path folder) throws IOException {
    long total = 0;
    for (Entry entry : list(folder)) {
      total += entry.kind == FileFacts.Kind.FOLDER ? size(entry.path) : entry.size;
    }
    return total;
  }
}
