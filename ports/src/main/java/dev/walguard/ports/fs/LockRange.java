package dev.walguard.ports.fs;

/** The bytes on which SQLite takes its locks. */
public enum LockRange {
  /** In the main file. Read-locked by every reader, and by a WAL connection for its whole life. */
  SHARED(0x40000002L, 510),
  /** In the main file. Write-locked by a rollback-journal writer. */
  RESERVED(0x40000001L, 1),
  /** In the main file. While it is write-locked, no connection can begin to use the database. */
  PENDING(0x40000000L, 1),
  /** In the main file: all of its lock bytes. */
  DATABASE(0x40000000L, 512),
  /** In the {@code -shm}. Write-locked during a checkpoint. */
  CHECKPOINT(121, 1),
  /**
   * In the {@code -shm}. Read-locked by every process that uses it. An opener that finds it
   * unlocked resets the file.
   */
  IN_USE(128, 1),
  /** In the {@code -shm}. Write-locked by the one writer. */
  WRITER(120, 1),
  /** In the {@code -shm}. Read-locked to keep checkpoints from writing to the main file. */
  MAIN_FILE_READER(123, 1);

  private final long start;
  private final long length;

  LockRange(long start, long length) {
    this.start = start;
    this.length = length;
  }

  public long start() {
    return start;
  }

  public long length() {
    return length;
  }
}
