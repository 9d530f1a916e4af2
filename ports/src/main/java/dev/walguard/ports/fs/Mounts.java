package dev.walguard.ports.fs;

import java.nio.file.Path;
import java.util.Optional;

/** Says what kind of file system holds a path. */
public interface Mounts {
  /** Empty if it could not be found out. */
  Optional<Mount> of(Path path);

  /**
   * A mount, with its type as the system spells it: {@code ext4}, {@code nfs4}.
   *
   * @param mountPoint whether the path that was asked about is itself the mount point
   */
  record Mount(String type, boolean readOnly, boolean mountPoint) {
    public Mount(String type, boolean readOnly) {
      this(type, readOnly, /* mountPoint= */ false);
    }
  }
}
