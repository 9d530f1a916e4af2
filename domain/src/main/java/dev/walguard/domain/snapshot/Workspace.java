package dev.walguard.domain.snapshot;

import dev.walguard.model.Progress;
import dev.walguard.ports.store.ScratchSpace;
import java.io.IOException;
import java.nio.file.Path;

/**
 * The temporary folder in which one job works on copies, with that job's progress callback. Closing
 * it deletes the folder.
 *
 * @param mayReplaceDatabase whether a copy from here may be written over a user's database. Only
 *     SQLite's own integrity check is then trusted with it
 */
public record Workspace(ScratchSpace.Scratch scratch, Progress progress, boolean mayReplaceDatabase)
    implements AutoCloseable {
  public Workspace(ScratchSpace.Scratch scratch, Progress progress) {
    this(scratch, progress, /* mayReplaceDatabase= */ true);
  }

  /** Returns this workspace, for a job that only reports or writes a new file. */
  public Workspace replacingNothing() {
    return new Workspace(scratch, progress, /* mayReplaceDatabase= */ false);
  }

  /** Syncs a file of this workspace to disk, and returns it, so that it can be a worker's task. */
  public Path flush(Path file) throws IOException {
    scratch.flush(file);
    return file;
  }

  @Override
  public void close() {
    scratch.close();
  }
}
