package dev.walguard.darwin;

import com.sun.jna.Native;
import dev.walguard.ports.fs.Mounts;
import java.nio.file.Path;
import java.util.Optional;

/** Finds the file system of a path on macOS, by calling {@code statfs}. */
public final class DarwinMounts implements Mounts {
  private final LibSystem system;

  public DarwinMounts(LibSystem system) {
    this.system = system;
  }

  @Override
  public Optional<Mount> of(Path path) {
    byte[] struct = new byte[Layout.STATFS_SIZE];
    for (Path existing = path; existing != null; existing = existing.getParent()) {
      if (system.statfs(Layout.name(existing), struct) == 0) {
        return Optional.of(
            new Mount(
                Layout.text(struct, Layout.STATFS_TYPE, Layout.MFSTYPENAMELEN),
                (Layout.fields(struct).getInt(Layout.STATFS_FLAGS) & Layout.MNT_RDONLY) != 0));
      }
      if (Native.getLastError() != Layout.ENOENT) {
        break;
      }
    }
    return Optional.empty();
  }
}
