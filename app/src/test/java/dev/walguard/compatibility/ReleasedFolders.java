package dev.walguard.compatibility;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.walguard.linux.NativeFiles;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.sqlite.io.DiskLookup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Copies of the folders that the first release wrote. Their README says what each one holds. */
public final class ReleasedFolders {
  static final Path FIXTURES = Path.of("src/test/resources/dev/walguard/compatibility");

  private ReleasedFolders() {}

  /** Copies a folder's content into an existing folder, as if a user had moved it there. */
  public static void copy(String name, Path target) throws IOException {
    Path source = FIXTURES.resolve("folders").resolve(name);
    for (Path path : tree(source)) {
      Path copy = target.resolve(source.relativize(path).toString());
      if (Files.isDirectory(path)) {
        Files.createDirectories(copy);
      } else {
        Files.copy(path, copy);
      }
    }
  }

  /**
   * The same, as if walguard had been upgraded in place: the records get the inode and the times of
   * the copy of {@code database}, and its links are hard links again.
   */
  public static void copyAsUntouched(String name, Path database) throws IOException {
    copy(name, database.getParent());
    for (Path path : tree(Path.of(database + ".walguard"))) {
      if (path.endsWith("generation.json")) {
        relink(path.getParent(), database);
      }
    }
    try (OpenFile main = new NativeFiles(new DiskLookup()).open(database, false)) {
      for (Path path : tree(Path.of(database + ".walguard"))) {
        if (path.endsWith("generation.json") || path.endsWith("manifest.json")) {
          JsonObject record = JsonParser.parseString(Files.readString(path)).getAsJsonObject();
          restamp(record, FileStamp.of(main.facts()));
          if (record.remove("born") != null) {
            main.born().ifPresent(born -> record.addProperty("born", born));
          }
          Files.writeString(path, record.toString());
        }
      }
    }
  }

  private static void relink(Path links, Path database) throws IOException {
    for (String sidecar : List.of("wal", "shm")) {
      Path live = Path.of(database + "-" + sidecar);
      if (Files.deleteIfExists(live)) {
        Files.createLink(live, links.resolve(sidecar));
      }
    }
    Object inode = Files.getAttribute(links.resolve("wal"), "unix:ino");
    Files.move(links, links.resolveSibling(inode.toString()));
  }

  private static void restamp(JsonObject record, FileStamp stamp) {
    JsonObject main = record.getAsJsonObject("main");
    if (main != null) {
      main.addProperty("inode", stamp.inode());
      main.addProperty("modified", stamp.modified());
      main.addProperty("changed", stamp.changed());
    }
    if (record.has("base")) {
      restamp(record.getAsJsonObject("base"), stamp);
    }
  }

  static List<Path> tree(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.toList();
    }
  }
}
