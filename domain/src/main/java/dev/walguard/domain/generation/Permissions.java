package dev.walguard.domain.generation;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.Shell;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds the database files that this process needs to write but may not, and gives the command that
 * fixes each.
 */
public final class Permissions {
  /**
   * A permission problem and the shell command that fixes it. There is no command for a read-only
   * mount.
   */
  public record Obstacle(String description, Optional<String> fix) {
    public String message() {
      return description + fix.map(command -> " To fix that, run: " + command).orElse("");
    }

    private Obstacle and(Obstacle other) {
      return new Obstacle(
          description + " " + other.description,
          fix.flatMap(first -> other.fix.map(second -> first + " && " + second)));
    }
  }

  private static final int OWNER_READS_AND_WRITES = 0600;

  private final FileLookup lookup;
  private final Mounts mounts;

  public Permissions(FileLookup lookup, Mounts mounts) {
    this.lookup = lookup;
    this.mounts = mounts;
  }

  /**
   * Returns one message for each problem. {@code needsFolder} is false for a connection that keeps
   * no journal on disk, and so creates no file in the folder.
   */
  public List<String> obstacles(DatabaseFiles db, boolean needsFolder) throws IOException {
    return find(db, needsFolder).stream().map(Obstacle::message).toList();
  }

  /** Combines all problems into one, because a refusal's message ends in a single command. */
  public Optional<Obstacle> combined(DatabaseFiles db, boolean needsFolder) throws IOException {
    return find(db, needsFolder).stream().reduce(Obstacle::and);
  }

  private List<Obstacle> find(DatabaseFiles db, boolean needsFolder) throws IOException {

    List<Path> needed = new ArrayList<>(List.of(db.main(), db.wal(), db.shm(), db.journal()));
    if (needsFolder && lookup.stat(db.shm()).isEmpty()) {
      needed.add(db.folder());
    }
    List<Obstacle> obstacles = new ArrayList<>();
    for (Path path : needed) {
      obstacle(path).ifPresent(obstacles::add);
    }
    if (!obstacles.isEmpty() && mounts.of(db.main()).filter(Mounts.Mount::readOnly).isPresent()) {
      return List.of(
          new Obstacle(
              db.main() + " is on a read-only mount. To write to it, remount that read-write.",
              Optional.empty()));
    }
    return obstacles;
  }

  private Optional<Obstacle> obstacle(Path path) throws IOException {
    FileLookup.Access access = lookup.access(path);
    Optional<FileFacts> facts =
        access.readable() && access.writable() ? Optional.empty() : lookup.stat(path);
    if (facts.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        Shell.CURRENT == Shell.WINDOWS
            ? windowsObstacle(path, access)
            : posixObstacle(path, access, facts.get().ownership().mode()));
  }

  private static Obstacle windowsObstacle(Path path, FileLookup.Access access) {
    return new Obstacle(
        "%s is marked read-only, or %s has no right to change it.".formatted(path, access.user()),
        Optional.of(
            "attrib -r %1$s && icacls %1$s /grant %2$s"
                .formatted(MessageText.quoted(path), MessageText.quoted(access.user() + ":M"))));
  }

  private static Obstacle posixObstacle(Path path, FileLookup.Access access, int mode) {
    boolean owned = access.owner().equals(access.user());
    List<String> steps = new ArrayList<>();
    if (!owned) {
      steps.add("sudo chown " + MessageText.quoted(access.user()) + " " + MessageText.quoted(path));
    }
    if (owned || (mode & OWNER_READS_AND_WRITES) != OWNER_READS_AND_WRITES) {
      steps.add("chmod u+rw " + MessageText.quoted(path));
    }
    return new Obstacle(
        "%s belongs to %s, has mode %03o, and cannot be written by %s."
            .formatted(path, access.owner(), mode, access.user()),
        Optional.of(String.join(" && ", steps)));
  }
}
