package dev.walguard.domain.doctor;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.generation.Permissions;
import dev.walguard.model.Finding;
import dev.walguard.model.ImmutableDiagnosis;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks a database's permissions, file system, WAL size and free disk space for a diagnosis. */
public final class EnvironmentCheck {
  private static final long LARGE_WAL = 256L << 20;
  private static final long LOW_SPACE = 64L << 20;

  private final Permissions permissions;
  private final FileLookup lookup;
  private final Mounts mounts;

  public EnvironmentCheck(Permissions permissions, FileLookup lookup, Mounts mounts) {
    this.permissions = permissions;
    this.lookup = lookup;
    this.mounts = mounts;
  }

  Optional<FileFacts> mainFile(DatabaseFiles db) throws IOException {
    return lookup.stat(db.main());
  }

  /**
   * Checks permissions and hard links. A read-only database may be deliberate, so its obstacles are
   * notes. A writable one with unwritable sidecars is a problem.
   */
  List<Finding> permissionFindings(DatabaseFiles db, FileFacts main) throws IOException {
    List<Finding> findings = new ArrayList<>();
    boolean meantForWriting = lookup.access(db.main()).writable();
    for (String obstacle : permissions.obstacles(db, meantForWriting)) {
      findings.add(
          meantForWriting
              ? Finding.problem(Finding.Kind.PERMISSIONS, obstacle)
              : Finding.note(Finding.Kind.PERMISSIONS, obstacle));
    }
    if (main.links() > 1) {
      findings.add(
          Finding.note(
              Finding.Kind.HARD_LINKED,
              "The file has "
                  + main.links()
                  + " names. SQLite keeps a WAL or journal for each, so use only one."));
    }
    return findings;
  }

  List<Finding> volumeFindings(DatabaseFiles db, boolean walMode) throws IOException {
    List<Finding> findings = new ArrayList<>();
    Optional<Mounts.Mount> mount = mounts.of(db.main());
    if (mount.isEmpty()) {
      findings.add(
          Finding.note(Finding.Kind.UNCHECKED, "Could not find out the type of the file system."));
    } else {
      MountWarnings.of(mount.get(), walMode)
          .forEach(warning -> findings.add(Finding.note(Finding.Kind.FILE_SYSTEM, warning)));
    }
    long wal = lookup.size(db.wal());
    if (wal > LARGE_WAL) {
      findings.add(
          Finding.note(
              Finding.Kind.LARGE_WAL,
              MessageText.largeWal(wal)
                  + " So does the SQL statement PRAGMA wal_checkpoint(TRUNCATE)."));
    }
    Optional<FileLookup.Space> space = lookup.space(db.main());
    if (space.isEmpty()) {
      findings.add(
          Finding.note(Finding.Kind.UNCHECKED, "Could not find out how much space is free."));
    } else if (space.get().free() < Math.max(LOW_SPACE, wal)) {
      findings.add(Finding.note(Finding.Kind.LOW_SPACE, MessageText.lowSpace(space.get().free())));
    }
    return findings;
  }

  /** Starts a diagnosis with the sizes of the files, the file system and the free space. */
  ImmutableDiagnosis.Builder describe(DatabaseFiles db) throws IOException {
    ImmutableDiagnosis.Builder diagnosis =
        ImmutableDiagnosis.builder()
            .database(db.main())
            .size(lookup.size(db.main()))
            .walSize(lookup.size(db.wal()))
            .fileSystem(mounts.of(db.main()).map(Mounts.Mount::type));
    lookup.space(db.main()).ifPresent(space -> diagnosis.freeSpace(space.free()));
    return diagnosis;
  }
}
