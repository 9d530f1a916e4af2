package dev.walguard.windows;

import com.sun.jna.Native;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.Lock;

/** An open file on Windows. Its locks belong to the handle, so closing it drops no other lock. */
final class WindowsFile implements OpenFile {
  /** The lock bytes of a {@code -shm} and of a main file, as pairs of a start and an end. */
  private static final long[] LOCK_BYTES = {
    LockRange.WRITER.start(),
    LockRange.IN_USE.start(),
    LockRange.DATABASE.start(),
    LockRange.DATABASE.start() + LockRange.DATABASE.length()
  };

  private static final int LOCKED = -1;

  private final Kernel32 kernel;
  private final FileLookup lookup;
  private final Path path;
  private final FileFacts opened;
  private final HandleLocks locks;
  private volatile long handle;

  WindowsFile(Kernel32 kernel, FileLookup lookup, Path path, FileFacts opened, long handle) {
    this.kernel = kernel;
    this.lookup = lookup;
    this.path = path;
    this.opened = opened;
    this.handle = handle;
    this.locks = new HandleLocks(kernel, path, handle);
  }

  @Override
  public FileFacts facts() throws IOException {
    return lookup.stat(path).orElse(opened);
  }

  @Override
  public OptionalLong born() {
    return OptionalLong.empty();
  }

  @Override
  public Optional<Path> currentPath() {
    return Optional.empty();
  }

  @Override
  public long size() throws IOException {
    long[] size = new long[1];
    require(kernel.GetFileSizeEx(openHandle(), size));
    return size[0];
  }

  @Override
  public int read(long offset, byte[] into, int length) throws IOException {
    Objects.checkFromIndexSize(0, length, into.length);
    int count = readUnlessLocked(offset, into, length);
    return count == LOCKED ? readAroundLockBytes(offset, into, length) : count;
  }

  /**
   * Windows refuses to read a byte that another handle has write-locked. SQLite stores nothing in
   * the bytes that it locks, so they are skipped and given as zeros.
   */
  private int readAroundLockBytes(long offset, byte[] into, int length) throws IOException {
    long end = Math.max(offset, Math.min(offset + length, size()));
    for (long from = offset; from < end; ) {
      int next = 0;
      while (next < LOCK_BYTES.length && LOCK_BYTES[next] <= from) {
        next++;
      }
      long to = next < LOCK_BYTES.length ? Math.min(end, LOCK_BYTES[next]) : end;
      byte[] piece = new byte[(int) (to - from)];
      boolean mayBeLocked = next % 2 == 1;
      if (readUnlessLocked(from, piece, piece.length) == LOCKED && !mayBeLocked) {
        throw WindowsFiles.lastError(path);
      }
      System.arraycopy(piece, 0, into, (int) (from - offset), piece.length);
      from = to;
    }
    return (int) (end - offset);
  }

  private int readUnlessLocked(long offset, byte[] into, int length) throws IOException {
    int[] done = new int[1];
    if (kernel.ReadFile(openHandle(), into, length, done, Layout.overlapped(offset))) {
      return done[0];
    }
    return switch (Native.getLastError()) {
      case Layout.ERROR_HANDLE_EOF -> 0;
      case Layout.ERROR_LOCK_VIOLATION -> LOCKED;
      default -> throw WindowsFiles.lastError(path);
    };
  }

  @Override
  public void write(long offset, byte[] bytes, int length) throws IOException {
    Objects.checkFromIndexSize(0, length, bytes.length);
    int[] written = new int[1];
    for (int done = 0; done < length; done += written[0]) {
      byte[] rest = done == 0 ? bytes : Arrays.copyOfRange(bytes, done, length);
      require(
          kernel.WriteFile(
              openHandle(), rest, length - done, written, Layout.overlapped(offset + done)));
    }
  }

  @Override
  public void resize(long size) throws IOException {
    require(
        kernel.SetFileInformationByHandle(
            openHandle(), Layout.FILE_END_OF_FILE_INFO_CLASS, new long[] {size}, Long.BYTES));
  }

  @Override
  public void sync() throws IOException {
    require(kernel.FlushFileBuffers(openHandle()));
  }

  @Override
  public boolean tryLock(LockRange range, Lock lock) throws IOException {
    openHandle();
    return locks.tryLock(range, lock);
  }

  @Override
  public void unlock(LockRange range) throws IOException {
    locks.unlock(range);
  }

  @Override
  public Optional<Lock> lockedByAnother(LockRange range) throws IOException {
    openHandle();
    return locks.lockedByAnother(range);
  }

  /**
   * Windows does not name a lock's holder. Nothing needs it, since SQLite cannot lose a lock here.
   */
  @Override
  public boolean lockedByThisProcess(LockRange range) {
    return false;
  }

  @Override
  public Optional<Mark> mark() {
    return Optional.empty();
  }

  @Override
  public synchronized void close() {
    long closing = handle;
    handle = Kernel32.INVALID_HANDLE_VALUE;
    if (closing != Kernel32.INVALID_HANDLE_VALUE) {
      try {
        locks.unlockAll();
      } catch (IOException e) {
        // Closing the handle releases the remaining locks.
      }
      kernel.CloseHandle(closing);
    }
  }

  private long openHandle() throws IOException {
    long current = handle;
    if (current == Kernel32.INVALID_HANDLE_VALUE) {
      throw new FileSystemException(path.toString(), null, "the file is closed");
    }
    return current;
  }

  private void require(boolean succeeded) throws IOException {
    if (!succeeded) {
      throw WindowsFiles.lastError(path);
    }
  }
}
