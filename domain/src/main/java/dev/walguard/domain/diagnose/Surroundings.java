package dev.walguard.domain.diagnose;

import dev.walguard.domain.Ports;
import dev.walguard.domain.Words;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.generation.Keeper;
import dev.walguard.domain.generation.Permissions;
import dev.walguard.domain.rescue.Backlog;
import dev.walguard.domain.rescue.RescueWords;
import dev.walguard.domain.rescue.Retired;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.ports.Captures;
import dev.walguard.ports.DatabaseFiles;
import dev.walguard.ports.FileFacts;
import dev.walguard.ports.FileLookup;
import dev.walguard.ports.Mounts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Findings about everything but the database's content: holders, rights, volume and captures. */
final class Surroundings {
  private static final long LARGE_WAL = 256L << 20;
  private static final long LOW_SPACE = 64L << 20;

  private final Ports ports;
  private final DatabaseFiles db;

  Surroundings(Ports ports, DatabaseFiles db) {
    this.ports = ports;
    this.db = db;
  }

  List<Finding> holders(Holders holders) {
    List<Finding> findings = new ArrayList<>();
    for (Holder holder : holders.retiredSidecars()) {
      boolean wal = holder.role() == Holder.Role.WAL;
      if (wal
          || holders.retiredSidecars().stream()
              .noneMatch(h -> h.pid() == holder.pid() && h.role() == Holder.Role.WAL)) {
        String message =
            "%s holds a %s that is no longer at its path. %s"
                .formatted(
                    holder.process(),
                    wal ? db.wal() : db.shm(),
                    wal
                        ? "Its commits may exist nowhere else: do not stop it, and open the database with nothing else, until they are saved."
                        : "Stop it before anything else opens the database.");
        findings.add(Finding.problem(Finding.Kind.DELETED_WAL, message));
      }
    }
    if (findings.isEmpty()) {
      HolderSearch.objection(db, holders)
          .map(
              refusal ->
                  refusal.kind() == Cause.REPLACED
                      ? Finding.problem(
                          Finding.Kind.REPLACED,
                          "The file was replaced underneath a process whose WAL still lies beside it. Stop that process, and move the -wal and -shm away before anything opens the database.")
                      : Finding.problem(
                          Finding.Kind.DELETED_WAL,
                          "SQLite's locks show that a process uses the database in WAL mode, but its -wal or -shm is no longer at its path. Do not stop it yet; look again as root, outside any container."))
          .ifPresent(findings::add);
    }
    holders.notes().forEach(note -> findings.add(Finding.note(Finding.Kind.UNCHECKED, note)));
    return findings.stream().distinct().toList();
  }

  /** {@code anyDue} if a generation is brought back unasked. */
  record Waiting(List<Finding> findings, boolean anyDue) {}

  Waiting retired(Keeper keeper, Holders holders) {
    try {
      Backlog backlog = Backlog.beside(ports, keeper, db, holders);
      List<Finding> findings = new ArrayList<>(backlog.notes());
      for (Retired retired : backlog.waiting()) {
        String advice =
            backlog.isDue(retired)
                ? ""
                : " To merge it, run: " + backlog.command(retired) + " (or add --discard)";
        findings.add(
            Finding.problem(Finding.Kind.CAPTURE_WAITING, backlog.describe(retired) + advice));
      }
      for (Captures.Stored capture : backlog.untrusted()) {
        findings.add(Finding.problem(Finding.Kind.CAPTURE_WAITING, RescueWords.untrusted(capture)));
      }
      return new Waiting(findings, backlog.anyDue());
    } catch (IOException e) {
      String why = "Could not look for captures: " + Words.reason(e) + ".";
      return new Waiting(List.of(Finding.note(Finding.Kind.UNCHECKED, why)), false);
    }
  }

  /** A database that cannot be written at all may be meant so; one that half can be is not. */
  List<Finding> rights(FileFacts main) throws IOException {
    List<Finding> findings = new ArrayList<>();
    boolean meantForWriting = ports.lookup().access(db.main()).writable();
    for (String obstacle : Permissions.obstacles(ports, db, meantForWriting)) {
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

  List<Finding> volume(boolean walMode) throws IOException {
    List<Finding> findings = new ArrayList<>();
    Optional<Mounts.Mount> mount = ports.mounts().of(db.main());
    if (mount.isEmpty()) {
      findings.add(
          Finding.note(Finding.Kind.UNCHECKED, "Could not find out the type of the file system."));
    } else {
      MountWarnings.of(mount.get(), walMode)
          .forEach(warning -> findings.add(Finding.note(Finding.Kind.FILE_SYSTEM, warning)));
    }
    long wal = ports.lookup().size(db.wal());
    if (wal > LARGE_WAL) {
      findings.add(
          Finding.note(
              Finding.Kind.LARGE_WAL,
              Words.largeWal(wal) + " PRAGMA wal_checkpoint(TRUNCATE) shrinks it."));
    }
    Optional<FileLookup.Space> space = ports.lookup().space(db.main());
    if (space.isEmpty()) {
      findings.add(
          Finding.note(Finding.Kind.UNCHECKED, "Could not find out how much space is free."));
    } else if (space.get().free() < Math.max(LOW_SPACE, wal)) {
      findings.add(Finding.note(Finding.Kind.LOW_SPACE, Words.lowSpace(space.get().free())));
    }
    return findings;
  }
}
