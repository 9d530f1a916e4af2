package dev.walguard.windows;

import com.sun.jna.Native;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/**
 * Takes and tests SQLite's byte-range locks through one Windows handle.
 *
 * <p>Windows cannot be asked who holds a lock. A test has to take the lock for an instant, and
 * would make a SQLite that asks for it in that instant report that it is busy. So each range is
 * tested in the way that disturbs SQLite the least.
 */
final class HandleLocks {
  private final Kernel32 kernel;
  private final Path path;
  private final long handle;

  /** Windows counts repeated locks on a range, whereas {@link OpenFile} does not. */
  private final Map<LockRange, OpenFile.Lock> held = new EnumMap<>(LockRange.class);

  HandleLocks(Kernel32 kernel, Path path, long handle) {
    this.kernel = kernel;
    this.path = path;
    this.handle = handle;
  }

  synchronized boolean tryLock(LockRange range, OpenFile.Lock lock) throws IOException {
    OpenFile.Lock before = held.get(range);
    if (before == lock) {
      return true;
    }
    // Windows cannot change the strength of a lock.
    unlock(range);
    boolean taken = acquire(range, lock);
    if (!taken && before != null) {
      acquire(range, before);
    }
    return taken;
  }

  synchronized void unlock(LockRange range) throws IOException {
    if (held.remove(range) != null
        && !kernel.UnlockFileEx(
            handle, 0, (int) range.length(), 0, Layout.overlapped(range.start()))) {
      throw WindowsFiles.lastError(path);
    }
  }

  /** Closing the handle would release the locks too, but Windows may take its time over that. */
  synchronized void unlockAll() throws IOException {
    for (LockRange range : LockRange.values()) {
      unlock(range);
    }
  }

  /**
   * Finds another handle's write lock on any range. A read lock is found only on the ranges on
   * which SQLite keeps one for as long as it uses a file.
   */
  synchronized Optional<OpenFile.Lock> lockedByAnother(LockRange range) throws IOException {
    if (held.get(range) == OpenFile.Lock.WRITE
        || (held.get(LockRange.DATABASE) == OpenFile.Lock.WRITE
            && range.start() >= LockRange.DATABASE.start())) {
      return Optional.empty();
    }
    if (range == LockRange.IN_USE) {
      return isOpenInSqlite() ? Optional.of(OpenFile.Lock.READ) : Optional.empty();
    }
    if (!held.containsKey(range) && !isFreeFor(range, OpenFile.Lock.READ)) {
      return Optional.of(OpenFile.Lock.WRITE);
    }
    // This handle's own read lock would hide another's, so another is then assumed.
    return range == LockRange.SHARED
            && (held.containsKey(range) || !isFreeFor(range, OpenFile.Lock.WRITE))
        ? Optional.of(OpenFile.Lock.READ)
        : Optional.empty();
  }

  /**
   * Whether a SQLite has this {@code -shm} open, which it does without allowing a deletion. The
   * in-use lock itself must not be tested: a connection that opened meanwhile would take the test
   * for another connection, and would not reset a stale wal-index.
   */
  private boolean isOpenInSqlite() {
    long probe = WindowsFiles.createFile(kernel, path, Layout.DELETE);
    if (probe == Kernel32.INVALID_HANDLE_VALUE) {
      return Native.getLastError() != Layout.ERROR_FILE_NOT_FOUND;
    }
    kernel.CloseHandle(probe);
    return false;
  }

  private boolean isFreeFor(LockRange range, OpenFile.Lock lock) throws IOException {
    boolean free = acquire(range, lock);
    unlock(range);
    return free;
  }

  private boolean acquire(LockRange range, OpenFile.Lock lock) throws IOException {
    int flags =
        Layout.LOCKFILE_FAIL_IMMEDIATELY
            | (lock == OpenFile.Lock.WRITE ? Layout.LOCKFILE_EXCLUSIVE_LOCK : 0);
    if (kernel.LockFileEx(
        handle, flags, 0, (int) range.length(), 0, Layout.overlapped(range.start()))) {
      held.put(range, lock);
      return true;
    }
    if (Native.getLastError() == Layout.ERROR_LOCK_VIOLATION) {
      return false;
    }
    throw WindowsFiles.lastError(path);
  }
}
