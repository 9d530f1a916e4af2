package dev.walguard.domain.follow;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.capture.WalCapturer;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.model.Holder;
import dev.walguard.ports.fs.DatabaseFiles;
import java.util.List;

/** Tells the user what a {@link DeletedFileFollower} has saved, and which processes to stop. */
public final class FollowerMessages {
  private FollowerMessages() {}

  /** The message that says what has been saved, and which processes to stop. */
  public static String savedAndWhatToStop(
      DatabaseFiles db, DeletedFileFollower follower, List<Holder> holders) {
    List<Holder> writers = follower.writersAmong(holders);
    List<Holder> others =
        holders.stream()
            .filter(
                holder ->
                    holder.writable()
                        && writers.stream().noneMatch(writer -> writer.pid() == holder.pid()))
            .toList();
    return "%s. Now stop %s%s."
        .formatted(
            describeSaved(db, follower),
            GuardErrors.processes(writers),
            others.isEmpty()
                ? ""
                : ", and " + GuardErrors.processes(others) + ", which uses the new file");
  }

  /**
   * For a rescue that does not wait, and so would not save what a stopping process commits last.
   */
  public static String savedAndWhoHoldsIt(
      DatabaseFiles db, DeletedFileFollower follower, List<Holder> holders) {
    return "%s. It is still in use by %s."
        .formatted(
            describeSaved(db, follower), GuardErrors.processes(follower.writersAmong(holders)));
  }

  private static String describeSaved(DatabaseFiles db, DeletedFileFollower follower) {
    if (follower.followsNothing()) {
      return "The -shm of " + db.main() + " was deleted. Its WAL is still in place";
    }
    long commits = follower.saved().stream().mapToLong(WalCapturer.Saved::commits).sum();
    return follower.hasSavedMainFile()
        ? "Saved the deleted, moved or replaced database " + db.main()
        : "Saved %s from the deleted WAL of %s"
            .formatted(MessageText.count(commits, "commit"), db.main());
  }
}
