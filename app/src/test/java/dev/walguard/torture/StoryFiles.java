package dev.walguard.torture;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.walguard.torture.Fault.Target;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** The files of one play of a story, and the faults that are done to them. */
final class StoryFiles {
  /** Whether the guarded programs record a history. */
  static final boolean WITH_HISTORY = Boolean.getBoolean("torture.history");

  final Path root;
  final Path database;
  private final List<Path> renamedDatabases = new ArrayList<>();
  private final Map<String, byte[]> copiedFiles = new HashMap<>();
  private byte[] backup = {};

  /** Files that an earlier incident renamed are still there, so no name is used twice. */
  private static final AtomicInteger NAMES = new AtomicInteger();

  StoryFiles(Path root) {
    this.root = root;
    // Walguard looks for holders by file name first, so a name of its own keeps that search short.
    this.database = root.resolve("data").resolve(root.getFileName() + ".db");
  }

  Path history() {
    return root.resolve("history");
  }

  void create(byte[] content) throws IOException {
    Files.createDirectories(folder());
    Files.write(database, content);
  }

  /** Backs up the closed database, and returns its bytes. */
  byte[] beginIncident() throws IOException {
    renamedDatabases.clear();
    copiedFiles.clear();
    backup = Files.readAllBytes(database);
    return backup;
  }

  void copyFiles() throws IOException {
    for (String suffix : existing(Target.ALL_FILES)) {
      copiedFiles.put(suffix, Files.readAllBytes(file(suffix)));
    }
  }

  /** Where the user would look for rows: at the path, and wherever the database was renamed to. */
  List<Path> places() {
    return Stream.concat(Stream.of(database), renamedDatabases.stream()).toList();
  }

  /** Returns false, having done nothing, if the fault's target does not exist. */
  boolean strike(Fault fault) throws IOException {
    List<String> suffixes = existing(fault.target());
    if (suffixes.isEmpty()) {
      return false;
    }
    if (fault.target() == Target.FOLDER) {
      strikeFolder(fault.action());
      return true;
    }
    Path newName = database.resolveSibling("renamed" + NAMES.incrementAndGet() + ".db");
    for (String suffix : suffixes) {
      Path file = file(suffix);
      switch (fault.action()) {
        case DELETE -> Files.deleteIfExists(file);
        case TRUNCATE -> truncate(file, fault.keptPercent());
        case RENAME -> file.toFile().renameTo(Path.of(newName + suffix).toFile());
        case RENAME_OVER -> Files.move(Files.write(newName, olderCopy(suffix)), file, ATOMIC_MOVE);
        case COPY_OVER -> Files.write(file, olderCopy(suffix));
      }
    }
    if (fault.action() == Fault.Action.RENAME && suffixes.contains("")) {
      renamedDatabases.add(newName);
    }
    return true;
  }

  private void strikeFolder(Fault.Action action) throws IOException {
    Path other = root.resolve("folder" + NAMES.incrementAndGet());
    switch (action) {
      case DELETE -> deleteTree(folder());
      case TRUNCATE -> deleteContent(folder());
      case RENAME -> {
        Files.move(folder(), other);
        renamedDatabases.replaceAll(
            place -> place.startsWith(folder()) ? other.resolve(place.getFileName()) : place);
        renamedDatabases.add(other.resolve(database.getFileName()));
      }
      case RENAME_OVER -> {
        writeCopiedFiles(Files.createDirectory(other));
        Path old = Files.move(folder(), root.resolve("folder" + NAMES.incrementAndGet()));
        Files.move(other, folder(), ATOMIC_MOVE);
        deleteTree(old);
      }
      case COPY_OVER -> writeCopiedFiles(folder());
    }
  }

  private void writeCopiedFiles(Path folder) throws IOException {
    for (String suffix : Target.ALL_FILES.suffixes) {
      if (copiedFiles.containsKey(suffix)) {
        Files.write(folder.resolve(file(suffix).getFileName()), copiedFiles.get(suffix));
      }
    }
  }

  /** A file of which no copy was taken is replaced by zeros. */
  private byte[] olderCopy(String suffix) {
    return suffix.isEmpty() ? backup : copiedFiles.getOrDefault(suffix, new byte[8192]);
  }

  private static void truncate(Path file, int keptPercent) throws IOException {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.truncate(channel.size() * keptPercent / 100);
    }
  }

  private List<String> existing(Target target) {
    return target.suffixes.stream().filter(suffix -> Files.exists(file(suffix))).toList();
  }

  private Path file(String suffix) {
    return Path.of(database + suffix);
  }

  private Path folder() {
    return database.getParent();
  }

  /** Like {@code rm -rf}, and like its user it tries again if files appear meanwhile. */
  static void deleteTree(Path path) throws IOException {
    for (int tries = 1; ; tries++) {
      try {
        deleteContent(path);
        Files.deleteIfExists(path);
        return;
      } catch (DirectoryNotEmptyException e) {
        if (tries == 10) {
          throw e;
        }
      }
    }
  }

  private static void deleteContent(Path folder) throws IOException {
    for (String name : Objects.requireNonNullElse(folder.toFile().list(), new String[0])) {
      deleteTree(folder.resolve(name));
    }
  }
}
