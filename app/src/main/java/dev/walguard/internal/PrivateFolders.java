package dev.walguard.internal;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.walguard.sqlite.io.ProcessUser;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Chooses a folder for one user's state on a Unix system. Copies of databases are saved there, so
 * it must not be a folder or a symbolic link that another user has created at that path.
 */
final class PrivateFolders {
  private static final int MAX_NAMES_TRIED = 20;

  private final String user;

  /** {@code user} is an account's name or a uid. */
  PrivateFolders(String user) {
    this.user = user;
  }

  static PrivateFolders ofThisUser() {
    return new PrivateFolders(ProcessUser.uid().orElseGet(ProcessUser::name));
  }

  /**
   * Returns the usual folder if it is safe to use, and otherwise {@code walguard-USER} in a
   * temporary folder. If neither is possible, it returns a path that cannot be created.
   *
   * @param base the user's home or state folder, which contains {@code usual}
   */
  Path choose(Path usual, Path base, List<Path> temporaryFolders) {
    if (usual.isAbsolute() && isSafeToUse(usual, base)) {
      return usual;
    }
    for (Path temporary : temporaryFolders) {
      for (int i = 0; i < MAX_NAMES_TRIED && Files.isWritable(temporary); i++) {
        Path folder = temporary.resolve("walguard-" + user + (i == 0 ? "" : "-" + i));
        if (tryCreatePrivate(folder)) {
          return folder;
        }
      }
    }
    return Path.of("/dev/null/walguard");
  }

  /**
   * Returns whether every existing part of the path below {@code base} belongs to this user or to
   * the owner of {@code base}, and the missing parts can be created. A missing part whose parent is
   * world-writable is created now, before another user can create it.
   */
  private boolean isSafeToUse(Path folder, Path base) {
    try {
      Path existing = base;
      while (!Files.exists(existing)) {
        existing = Objects.requireNonNull(existing.getParent());
      }
      Set<UserPrincipal> trusted = new HashSet<>(Set.of(Files.getOwner(existing)));
      trusted.add(principal());
      for (Path name : existing.relativize(folder)) {
        Path next = existing.resolve(name);
        if (!Files.exists(next, NOFOLLOW_LINKS)) {
          if (!Files.getPosixFilePermissions(existing).contains(PosixFilePermission.OTHERS_WRITE)) {
            return Files.isDirectory(existing) && Files.isWritable(existing);
          }
          createPrivately(next);
        }
        if (!trusted.contains(Files.getOwner(next, NOFOLLOW_LINKS))) {
          return false;
        }
        existing = next;
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Creates the folder if it is missing. Returns whether it is a real folder (not a link) that
   * belongs to this user and is not world-writable.
   */
  private boolean tryCreatePrivate(Path folder) {
    try {
      createPrivately(folder);
      PosixFileAttributes found =
          Files.readAttributes(folder, PosixFileAttributes.class, NOFOLLOW_LINKS);
      return found.isDirectory()
          && found.owner().equals(principal())
          && !found.permissions().contains(PosixFilePermission.OTHERS_WRITE);
    } catch (IOException e) {
      return false;
    }
  }

  private UserPrincipal principal() throws IOException {
    return FileSystems.getDefault().getUserPrincipalLookupService().lookupPrincipalByName(user);
  }

  private static void createPrivately(Path folder) throws IOException {
    try {
      Files.createDirectory(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } catch (FileAlreadyExistsException e) {
      // The folder exists already. The caller checks its owner before it uses the folder.
    }
  }
}
