package dev.walguard.domain.generation;

import dev.walguard.domain.Ports;
import dev.walguard.domain.Words;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.FileFacts;
import dev.walguard.ports.FileLookup;
import dev.walguard.ports.Mounts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Names the files that this process would need to write and cannot, each with its fix. */
public final class Permissions {
  private Permissions() {}

  /** {@code needsFolder} is false for a connection that keeps no journal on disk. */
  public static List<String> obstacles(Ports ports, DatabaseFiles db, boolean needsFolder)
      throws IOException {
    FileLookup lookup = ports.lookup();
    List<Path> needed = new ArrayList<>(List.of(db.main(), db.wal(), db.shm(), db.journal()));
    if (needsFolder && lookup.stat(db.shm()).isEmpty()) {
      needed.add(db.folder());
    }
    List<String> obstacles = new ArrayList<>();
    for (Path path : needed) {
      obstacle(lookup, path).ifPresent(obstacles::add);
    }
    if (!obstacles.isEmpty()
        && ports.mounts().of(db.main()).filter(Mounts.Mount::readOnly).isPresent()) {
      return List.of(
          db.main() + " is on a read-only mount. To write to it, remount that read-write");
    }
    return obstacles;
  }

  private static Optional<String> obstacle(FileLookup lookup, Path path) throws IOException {
    FileLookup.Access access = lookup.access(path);
    Optional<FileFacts> before =
        access.readable() && access.writable() ? Optional.empty() : lookup.stat(path);
    if (before.isEmpty()) {
      return Optional.empty();
    }
    String fix =
        access.owner().equals(access.user())
            ? "chmod u+rw " + Words.quoted(path)
            : "sudo chown " + Words.quoted(access.user()) + " " + Words.quoted(path);
    return Optional.of(
        "%s belongs to %s, has mode %03o, and cannot be written by %s. To fix that, run: %s"
            .formatted(path, access.owner(), before.get().ownership().mode(), access.user(), fix));
  }
}
