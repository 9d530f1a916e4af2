package dev.walguard.domain.refusal;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.Shell;
import dev.walguard.domain.classify.Classifier;
import dev.walguard.model.Cause;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Builds the errors that a guarded connection raises when it refuses to open, use or close a
 * database.
 */
public final class GuardErrors {
  private GuardErrors() {}

  /** Refuses an open because a process still has a deleted -wal or -shm open. */
  public static Refusal retiredSidecarHeld(DatabaseFiles db, List<Holder> retired) {
    boolean wal = retired.stream().anyMatch(holder -> holder.role() == Holder.Role.WAL);
    String who = processes(retired);
    return new Refusal(
        Cause.DELETED_WAL,
        "%s still holds a deleted %s. Opening the database now could destroy recent commits, so nothing was opened. Do not stop %s yet, because it may have the only copy of them. To save them, run: %s"
            .formatted(who, wal ? db.wal() : db.shm(), who, rescueCommand(db)));
  }

  /**
   * Refuses an open because SQLite's locks show a process whose -wal or -shm is gone, although that
   * process cannot be found.
   */
  public static Refusal hiddenHolderOfDeletedWal(DatabaseFiles db) {
    return new Refusal(
        Cause.DELETED_WAL,
        "SQLite's locks show that a process uses %s in WAL mode, but its -wal or -shm is no longer beside it. Opening the database now could destroy recent commits, so nothing was opened. Do not stop that process yet, because it may have the only copy of them. To save them, run %s, outside any container: %s"
            .formatted(db.main(), Shell.CURRENT.asAdministrator(), rescueCommand(db)));
  }

  public static Refusal walOfReplacedFile(DatabaseFiles db, List<Holder> holders) {
    return new Refusal(
        Cause.REPLACED,
        "%s was replaced underneath %s, and the old file's -wal is still beside it. Opening now would write that old data into the new file and could damage it, so nothing was opened. To see what to do, run: %s"
            .formatted(db.main(), processes(holders), doctorCommand(db)));
  }

  /** Refuses to open a database that is already open under another name. */
  public static Refusal secondName(DatabaseFiles db, DatabaseFiles open) {
    return new Refusal(
        Cause.DELETED_WAL,
        "%s is another name for %s, which is open. SQLite would keep a second WAL or journal for it, which can corrupt the database, so nothing was opened. Use one name for the database in every program."
            .formatted(db.main(), open.main()));
  }

  /**
   * Refuses an open at which SQLite could delete a -wal or -journal that holds data.
   *
   * @param state what is wrong with the main file, as a phrase that follows its name
   */
  public static Refusal strandedSidecar(DatabaseFiles db, String state, Path sidecar) {
    return new Refusal(
        Cause.CORRUPT,
        "%s %s, and %s beside it holds data. SQLite could delete that file, so nothing was opened and nothing was changed. Keep that file where it is, and run: %s"
            .formatted(db.main(), state, sidecar, doctorCommand(db)));
  }

  public static Refusal unprotected(DatabaseFiles db, String reason) {
    return new Refusal(
        Cause.IO,
        "%s cannot be protected here: %s. Nothing was opened or created. Remove that obstacle, or open the database read-only."
            .formatted(db.main(), reason));
  }

  public static Refusal notAFile(DatabaseFiles db) {
    return Refusal.badInput(db.main() + " is not a regular file. Name the database file itself.");
  }

  public static Refusal noSuchFile(Path path) {
    return Refusal.badInput(path + " does not exist.");
  }

  /** Refuses a database that is missing, and of which walguard has found nothing. */
  public static Refusal noSuchDatabase(Path path) {
    return Refusal.badInput(
        path
            + " does not exist. Check the path. If the database was deleted, restore can bring it back from a history (--history) or from a backup (--from).");
  }

  public static Refusal unwritable(String obstacle) {
    return new Refusal(
        Cause.READ_ONLY,
        "Nothing was opened. The database can at most be opened read-only. " + obstacle);
  }

  public static Refusal couldNotCheck(Path database, IOException failure) {
    return Refusal.failure(
        Classifier.ofSystemFailure(failure),
        "The files of %s could not be checked (%s), so nothing was done. Run: %s"
            .formatted(
                database, MessageText.reason(failure), MessageText.command("doctor", database)),
        failure);
  }

  public static Refusal couldNotCheckAfterCommit(Path database, IOException failure) {
    return Refusal.failure(
            Classifier.ofSystemFailure(failure),
            "The files of %s could not be checked after it (%s). Run: %s"
                .formatted(
                    database, MessageText.reason(failure), MessageText.command("doctor", database)),
            failure)
        .afterCommit();
  }

  /** Reports that a deleted or renamed WAL cannot be linked back to its path. */
  public static Refusal cannotHeal(DatabaseFiles db, String why) {
    return new Refusal(
        Cause.DELETED_WAL,
        "%s was deleted or renamed, and cannot be put back: %s. Its commits are kept, but this process now refuses the database. Close its connections, then run: %s"
            .formatted(db.wal(), why, rescueCommand(db)));
  }

  public static Refusal cannotHealYet(DatabaseFiles db, String why) {
    return Refusal.temporary(
        Cause.DELETED_WAL,
        "%s was deleted or renamed, and cannot be put back yet: %s. Nothing was done, and the commits so far are kept."
            .formatted(db.wal(), why));
  }

  public static Refusal lostWhileOpening(DatabaseFiles db) {
    return new Refusal(
        Cause.DELETED_WAL,
        "%s was deleted or renamed while this process was opening the database, so this process cannot see the commits in that file. Nothing was written. Close every connection and open the database again, or restart the application."
            .formatted(db.wal()));
  }

  public static Refusal lockLost(DatabaseFiles db) {
    return new Refusal(
        Cause.LOCKED,
        "This process opened and closed %s or its -shm during a transaction, which dropped SQLite's write lock, and another writer got in. Nothing was committed. Roll back, retry on a new connection, and copy the database only through walguard or SQLite."
            .formatted(db.main()));
  }

  public static Refusal corrupt(DatabaseFiles db) {
    return new Refusal(
        Cause.CORRUPT,
        "There is damage in %s. Writing could spread it, so writes are refused; reading still works. To see what can be repaired, run: %s"
            .formatted(db.main(), doctorCommand(db)));
  }

  public static Refusal captureFailed(DatabaseFiles db, Cause cause, IOException failure) {
    return Refusal.failure(
        cause,
        "The data of %s that only this process still has could not be saved (%s). Closing the connection would destroy that data, so the connection was kept open. Do not stop the process. Make %s writable, with enough room, and close the connection again."
            .formatted(db.main(), MessageText.reason(failure), db.sideFolder()),
        failure);
  }

  /** Names the holders' processes for a message, such as "pid 1 (a) and pid 2 (b)". */
  public static String processes(List<Holder> holders) {
    return String.join(" and ", holders.stream().map(Holder::process).distinct().toList());
  }

  private static String doctorCommand(DatabaseFiles db) {
    return MessageText.command("doctor", db.main());
  }

  private static String rescueCommand(DatabaseFiles db) {
    return MessageText.command("rescue", db.main());
  }

  /**
   * Warns that two -shm files have been in use for one WAL. Each knows only the commits of the
   * programs that use it, but all those programs append to the same WAL.
   */
  public static String secondShmWarning(DatabaseFiles db) {
    return "The -shm of %s was deleted while it was in use, and another program has opened the database since. If both have written, they may have overwritten each other's commits, so check the newest rows."
        .formatted(db.main());
  }
}
