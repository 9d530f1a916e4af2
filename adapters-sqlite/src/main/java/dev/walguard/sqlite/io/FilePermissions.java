package dev.walguard.sqlite.io;

import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;

/**
 * Sets the owner and mode of files and folders. It does nothing on a system without POSIX
 * permissions.
 */
public final class FilePermissions {
  private FilePermissions() {}

  /**
   * Returns the attributes that create a file with these permissions, such as {@code rw-------}.
   */
  public static FileAttribute<?>[] initial(String permissions) {
    return DiskLookup.UNIX
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
        }
        : new FileAttribute<?>[0];
  }

  /**
   * Gives the path the user and group of {@code owner}, and this mode, as far as this process may.
   * If the group cannot be set, the group that the file has instead gets no permissions.
   */
  public static void apply(Path path, Ownership owner, int mode) {
    if (DiskLookup.UNIX) {
      boolean sameGroup = trySet(path, "unix:gid", owner.group());
      trySet(path, "unix:mode", sameGroup ? mode : mode & 0707);
      trySet(path, "unix:uid", owner.user());
    }
  }

  /**
   * Only root may change a file's owner. For anyone else the file stays their own, and as private
   * as it was created.
   */
  private static boolean trySet(Path path, String attribute, int value) {
    try {
      Files.setAttribute(path, attribute, value, LinkOption.NOFOLLOW_LINKS);
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
