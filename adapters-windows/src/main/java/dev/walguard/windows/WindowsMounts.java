package dev.walguard.windows;

import com.sun.jna.WString;
import dev.walguard.ports.fs.Mounts;
import java.nio.file.Path;
import java.util.Optional;

/** Tells a network share, named by a UNC path or by a mapped drive, from a local Windows volume. */
public final class WindowsMounts implements Mounts {
  private final Kernel32 kernel;

  public WindowsMounts(Kernel32 kernel) {
    this.kernel = kernel;
  }

  @Override
  public Optional<Mount> of(Path path) {
    String root = String.valueOf(path.toAbsolutePath().getRoot());
    boolean remote =
        root.startsWith("\\\\") || kernel.GetDriveTypeW(new WString(root)) == Layout.DRIVE_REMOTE;
    return Optional.of(new Mount(remote ? "smb" : "windows", /* readOnly= */ false));
  }
}
