package dev.walguard.domain.doctor;

import dev.walguard.domain.guard.JournalPolicy;
import dev.walguard.ports.fs.Mounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Warns about mounts on which a SQLite database is at risk, such as a single-file mount or a
 * network file system.
 */
public final class MountWarnings {
  private static final Set<String> DOCKER_DESKTOP =
      Set.of("fakeowner", "fuse.grpcfuse", "fuse.osxfs");

  private MountWarnings() {}

  /** Returns the warnings for the mount that holds the main file. */
  public static List<String> of(Mounts.Mount mount, boolean walMode) {
    List<String> warnings = new ArrayList<>();
    // A read-only mount of a single file loses nothing, but matters in WAL mode, because the reader
    // cannot see the writer's WAL.
    if (mount.mountPoint() && (walMode || !mount.readOnly())) {
      warnings.add(
          "Only the database file is mounted, so its %s outside that mount. %s Mount the folder that holds the file instead. Changing a mount removes the container, so first stop the application, and copy any -wal or -journal file from the container to beside the database."
              .formatted(
                  walMode ? "-wal and -shm are" : "-journal is",
                  walMode
                      ? "Commits in the WAL are lost when the container is removed, and programs on the two sides do not share a WAL, which can corrupt the database."
                      : "If the container is removed during a commit, the journal is lost and the database can be corrupt."));
    }
    if (DOCKER_DESKTOP.contains(mount.type())) {
      warnings.add(
          "The database is on a folder that Docker Desktop shares with its host (%s), where SQLite's locks%s may not reach the other side. Use from both sides at once can corrupt it; move it to a named volume."
              .formatted(mount.type(), walMode ? " and the WAL's shared memory" : ""));
    } else if (walMode
        && JournalPolicy.unsafeForWal(new Mounts.Mount(mount.type(), mount.readOnly()))) {
      warnings.add(
          "The database is in WAL mode on "
              + mount.type()
              + ". Use from a second machine or VM will corrupt it; move it to a local disk, or use journal_mode=DELETE.");
    }
    return warnings;
  }
}
