package dev.walguard.sqlite.io;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FolderTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;

/** Lists and removes folders, using only the JDK. */
public final class DiskTrees implements FolderTrees {
  @Override
  public List<Entry> list(Path folder) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (Path path : DurableFiles.list(folder)) {
      try {
        BasicFileAttributes facts =
            Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        FileFacts.Kind notFolder =
            facts.isRegularFile() ? FileFacts.Kind.FILE : FileFacts.Kind.OTHER;
        entries.add(
            new Entry(path, facts.isDirectory() ? FileFacts.Kind.FOLDER : notFolder, facts.size()));
      } catch (NoSuchFileException e) {
        // It was removed after the listing.
      }
    }
    return entries;
  }

  @Override
  public void remove(Path path) throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      for (Entry entry : list(path)) {
        remove(entry.path());
      }
    }
    Files.deleteIfExists(path);
  }
}
