package dev.walguard.domain.merge;

import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.retired.RetiredGenerations;
import dev.walguard.domain.snapshot.SnapshotSource;
import dev.walguard.domain.snapshot.Workspace;
import dev.walguard.ports.fs.DatabaseFiles;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What one merge works on: the database, its retired generations, and the workspace in which the
 * result is built.
 */
public final class MergeInput {
  private final DatabaseFiles db;
  private final Workspace workspace;
  private final SnapshotSource snapshots;
  private final RetiredGenerations retiredGenerations;
  private @Nullable Path mainAlone;

  public MergeInput(
      DatabaseFiles db,
      Workspace workspace,
      SnapshotSource snapshots,
      RetiredGenerations retiredGenerations) {
    this.db = db;
    this.workspace = workspace;
    this.snapshots = snapshots;
    this.retiredGenerations = retiredGenerations;
  }

  DatabaseFiles db() {
    return db;
  }

  Workspace workspace() {
    return workspace;
  }

  RetiredGenerations retiredGenerations() {
    return retiredGenerations;
  }

  /** Returns a new copy of the database's present content. */
  Path copyOfContent() throws Refusal, IOException {
    return snapshots.take(workspace, /* withSidecars= */ true);
  }

  /**
   * Returns a copy of the main file without its sidecars. It is taken once, and must not be
   * changed.
   */
  Path mainAlone() throws Refusal, IOException {
    if (mainAlone == null) {
      mainAlone = snapshots.take(workspace, /* withSidecars= */ false);
    }
    return mainAlone;
  }
}
