package dev.walguard.windows;

import dev.walguard.ports.fs.Mounts;
import java.nio.file.Path;
import java.util.Optional;

/** Tells a network share from a local Windows volume by the form of the path. */
public final class WindowsMounts implements Mounts {
  @Override
  public Optional<Mount> of(Path path) {
    return Optional.of(new Mount(isUncPath(path) ? "smb" : "windows", /* readOnly= */ false));
  }

  private static boolean isUncPath(Path path) {
    return path.toString().startsWith("\\\\");
  }
}
