package dev.walguard.domain.refusal;

import dev.walguard.model.Holder;
import dev.walguard.model.Holders;
import dev.walguard.ports.fs.DatabaseFiles;
import java.util.List;
import java.util.Optional;

/**
 * Decides whether the processes that hold a database's files make it unsafe to open the database,
 * or to replace its content.
 *
 * <p>It is unsafe while a process uses a {@code -wal} or {@code -shm} that has lost its path, or
 * uses the WAL at the path with a main file that was replaced. The two would then write different
 * histories into one database.
 */
public final class RefusalPolicy {
  private RefusalPolicy() {}

  /** Whether an open would be refused because of these holders. */
  public static boolean blocksOpen(Holders found) {
    return reasonToRefuse(new DatabaseFiles(found.database()), found).isPresent();
  }

  /** Returns the reason why these holders make an open unsafe; empty if the open may proceed. */
  public static Optional<Refusal> reasonToRefuse(DatabaseFiles db, Holders found) {
    List<Holder> all = found.holders();
    List<Holder> holdersOfReplacedFile =
        all.stream()
            .filter(
                h ->
                    h.retired()
                        && !h.isWalguardReading()
                        && h.role() == Holder.Role.MAIN
                        && holdsCurrentWal(all, h.pid()))
            .toList();
    if (!found.retiredSidecars().isEmpty()) {
      List<Holder> programs =
          found.retiredSidecars().stream().filter(holder -> !holder.isWalguardReading()).toList();
      return Optional.of(
          GuardErrors.retiredSidecarHeld(
              db, programs.isEmpty() ? found.retiredSidecars() : programs));
    }
    if (!holdersOfReplacedFile.isEmpty()) {
      return Optional.of(GuardErrors.walOfReplacedFile(db, holdersOfReplacedFile));
    }
    return found.unseenSplit()
        ? Optional.of(GuardErrors.hiddenHolderOfDeletedWal(db))
        : Optional.empty();
  }

  private static boolean holdsCurrentWal(List<Holder> all, long pid) {
    return all.stream()
        .anyMatch(h -> h.pid() == pid && h.role() == Holder.Role.WAL && !h.retired());
  }
}
