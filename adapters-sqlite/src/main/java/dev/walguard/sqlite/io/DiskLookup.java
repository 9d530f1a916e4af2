package dev.walguard.sqlite.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import java.io.File;
import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** Looks up facts about paths, using only the JDK. */
public final class DiskLookup implements FileLookup {
  public static final boolean UNIX =
      FileSystems.getDefault().supportedFileAttributeViews().contains("unix");
  private static final String ATTRIBUTES =
      "unix:dev,ino,size,lastModifiedTime,ctime,nlink,uid,gid,mode";
  private static final int MAX_LINKS = 40;

  @Override
  public Optional<FileFacts> stat(Path path) throws IOException {
    try {
      return Optional.of(UNIX ? unixFacts(path) : basicFacts(path));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (FileSystemException e) {
      Path parent = path.getParent();
      if (parent != null
          && stat(parent).filter(facts -> facts.kind() == FileFacts.Kind.FOLDER).isEmpty()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public Path resolve(Path path) throws IOException {
    return resolve(path.toAbsolutePath(), MAX_LINKS);
  }

  private static Path resolve(Path path, int linksLeft) throws IOException {
    try {
      return path.toRealPath();
    } catch (NoSuchFileException e) {
      Path parent = path.getParent();
      if (parent == null || linksLeft == 0) {
        throw e;
      }
      return Files.isSymbolicLink(path)
          ? resolve(parent.resolve(Files.readSymbolicLink(path)), linksLeft - 1)
          : resolve(parent, linksLeft).resolve(String.valueOf(path.getFileName())).normalize();
    }
  }

  @Override
  public Access access(Path path) {
    // The methods of java.io.File throw no exceptions, and so are much cheaper in the usual cases.
    File file = path.toFile();
    boolean usable = file.canWrite() ? file.canRead() : !file.exists();
    boolean readable = usable || permits(path, AccessMode.READ);
    boolean writable = usable || permits(path, AccessMode.WRITE);
    return new Access(
        readable, writable, readable && writable ? "" : ownerOf(path), ProcessUser.name());
  }

  @Override
  public Optional<Space> space(Path path) {
    File existing = path.toAbsolutePath().toFile();
    while (!existing.exists() && existing.getParentFile() != null) {
      existing = existing.getParentFile();
    }
    long total = existing.getTotalSpace();
    return total == 0 ? Optional.empty() : Optional.of(new Space(existing.getUsableSpace(), total));
  }

  private static boolean permits(Path path, AccessMode mode) {
    try {
      path.getFileSystem().provider().checkAccess(path, mode);
      return true;
    } catch (IOException e) {
      return e instanceof NoSuchFileException;
    }
  }

  private static FileFacts unixFacts(Path path) throws IOException {
    Map<String, Object> found = Files.readAttributes(path, ATTRIBUTES);
    int mode = (int) number(found, "mode");

    return new FileFacts(
        new FileId(number(found, "dev"), number(found, "ino")),
        FileFacts.Kind.ofMode(mode),
        number(found, "size"),
        number(found, "lastModifiedTime"),
        number(found, "ctime"),
        (int) number(found, "nlink"),
        new Ownership((int) number(found, "uid"), (int) number(found, "gid"), mode & 07777));
  }

  private static long number(Map<String, Object> attributes, String name) {
    Object value = Objects.requireNonNull(attributes.get(name), name);
    return value instanceof FileTime time
        ? time.to(TimeUnit.NANOSECONDS)
        : ((Number) value).longValue();
  }

  /**
   * Windows cannot delete or rename a file that is held open, so the path serves as the file's
   * identity.
   */
  private static FileFacts basicFacts(Path path) throws IOException {
    BasicFileAttributes found = Files.readAttributes(path, BasicFileAttributes.class);
    UUID name = UUID.nameUUIDFromBytes(path.toRealPath().toString().getBytes(UTF_8));
    FileFacts.Kind notFolder = found.isRegularFile() ? FileFacts.Kind.FILE : FileFacts.Kind.OTHER;
    long modified = found.lastModifiedTime().to(TimeUnit.NANOSECONDS);
    return new FileFacts(
        new FileId(name.getMostSignificantBits(), name.getLeastSignificantBits()),
        found.isDirectory() ? FileFacts.Kind.FOLDER : notFolder,
        found.size(),
        modified,
        modified,
        1,
        new Ownership(0, 0, 0600));
  }

  private static String ownerOf(Path path) {
    try {
      return Files.getOwner(path).getName();
    } catch (IOException e) {
      return "an unknown user";
    }
  }
}
