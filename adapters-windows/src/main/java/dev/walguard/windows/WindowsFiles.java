package dev.walguard.windows;

import com.sun.jna.Native;
import com.sun.jna.WString;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Opens files on Windows through Win32. Every handle lets other programs read, write, rename and
 * delete the file, so that it never stops SQLite from deleting its journal or its WAL.
 */
public final class WindowsFiles implements OpenFiles {
  private static final int SHARE_ALL =
      Layout.FILE_SHARE_READ | Layout.FILE_SHARE_WRITE | Layout.FILE_SHARE_DELETE;

  private final Kernel32 kernel;
  private final FileLookup lookup;

  public WindowsFiles(Kernel32 kernel, FileLookup lookup) {
    this.kernel = kernel;
    this.lookup = lookup;
  }

  @Override
  public OpenFile open(Path path, boolean writable) throws IOException {
    FileFacts facts = lookup.stat(path).orElseThrow(() -> new NoSuchFileException(path.toString()));
    long handle =
        createFile(kernel, path, Layout.GENERIC_READ | (writable ? Layout.GENERIC_WRITE : 0));
    if (handle == Kernel32.INVALID_HANDLE_VALUE) {
      throw lastError(path);
    }
    return new WindowsFile(kernel, lookup, path, facts, handle);
  }

  @Override
  public Optional<String> whyUnprotected() {
    return Optional.empty();
  }

  static long createFile(Kernel32 kernel, Path path, int access) {
    return kernel.CreateFileW(
        new WString(withoutLengthLimit(path.toAbsolutePath().normalize().toString())),
        access,
        SHARE_ALL,
        0,
        Layout.OPEN_EXISTING,
        Layout.FILE_ATTRIBUTE_NORMAL,
        0);
  }

  /** Adds the prefix with which Windows accepts a path of more than 260 characters. */
  static String withoutLengthLimit(String absolute) {
    return absolute.startsWith("\\\\")
        ? "\\\\?\\UNC" + absolute.substring(1)
        : "\\\\?\\" + absolute;
  }

  /** Describes the failure of this thread's last Win32 call. */
  static IOException lastError(Path path) {
    int error = Native.getLastError();
    return switch (error) {
      case Layout.ERROR_FILE_NOT_FOUND, Layout.ERROR_PATH_NOT_FOUND ->
          new NoSuchFileException(path.toString());
      case Layout.ERROR_ACCESS_DENIED -> new AccessDeniedException(path.toString());
      case Layout.ERROR_DISK_FULL, Layout.ERROR_HANDLE_DISK_FULL ->
          new FileSystemException(path.toString(), null, "There is not enough space on the disk");
      default -> new FileSystemException(path.toString(), null, "Windows error " + error);
    };
  }
}
