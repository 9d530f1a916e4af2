package dev.walguard.linux;

import com.sun.jna.LastErrorException;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.FileReference;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Opens files on Linux through the C library, because Java cannot take open-file-description locks.
 */
public final class NativeFiles implements OpenFiles {

  private final FileLookup lookup;

  public NativeFiles(FileLookup lookup) {
    this.lookup = lookup;
  }

  /**
   * Loads the native code that this package's adapters need. Throws a {@link LinkageError} if it
   * cannot.
   */
  public static void load() {
    LibC.load();
  }

  @Override
  public OpenFile open(Path path, boolean writable) throws IOException {
    return open(path, writable, lookup);
  }

  static NativeFile open(Path path, boolean writable, FileLookup lookup) throws IOException {
    int flags = (writable ? LibC.O_RDWR : LibC.O_RDONLY) | LibC.O_CLOEXEC | LibC.O_NONBLOCK;
    try {
      return new NativeFile(LibC.open(LibC.name(path), flags), path, lookup);
    } catch (LastErrorException e) {
      throw NativeFile.failure(path, e);
    }
  }

  @Override
  public Optional<String> whyUnprotected() {
    return Optional.empty();
  }

  @Override
  public Optional<FileReference> reference(Path path) throws IOException {
    try {
      return Optional.of(
          new PathDescriptor(LibC.open(LibC.name(path), LibC.O_PATH | LibC.O_CLOEXEC)));
    } catch (LastErrorException e) {
      throw NativeFile.failure(path, e);
    }
  }

  private static final class PathDescriptor implements FileReference {
    private int fd;

    PathDescriptor(int fd) {
      this.fd = fd;
    }

    @Override
    public synchronized Path handle() {
      return Path.of("/proc/self/fd/" + fd);
    }

    @Override
    public synchronized void close() {
      if (fd >= 0) {
        LibC.close(fd);
        fd = -1;
      }
    }
  }
}
