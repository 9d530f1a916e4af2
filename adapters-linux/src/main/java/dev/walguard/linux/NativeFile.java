package dev.walguard.linux;

import com.sun.jna.LastErrorException;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongSupplier;

/**
 * An open file on Linux. It takes open-file-description locks, which belong to the descriptor and
 * not to the process.
 */
final class NativeFile implements OpenFile {
  private final Path openedAs;
  private final FileLookup lookup;
  private volatile int fd;

  NativeFile(int fd, Path openedAs, FileLookup lookup) {
    // An open database must not have to wait for the native methods to be bound again.
    DirectMapping.acquire();
    this.fd = fd;
    this.openedAs = openedAs;
    this.lookup = lookup;
  }

  static IOException failure(Path path, LastErrorException error) {
    return switch (error.getErrorCode()) {
      case LibC.ENOENT -> new NoSuchFileException(path.toString());
      case LibC.EACCES -> new AccessDeniedException(path.toString());
      default -> new FileSystemException(path.toString(), null, error.getMessage());
    };
  }

  @Override
  public FileFacts facts() throws IOException {
    return lookup.stat(handle()).orElseThrow(() -> new NoSuchFileException(handle().toString()));
  }

  @Override
  public OptionalLong born() {
    return Statx.of(fd).birthTime();
  }

  @Override
  public Optional<Path> currentPath() {
    try {
      Path named = Files.readSymbolicLink(handle());
      boolean same = lookup.pathRefersTo(named, facts().id());
      return same ? Optional.of(named) : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  @Override
  public long size() throws IOException {
    return facts().size();
  }

  @Override
  public int read(long offset, byte[] into, int length) throws IOException {
    Objects.checkFromIndexSize(0, length, into.length);
    int total = readOnce(offset, into, length);
    for (int count = total; count > 0 && total < length; total += count) {
      byte[] rest = new byte[length - total];
      count = readOnce(offset + total, rest, rest.length);
      System.arraycopy(rest, 0, into, total, count);
    }
    return total;
  }

  private int readOnce(long offset, byte[] into, int length) throws IOException {
    return (int) call(() -> LibC.pread(fd, into, length, offset));
  }

  /**
   * Returns zero on any failure, such as a full disk. The ordinary copy that follows meets the same
   * failure, and reports it.
   */
  @Override
  public long appendTo(Path file, long offset, long length) throws IOException {
    try (NativeFile target = NativeFiles.open(file, /* writable= */ true, lookup)) {
      return LibC.lseek(target.fd, 0, LibC.SEEK_END) < 0
          ? 0
          : Math.max(0, LibC.sendfile(target.fd, fd, new long[] {offset}, length));
    }
  }

  @Override
  public void write(long offset, byte[] bytes, int length) throws IOException {
    Objects.checkFromIndexSize(0, length, bytes.length);
    for (int done = 0; done < length; ) {
      byte[] rest = done == 0 ? bytes : Arrays.copyOfRange(bytes, done, length);
      int from = done;
      done += (int) call(() -> LibC.pwrite(fd, rest, length - from, offset + from));
    }
  }

  @Override
  public void resize(long size) throws IOException {
    call(() -> LibC.ftruncate(fd, size));
  }

  @Override
  public void sync() throws IOException {
    call(() -> LibC.fsync(fd));
  }

  @Override
  public boolean tryLock(LockRange range, Lock lock) throws IOException {
    try {
      LibC.fcntl(
          fd, LibC.F_OFD_SETLK, flock(lock == Lock.READ ? LibC.F_RDLCK : LibC.F_WRLCK, range));
      return true;
    } catch (LastErrorException e) {
      if (e.getErrorCode() == LibC.EAGAIN || e.getErrorCode() == LibC.EACCES) {
        return false;
      }
      throw failure(openedAs, e);
    }
  }

  @Override
  public void unlock(LockRange range) throws IOException {
    call(() -> LibC.fcntl(fd, LibC.F_OFD_SETLK, flock(LibC.F_UNLCK, range)));
  }

  @Override
  public Optional<Lock> lockedByAnother(LockRange range) throws IOException {
    return switch (LibC.lockType(conflictingLock(range))) {
      case LibC.F_UNLCK -> Optional.empty();
      case LibC.F_RDLCK -> Optional.of(Lock.READ);
      default -> Optional.of(Lock.WRITE);
    };
  }

  @Override
  public boolean lockedByThisProcess(LockRange range) throws IOException {
    byte[] flock = conflictingLock(range);
    return LibC.lockType(flock) != LibC.F_UNLCK
        && LibC.lockOwner(flock) == ProcessHandle.current().pid();
  }

  @Override
  public Optional<Mark> mark() {
    return TruncationMarker.place(fd);
  }

  @Override
  public synchronized void close() {
    int closing = fd;
    fd = -1;
    if (closing >= 0) {
      LibC.close(closing);
      DirectMapping.release();
    }
  }

  private byte[] conflictingLock(LockRange range) throws IOException {
    byte[] flock = flock(LibC.F_WRLCK, range);
    call(() -> LibC.fcntl(fd, LibC.F_OFD_GETLK, flock));
    return flock;
  }

  private Path handle() {
    return Path.of("/proc/self/fd/" + fd);
  }

  private static byte[] flock(short type, LockRange range) {
    return LibC.flock(type, range.start(), range.length());
  }

  private long call(LongSupplier call) throws IOException {
    while (true) {
      try {
        return call.getAsLong();
      } catch (LastErrorException e) {
        if (e.getErrorCode() != LibC.EINTR) {
          throw failure(openedAs, e);
        }
      }
    }
  }
}
