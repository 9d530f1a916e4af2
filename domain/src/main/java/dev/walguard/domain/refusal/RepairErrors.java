package dev.walguard.domain.refusal;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.Shell;
import dev.walguard.domain.classify.Classifier;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Builds the errors with which repair, recover, backup, restore, undo and rescue refuse to run or
 * report a failure.
 */
public final class RepairErrors {
  private RepairErrors() {}

  public static Refusal anotherJobRunning(DatabaseFiles db, Duration waited) {
    return new Refusal(
        Cause.LOCKED,
        "Another repair, rescue, restore or backup of %s is still running after %d s, so nothing was changed. Try again when it is done."
            .formatted(db.main(), waited.toSeconds()));
  }

  /** Refuses a job because other processes have the database open. */
  public static Refusal held(DatabaseFiles db, List<Holder> holders) {
    return new Refusal(
        Cause.LOCKED,
        "%s is open in %s, so nothing was changed. Stop every program that uses the database, then run this command again."
            .formatted(db.main(), GuardErrors.processes(holders)));
  }

  public static Refusal lockedByHiddenProcess(DatabaseFiles db) {
    return new Refusal(
        Cause.LOCKED,
        "A process that cannot be seen from here has a lock on %s, so nothing was changed. To find it, run %s: %s"
            .formatted(
                db.main(),
                Shell.CURRENT.asAdministrator(),
                MessageText.command("holders", db.main())));
  }

  public static Refusal staysBusy(DatabaseFiles db) {
    return new Refusal(
        Cause.LOCKED,
        "%s stayed locked, or kept changing, so it could not be read. To see who has it, run: %s"
            .formatted(db.main(), MessageText.command("holders", db.main())));
  }

  public static Refusal isTheDatabaseItself(Path source) {
    return Refusal.badInput(source + " is the database itself.");
  }

  public static Refusal scratchUnusable(IOException failure) {
    return new Refusal(
        Cause.IO,
        "walguard's scratch folder, for temporary files, cannot be emptied or created ("
            + MessageText.reason(failure)
            + "), so nothing was changed. Remove what is in the way, and try again.");
  }

  public static Refusal notEnoughSpace(Path folder, long work, long headroom, long free) {
    return new Refusal(
        Cause.DISK_FULL,
        "%s needs %s free (%s for the work and %s to spare) and has %s, so nothing was changed. Free some space and try again. You can also leave less to spare with --headroom, or use another volume: --output moves a new file or a backup there, and --work-dir moves all other work."
            .formatted(
                folder,
                MessageText.bytes(work + headroom),
                MessageText.bytes(work),
                MessageText.bytes(headroom),
                MessageText.bytes(free)));
  }

  public static Refusal unknownSpace(Path folder) {
    return new Refusal(
        Cause.DISK_FULL,
        "The free space in "
            + folder
            + " cannot be found out, so nothing was changed. Copy the database and its -wal or -journal file to another volume, and run this command on the copy.");
  }

  public static Refusal noSuchFolder(Path folder) {
    return Refusal.badInput(
        "The folder " + folder + " does not exist. Create it, or mount its disk, and try again.");
  }

  public static Refusal tooManyFailures(DatabaseFiles db, int failures) {
    return new Refusal(
        Cause.CORRUPT,
        "Repair has failed %d times on this damage, so it was not tried again and nothing was changed. To try anyway, run: %s"
            .formatted(failures, MessageText.command("repair", db.main(), "--force")));
  }

  /** Refuses a file that walguard must not change, such as one that looks encrypted. */
  public static Refusal leftAlone(Path database, Finding finding) {
    return new Refusal(
        finding.isProblem() ? Cause.CORRUPT : Cause.UNKNOWN,
        database + " was left as it is. " + finding.message());
  }

  public static Refusal repairWouldSpoilReservedBytes(Path database, Path recoverTo) {
    return unknownReservedBytes(
        database,
        "To get the rows into a new file for plain SQLite, run: "
            + recoverForPlainSqliteCommand(database, recoverTo));
  }

  public static Refusal mergeWouldSpoilReservedBytes(Path database) {
    return unknownReservedBytes(
        database, "The rows of the deleted WAL stay where they were saved.");
  }

  public static Refusal unknownReservedBytes(Path database, String advice) {
    return new Refusal(
        Cause.MISSING_EXTENSION,
        "The pages of %s end in reserved bytes that an extension of SQLite maintains, and that walguard cannot compute. The application could reject a page that walguard writes, so nothing was changed. %s"
            .formatted(database, advice));
  }

  /** Returns the command that recovers a database into a new file. */
  public static String recoverCommand(Path database, Path output) {
    return MessageText.command("recover", database, "--output", output);
  }

  public static String recoverForPlainSqliteCommand(Path database, Path output) {
    return MessageText.command("recover", database, "--output", output, "--accept-loss");
  }

  public static Refusal notSound(Path file, List<Finding> problems, String consequence) {
    return new Refusal(
        Cause.CORRUPT,
        "%s did not pass walguard's checks, so %s. %s To see what to do, run: %s"
            .formatted(
                file, consequence, problems.get(0).message(), MessageText.command("doctor", file)));
  }

  public static Refusal empty(Path file) {
    return new Refusal(
        Cause.CORRUPT,
        file
            + " is empty, and nothing is ever replaced by an empty database. Nothing was changed.");
  }

  public static Refusal exists(Path output) {
    return new Refusal(
        Cause.IO, output + " already exists, and is never overwritten. Choose another name.");
  }

  public static Refusal nothingToUndo(DatabaseFiles db) {
    return new Refusal(
        Cause.IO,
        "There is no repair or restore of " + db.main() + " to undo, so nothing was changed.");
  }

  public static Refusal noBackup(DatabaseFiles db) {
    return new Refusal(
        Cause.IO,
        "There is no backup of %s that walguard knows of, so nothing was changed. If you have a copy elsewhere, name it with --from. If the database has a history, name its place with --history."
            .formatted(db.main()));
  }

  public static Refusal damagedCopy(Path copy, IOException failure) {
    return new Refusal(
        Cause.CORRUPT,
        "The copy %s cannot be trusted (%s), so nothing was changed. The copy is damaged or incomplete; use another one if you have it."
            .formatted(copy, MessageText.reason(failure)));
  }

  public static Refusal changedMeanwhile(DatabaseFiles db) {
    return new Refusal(
        Cause.REPLACED,
        db.main()
            + " or a file beside it was changed by something that ignores SQLite's locks, so nothing was installed. Try again.");
  }

  /** Reports that the repair steps could not produce a sound copy. */
  public static Refusal ladderFailed(Path database, Cause cause, String why) {
    return Refusal.failure(
        cause,
        "%s could not be repaired, and is unchanged. Keep the file. The reason: %s"
            .formatted(database, why),
        null);
  }

  public static Refusal failed(Path database, IOException failure) {
    if (failure instanceof InterruptedIOException) {
      return Refusal.failure(
          Cause.UNKNOWN, "The work was cancelled. " + database + " is unchanged.", failure);
    }
    return Refusal.failure(
        Classifier.ofSystemFailure(failure),
        "The work failed (%s). The data in %s is as it was before. Fix that cause, and try again."
            .formatted(MessageText.reason(failure), database),
        failure);
  }

  public static Refusal nothingToRepair(DatabaseFiles db) {
    return new Refusal(
        Cause.CORRUPT,
        "%s is empty, so there is nothing to repair. To see whether a backup or a saved copy has its data, run: %s"
            .formatted(db.main(), MessageText.command("doctor", db.main())));
  }
}
