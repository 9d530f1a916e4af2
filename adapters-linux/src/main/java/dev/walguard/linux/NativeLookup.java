package dev.walguard.linux;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Looks up an existing or a missing file with one C call, which avoids the JDK's attribute maps and
 * exceptions. Any other outcome of that call is left to the JDK's lookup, which knows how to report
 * it.
 */
public final class NativeLookup implements FileLookup {
  private static final String OWN_DESCRIPTORS = "/proc/self/fd/";
  private static final char UNDECODABLE = '\uFFFD';

  private final FileLookup jdkLookup;

  /** The answer for any path that can be read and written. It names only the user, and no file. */
  private volatile @Nullable Access fullAccess;

  public NativeLookup(FileLookup jdkLookup) {
    this.jdkLookup = jdkLookup;
  }

  @Override
  public Optional<FileFacts> stat(Path path) throws IOException {
    if (!canBePassedAsText(path)) {
      return jdkLookup.stat(path);
    }
    // Asking a descriptor itself saves the kernel from building its entry in /proc.
    int descriptor = ownDescriptor(path.toString());
    Statx result = descriptor < 0 ? Statx.of(LibC.name(path)) : Statx.of(descriptor);
    if (result.error() == (descriptor < 0 ? LibC.ENOENT : LibC.EBADF)) {
      return Optional.empty();
    }
    Optional<FileFacts> facts = result.facts();
    return facts.isPresent() ? facts : jdkLookup.stat(path);
  }

  @Override
  public Path resolve(Path path) throws IOException {
    return jdkLookup.resolve(path);
  }

  @Override
  public Access access(Path path) throws IOException {
    Access known = fullAccess;
    if (known != null && canBePassedAsText(path)) {
      int error = LibC.access(LibC.name(path), LibC.R_OK_W_OK);
      if (error == 0 || error == LibC.ENOENT) {
        return known;
      }
    }
    Access found = jdkLookup.access(path);
    if (found.readable() && found.writable()) {
      fullAccess = found;
    }
    return found;
  }

  @Override
  public Optional<Space> space(Path path) {
    return jdkLookup.space(path);
  }

  /**
   * Whether the path's text leads to the same file as the path. It does not if the name has bytes
   * that Java could not decode, or if it is relative, because Java has a working folder of its own.
   */
  private static boolean canBePassedAsText(Path path) {
    return path.isAbsolute() && path.toString().indexOf(UNDECODABLE) < 0;
  }

  /** Returns the number of this process's descriptor that the path names, or else -1. */
  private static int ownDescriptor(String path) {
    try {
      return path.startsWith(OWN_DESCRIPTORS)
          ? Integer.parseInt(path.substring(OWN_DESCRIPTORS.length()))
          : -1;
    } catch (NumberFormatException e) {
      return -1;
    }
  }
}
