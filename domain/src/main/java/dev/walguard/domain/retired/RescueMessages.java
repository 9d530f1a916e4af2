package dev.walguard.domain.retired;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.classify.Classifier;
import dev.walguard.domain.generation.HolderSearch;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.model.Cause;
import dev.walguard.model.Finding;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Builds the refusals, findings and announcements about retired generations and their rescue. */
public final class RescueMessages {
  private RescueMessages() {}

  public static String untrusted(CaptureStore.Stored capture) {
    return "The saved copy in "
        + capture.folder()
        + " cannot be trusted, so no rows are brought back from it. The reason: "
        + capture.fault().orElse("")
        + ".";
  }

  static Finding damagedWal(DatabaseFiles db, long commits) {
    return Finding.problem(
        Finding.Kind.DAMAGED_WAL,
        "A deleted WAL of %s is damaged, and %d commits behind the damage cannot be read or brought back. The saved copy of that WAL is kept."
            .formatted(db.main(), commits));
  }

  static Finding truncatedWal(DatabaseFiles db) {
    return Finding.problem(
        Finding.Kind.DAMAGED_WAL,
        "The WAL of %s was truncated or overwritten while it was in use. The commits in the destroyed part may be lost; older rows are saved."
            .formatted(db.main()));
  }

  static Finding stoppedUnobserved(DatabaseFiles db, RetiredGeneration retired) {
    return Finding.problem(
        Finding.Kind.DELETED_WAL,
        "The program that held the deleted WAL of %s stopped after %s, while walguard was not watching it. If another program committed in that time, stopping may have destroyed those commits. Check the newest rows."
            .formatted(db.main(), retired.manifest().time()));
  }

  static Finding checkpointedUnobserved(DatabaseFiles db, RetiredGeneration retired) {
    return Finding.note(
        Finding.Kind.CAPTURE_WAITING,
        "%s was written after its deleted WAL was saved as %s, and no other program has opened it. So the WAL's own program has most likely written those commits into the database. The saved copy is kept in case another file was copied over the database instead."
            .formatted(db.main(), retired.name()));
  }

  /** The failure of a rescue or a watcher that could not save the files that a process holds. */
  public static Refusal cannotSave(
      DatabaseFiles db, List<Holder> holders, IOException failure, Path otherFolder) {
    return Refusal.failure(
        Classifier.ofSystemFailure(failure),
        "The data that %s still has of %s could not be saved (%s), and may exist nowhere else. Do not stop that process. Free some disk space, or save it to a folder on another volume, as in: %s"
            .formatted(
                GuardErrors.processes(
                    HolderSearch.retiredWriters(holders).isEmpty()
                        ? holders
                        : HolderSearch.retiredWriters(holders)),
                db.main(),
                MessageText.reason(failure),
                MessageText.command("rescue", db.main(), "--work-dir", otherFolder)),
        failure);
  }

  public static String noRoomForLastCommits(DatabaseFiles db) {
    return "There is no room for the last commits of %s, and only this process still has them. Do not stop it; free some space on that volume."
        .formatted(db.main());
  }

  public static Refusal lastCommitsLost(DatabaseFiles db, IOException failure) {
    return Refusal.failure(
        Classifier.ofSystemFailure(failure),
        "The deleted WAL of %s could not be saved once more after its program had stopped (%s). What that program committed since the WAL was last saved is lost. To bring the rest back, run: %s"
            .formatted(
                db.main(), MessageText.reason(failure), MessageText.command("rescue", db.main())),
        failure);
  }

  public static Refusal blocked(RetiredGenerations retiredGenerations, RetiredGeneration retired) {
    return new Refusal(
        Cause.DELETED_WAL,
        retiredGenerations.describe(retired)
            + " Nothing was opened or changed. Run: "
            + retiredGenerations.command(retired));
  }

  public static Refusal cannotCopy(DatabaseFiles db, Holder holder, IOException failure) {
    return new Refusal(
        Cause.DELETED_WAL,
        "%s holds a deleted %s that cannot be read from here (%s), so nothing was saved. On Linux, run this as that process's user or as root. macOS lets no process read another's deleted file: there, have the program export or back up its data before it stops, and copy the database's files first. A program that uses jdbc:walguard: keeps its WAL by itself, and can be stopped."
            .formatted(
                holder.process(),
                holder.role() == Holder.Role.MAIN ? db.main() : db.wal(),
                MessageText.reason(failure)));
  }

  public static Refusal noSuchGeneration(DatabaseFiles db, String name) {
    return Refusal.badInput(
        "There is no saved WAL or database called %s for %s. Nothing was changed. To list the saved ones, run: %s"
            .formatted(name, db.main(), MessageText.command("doctor", db.main())));
  }

  public static Refusal corruptCapture(CaptureStore.Stored capture) {
    return new Refusal(
        Cause.CORRUPT,
        untrusted(capture)
            + " Nothing was changed. Keep that folder, and take the missing rows from a backup or a history if you have one.");
  }

  public static Refusal discardsNeededWal(
      RetiredGenerations retiredGenerations, RetiredGeneration retired) {
    return new Refusal(
        Cause.DELETED_WAL,
        retiredGenerations.describe(retired)
            + " Nothing was discarded. To delete that saved data for good all the same, add: --generation "
            + retired.name());
  }

  public static Refusal unsoundResult(DatabaseFiles db, Finding problem) {
    return Refusal.failure(
        Cause.CORRUPT,
        "The merged copy of %s is not sound, so nothing was changed. The deleted WAL is still saved. %s"
            .formatted(db.main(), problem.message()),
        null);
  }

  public static Refusal needsExtension(DatabaseFiles db, IOException failure) {
    return Refusal.failure(
        Cause.MISSING_EXTENSION,
        "Merging rows into %s needs a SQLite extension that the application loads (%s). Nothing was changed, and the deleted WAL is still saved. The walguard command cannot load that extension: a Java program has to register it with WalGuard.builder().extensions, and call rescue."
            .formatted(db.main(), MessageText.reason(failure)),
        failure);
  }

  /** The failure of a watcher that has the last copy of the files open, and could not save it. */
  public static Refusal onlyThisProcessHasIt(DatabaseFiles db, IOException failure) {
    return Refusal.failure(
        Classifier.ofSystemFailure(failure),
        "The deleted files of %s could not be saved (%s), and may exist only while walguard keeps them open. Do not stop walguard or the application. Free some space on that volume, and walguard will try again by itself."
            .formatted(db.main(), MessageText.reason(failure)),
        failure);
  }

  /** The warning of a rescue that ends while a process still holds a lost file. */
  public static Finding notFollowed(DatabaseFiles db, List<Holder> writers) {
    return Finding.problem(
        Finding.Kind.DELETED_WAL,
        "Do not stop %s yet. Its data so far is saved, but what it writes from now on is not, and stopping it now can destroy what other programs write to %s. Run rescue again without --no-wait, and stop that process when rescue tells you to."
            .formatted(GuardErrors.processes(writers), db.main()));
  }
}
