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
 * Chooses a folder for one user's state on a Unix system. Copies of databases go there, so it must
 * not be a folder or a link that another user has put in the way.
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
   * The usual folder if it is fit, and otherwise {@code walguard-USER} in a temporary folder. If
   * there is no place at all, the answer is a path that cannot be created.
   *
   * @param base the user's home or state folder, which {@code usual} is in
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
   * Whether all that exists below the base belongs to this user or to the base's owner, and the
   * rest can be created. Where anyone could create it first, it is created now.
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
   * Creates the folder if need be, and says whether it is a real folder that only this user can
   * use.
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
      // Another process came first. Its owner decides.
    }
  }
}
