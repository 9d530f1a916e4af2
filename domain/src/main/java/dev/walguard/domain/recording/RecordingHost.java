package dev.walguard.domain.recording;

/**
 * The guard or the watcher that looks after a recorded database's files. A recorder leaves every
 * loss to it.
 */
public interface RecordingHost {
  /**
   * Whether the files were checked after this moment, and no loss is being dealt with.
   *
   * @param nanos a value of {@link Time#nanos}
   */
  boolean hasFoundFilesIntactSince(long nanos);

  /**
   * Whether the database must not be checkpointed any more. It is called often, and must be quick.
   */
  boolean isHalted();
}
