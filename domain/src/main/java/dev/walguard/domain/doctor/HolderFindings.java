package dev.walguard.domain.doctor;

import dev.walguard.domain.Shell;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.ports.fs.DatabaseFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Builds the part of a diagnosis that reports the processes that hold a database's deleted or
 * replaced files.
 */
final class HolderFindings {
  private final DatabaseFiles db;
  private final Holders holders;
  private final boolean mainFileMissing;
  private final HeldCopies copies;

  HolderFindings(DatabaseFiles db, Holders holders, boolean mainFileMissing, HeldCopies copies) {
    this.db = db;
    this.holders = holders;
    this.mainFileMissing = mainFileMissing;
    this.copies = copies;
  }

  /**
   * Returns one finding for each process that holds a lost file, and notes on what could not be
   * inspected.
   */
  List<Finding> list() {
    List<Holder> lost = holders.holders().stream().filter(Holder::retired).toList();
    List<Holder> ofPrograms = lost.stream().filter(holder -> !holder.isWalguardReading()).toList();
    List<Finding> findings = new ArrayList<>();
    for (long pid : ofPrograms.stream().map(Holder::pid).distinct().toList()) {
      findings.add(
          describe(mostSerious(ofPrograms.stream().filter(held -> held.pid() == pid).toList())));
    }
    if (ofPrograms.isEmpty() && !lost.isEmpty()) {
      findings.add(stillSaving(mostSerious(lost)));
    }
    if (holders.unseenSplit()) {
      findings.add(
          Finding.problem(
              Finding.Kind.DELETED_WAL,
              "SQLite's locks show that a process uses the database in WAL mode, but its -wal or -shm was deleted or renamed. Do not stop it yet, because it may have the only copy of recent commits. Run this command again "
                  + Shell.CURRENT.asAdministrator()
                  + ", outside any container."));
    }
    holders.notes().forEach(note -> findings.add(Finding.note(Finding.Kind.UNCHECKED, note)));
    return findings;
  }

  /** Picks the file whose loss matters most among one process's lost files. */
  private Holder mostSerious(List<Holder> lost) {
    return Collections.min(
        lost,
        Comparator.comparing(this::readsReplacedFile)
            .thenComparing(Holder::role)
            .thenComparing(holder -> !holder.writable()));
  }

  private Finding describe(Holder lost) {
    if (readsReplacedFile(lost)) {
      return Finding.note(
          Finding.Kind.REPLACED,
          "%s still reads the file that was at %s before it was replaced. Restart it to make it use the present file."
              .formatted(lost.process(), db.main()));
    }
    return Finding.problem(
        kind(lost), "%s holds %s. %s".formatted(lost.process(), name(lost), advice(lost)));
  }

  private String advice(Holder lost) {
    Optional<Path> copy = copies.locationOf(lost);
    boolean followed = copies.isFollowed(lost);
    if (followed) {
      return "walguard %s, and keeps saving what that process writes. Leave walguard running. Stop %s, then run rescue on the database before any other program opens it."
          .formatted(
              copy.map(folder -> "has saved it in " + folder).orElse("is watching that process"),
              lost.process());
    }
    if (lost.role() == Holder.Role.SHM) {
      return "Stop it before anything else opens the database.";
    }
    String risk =
        copy.map(
                folder ->
                    "A copy is saved in " + folder + ", but later commits may exist nowhere else")
            .orElse(
                lost.role() == Holder.Role.MAIN
                    ? "Its rows may exist nowhere else"
                    : "Its commits may exist nowhere else");
    return risk
        + ": do not stop it, and open the database with nothing else, until rescue has saved them.";
  }

  /**
   * The finding for a watch or a rescue that still holds the files after the program has exited.
   */
  private Finding stillSaving(Holder walguard) {
    return Finding.problem(
        kind(walguard),
        "walguard (pid %d) is still saving %s. No program writes to it any more. If this lasts, that process's output says what prevents the saving."
            .formatted(walguard.pid(), name(walguard)));
  }

  /**
   * Whether the holder only reads a main file that has been replaced. That is no problem, because
   * swapping a file under a reader is common practice.
   */
  private boolean readsReplacedFile(Holder lost) {
    return lost.role() == Holder.Role.MAIN
        && !lost.writable()
        && !mainFileMissing
        && holders.holders().stream()
            .noneMatch(
                other ->
                    other.pid() == lost.pid()
                        && other.role() == Holder.Role.WAL
                        && !other.retired());
  }

  private String name(Holder lost) {
    return switch (lost.role()) {
      case MAIN ->
          mainFileMissing
              ? "the deleted or renamed " + db.main()
              : "the file that was at " + db.main() + " before it was replaced";
      case WAL -> "a " + db.wal() + " that was deleted or renamed";
      case SHM -> "a " + db.shm() + " that was deleted or renamed";
    };
  }

  private static Finding.Kind kind(Holder lost) {
    return lost.role() == Holder.Role.MAIN ? Finding.Kind.REPLACED : Finding.Kind.DELETED_WAL;
  }
}
