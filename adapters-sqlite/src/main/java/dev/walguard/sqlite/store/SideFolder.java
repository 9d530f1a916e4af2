package dev.walguard.sqlite.store;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.sqlite.io.DiskChanges;
import dev.walguard.sqlite.io.DurableFiles;
import dev.walguard.sqlite.io.FilePermissions;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/**
 * Creates files, folders and JSON records in a database's side folder. They get the database's
 * owner, and are no more readable than the database.
 */
final class SideFolder {
  static final int FORMAT = 1;
  static final String DRAFT = ".draft-";
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSS'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  /** Creates Gson on first use. That loads a hundred classes, which most opens do not need. */
  private static final class Printer {
    static final Gson GSON = new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();
  }

  private final Path root;
  private final Ownership ownership;

  private final boolean syncs;

  SideFolder(Path root, Ownership ownership) {
    this(root, ownership, /* syncs= */ true);
  }

  /** Unless {@code syncs} is set, new folders and records may be lost in a power cut. */
  SideFolder(Path root, Ownership ownership, boolean syncs) {
    this.syncs = syncs;
    this.root = root;
    this.ownership = ownership;
  }

  /** Formats a time for a file name, so that names sort by time. */
  static String stamp(Instant time) {
    return STAMP.format(time);
  }

  static boolean isDraft(Path path) {
    return String.valueOf(path.getFileName()).startsWith(DRAFT);
  }

  /**
   * Creates the side folder if necessary. Its parent is never created, because that may have been
   * deleted on purpose.
   */
  Path root() throws IOException {
    return folder(root);
  }

  Path section(String name) throws IOException {
    return folder(root().resolve(name));
  }

  /** Creates a folder that readers ignore until it is renamed. */
  Path draftFolder(Path section) throws IOException {
    return folder(section.resolve(DRAFT + UUID.randomUUID()));
  }

  Path newFile(Path path) throws IOException {
    Files.createFile(path, FilePermissions.initial("rw-------"));
    applyFileOwnership(path);
    return path;
  }

  void applyFileOwnership(Path path) {
    FilePermissions.apply(path, ownership, (ownership.mode() & 0066) | 0600);
  }

  /** Publishes a record at the top of the side folder, or removes it. */
  void set(String name, Optional<JsonObject> record) throws IOException {
    if (record.isPresent()) {
      publish(root().resolve(name), record.get());
    } else {
      new DiskChanges().remove(root.resolve(name));
    }
  }

  /**
   * Writes a record atomically. After a crash, either the old record or the new one is there,
   * complete.
   */
  void publish(Path target, JsonObject record) throws IOException {
    publish(target, Printer.GSON.toJson(record) + "\n");
  }

  /** Like the other {@code publish}, for a record that is encoded already. */
  void publish(Path target, String text) throws IOException {
    Path draft = newFile(target.resolveSibling(DRAFT + UUID.randomUUID()));
    try {
      if (syncs) {
        DurableFiles.write(draft, text);
        DurableFiles.publish(draft, target);
      } else {
        Files.writeString(draft, text, StandardOpenOption.WRITE);
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      }
    } catch (IOException | RuntimeException e) {
      Files.deleteIfExists(draft);
      throw e;
    }
  }

  static JsonObject newRecord() {
    JsonObject record = new JsonObject();
    record.addProperty("format", FORMAT);
    return record;
  }

  /** Reads and decodes a record. Any malformed content is reported as an IOException. */
  static <T> T read(Path file, Function<JsonObject, T> decode) throws IOException {
    try {
      JsonObject record = JsonParser.parseString(Files.readString(file)).getAsJsonObject();
      int format = record.get("format").getAsInt();
      if (format > FORMAT) {
        throw new IOException(file + " has format " + format + ", which needs a newer walguard");
      }
      return decode.apply(record);
    } catch (RuntimeException e) {
      throw new IOException(file + " is not a record that walguard wrote", e);
    }
  }

  Path folder(Path path) throws IOException {
    // Following a symbolic link would let the database's owner redirect what root writes.
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      return path;
    }
    try {
      Files.createDirectory(path, FilePermissions.initial("rwx------"));
    } catch (FileAlreadyExistsException e) {
      if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
        return path;
      }
      throw new FileSystemException(path.toString(), null, "not a folder");
    }
    int mode = ownership.mode() & 0066;
    FilePermissions.apply(path, ownership, 0700 | mode | ((mode & 0044) >> 2));
    if (syncs) {
      DurableFiles.syncFolderOf(path);
    }
    return path;
  }
}
