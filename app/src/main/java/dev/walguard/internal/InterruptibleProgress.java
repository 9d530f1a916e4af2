package dev.walguard.internal;

import dev.walguard.model.Progress;

/** A caller's progress, with an interrupt of the calling thread as a second way to cancel. */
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
