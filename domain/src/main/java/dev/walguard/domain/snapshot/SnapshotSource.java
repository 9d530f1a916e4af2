package dev.walguard.domain.snapshot;

import dev.walguard.domain.refusal.Refusal;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Copies a database's content into a temporary folder, as one file that needs no WAL or journal.
 */
public interface SnapshotSource {
  Path take(Workspace workspace, boolean withSidecars) throws Refusal, IOException;

  /** The state of the sidecars when the last snapshot was taken. */
  SidecarState sidecarState();

  /**
   * The state of a database's WAL and journal at the time of a snapshot.
   *
   * @param wal whether a WAL has committed pages
   * @param journal whether a hot journal exists. The journal of an unfinished installation by
   *     walguard does not count: it is always rolled back, however sound the main file looks
   * @param strandedCommits the number of commits after a damaged frame of the WAL
   * @param mainIsNewer whether the main file was changed after the WAL's last write
   */
  record SidecarState(boolean wal, boolean journal, long strandedCommits, boolean mainIsNewer) {
    public static final SidecarState NOTHING =
        new SidecarState(/* wal= */ false, /* journal= */ false, 0, /* mainIsNewer= */ false);
  }
}
