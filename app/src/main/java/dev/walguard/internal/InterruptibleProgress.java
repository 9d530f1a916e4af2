package dev.walguard.internal;

import dev.walguard.model.Progress;

/**
 * Wraps a caller's {@link Progress} so that interrupting the calling thread also cancels the job.
 */
public record InterruptibleProgress(Progress progress, Thread caller) implements Progress {
  @Override
  public void update(String stage, long done, long total) {
    progress.update(stage, done, total);
  }

  @Override
  public boolean cancelled() {
    return caller.isInterrupted() || progress.cancelled();
  }
}
