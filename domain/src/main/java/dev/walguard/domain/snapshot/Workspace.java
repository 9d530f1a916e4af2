package dev.walguard.domain.snapshot;

import dev.walguard.model.Progress;
import dev.walguard.ports.store.ScratchSpace;

/**
 * The temporary folder in which one job works on copies, with that job's progress callback. Closing
 * it deletes the folder.
 */
public record Workspace(ScratchSpace.Scratch scratch, Progress progress) implements AutoCloseable {
  @Override
  public void close() {
    scratch.close();
  }
}
