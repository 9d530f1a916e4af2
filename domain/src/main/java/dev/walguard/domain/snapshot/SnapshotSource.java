package dev.walguard.domain.snapshot;

import dev.walguard.domain.refusal.Refusal;
import java.io.IOException;
import java.nio.file.Path;

/** Copies a database's content into scratch, as one file that needs no sidecar. */
public interface SnapshotSource {
  Path take(Workspace workspace, boolean withSidecars) throws Refusal, IOException;

  /** What lay beside the main file when the last snapshot was taken. */
  SidecarState sidecarState();

  /**
   * A snapshot's sidecars.
   *
   * @param wal whether a WAL has committed pages
   * @param journal whether a journal is hot, other than an unfinished promotion's, which is always
   *     rolled back however sound the main file looks
   * @param strandedCommits the commits that lie behind a damaged place in the WAL
   * @param mainIsNewer whether the main file was changed after the WAL's last write
   */
  record SidecarState(boolean wal, boolean journal, long strandedCommits, boolean mainIsNewer) {
    public static final SidecarState NOTHING = new SidecarState(false, false, 0, false);
  }
}
