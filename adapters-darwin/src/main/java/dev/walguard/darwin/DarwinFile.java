package dev.walguard.darwin;

import com.sun.jna.Native;
import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.Lock;
import java.util.function.LongSupplier;

/** An open file on macOS. It takes open-file-description locks, which macOS has had since 10.11. */
final class DarwinFile implements OpenFile {
  private final LibSystem system;
  private final FileLookup lookup;
  private final Path openedAs;
  private volatile int fd;

  DarwinFile(LibSystem system, FileLookup lookup, Path openedAs, int fd) {
    this.system = system;
    this.lookup = lookup;
    this.openedAs = openedAs;
    this.fd = fd;
  }

  @Override
  public FileFacts facts() throws IOException {
    return vnode().facts();
  }

  @Override
  public OptionalLong born() {
    return Vnode.of(system, Processes.SELF, fd).stream()
        .mapToLong(Vnode::born)
        .filter(born -> born > 0)
        .findFirst();
  }

  @Override
  public Optional<Path> currentPath() {
    return Vnode.of(system, Processes.SELF, fd).flatMap(vnode -> vnode.named(lookup));
  }

  @Override
  public long size() throws IOException {
    return facts().size();
  }

  @Override
  public int read(long offset, byte[] into, int length) throws IOException {
    Objects.checkFromIndexSize(0, length, into.length);
    int done = 0;
    for (int count = -1; count != 0 && done < length; done += count) {
      byte[] rest = done == 0 ? into : new byte[length - done];
      long from = done;
      count = (int) call(() -> system.pread(fd, rest, length - from, offset + from));
      System.arraycopy(rest, 0, into, done, done == 0 ? 0 : count);
    }
    return done;
  }

  @Override
  public void write(long offset, byte[] bytes, int length) throws IOException {
    Objects.checkFromIndexSize(0, length, bytes.length);
    for (long done = 0; done < length; ) {
      byte[] rest = Arrays.copyOfRange(bytes, (int) done, length);
      long at = offset + done;
      done += call(() -> system.pwrite(fd, rest, rest.length, at));
    }
  }

  @Override
  public void resize(long size) throws IOException {
    call(() -> system.ftruncate(fd, size));
  }

  /**
   * Uses F_FULLFSYNC. A plain fsync does not order writes on the drive, but some network file
   * systems support nothing else.
   */
  @Override
  public void sync() throws IOException {
    call(
        () -> {
          int result = system.fcntl(fd, Layout.F_FULLFSYNC);
          return result < 0
                  && (Native.getLastError() == Layout.ENOTSUP
                      || Native.getLastError() == Layout.EINVAL)
              ? system.fsync(fd)
              : result;
        });
  }

  @Override
  public boolean tryLock(LockRange range, Lock lock) throws IOException {
    return setLock(lock == Lock.READ ? Layout.F_RDLCK : Layout.F_WRLCK, range);
  }

  @Override
  public void unlock(LockRange range) throws IOException {
    setLock(Layout.F_UNLCK, range);
  }

  @Override
  public Optional<Lock> lockedByAnother(LockRange range) throws IOException {
    int type = conflictingLock(range).getShort(Layout.FLOCK_TYPE);
    return type == Layout.F_UNLCK
        ? Optional.empty()
        : Optional.of(type == Layout.F_RDLCK ? Lock.READ : Lock.WRITE);
  }

  @Override
  public boolean lockedByThisProcess(LockRange range) throws IOException {
    ByteBuffer flock = conflictingLock(range);
    return flock.getShort(Layout.FLOCK_TYPE) != Layout.F_UNLCK
        && flock.getInt(Layout.FLOCK_PID) == Processes.SELF;
  }

  /**
   * Marks are not supported, because macOS does not promise to drop a privately mapped page when
   * its file is truncated.
   */
  @Override
  public Optional<Mark> mark() {
    return Optional.empty();
  }

  @Override
  public synchronized void close() {
    int closing = fd;
    fd = -1;
    if (closing >= 0) {
      system.close(closing);
    }
  }

  private static byte[] flock(int type, LockRange range) {
    return Layout.fields(new byte[Layout.FLOCK_SIZE])
        .putLong(Layout.FLOCK_START, range.start())
        .putLong(Layout.FLOCK_LENGTH, range.length())
        .putShort(Layout.FLOCK_TYPE, (short) type)
        .array();
  }

  static long call(LibSystem system, Path path, LongSupplier call) throws IOException {
    for (long result = call.getAsLong(); ; result = call.getAsLong()) {
      int error = Native.getLastError();
      if (result >= 0) {
        return result;
      }
      if (error != Layout.EINTR) {
        throw switch (error) {
          case Layout.ENOENT -> new NoSuchFileException(path.toString());
          case Layout.EACCES, Layout.EPERM -> new AccessDeniedException(path.toString());
          default -> new FileSystemException(path.toString(), null, system.strerror(error));
        };
      }
    }
  }

  private long call(LongSupplier call) throws IOException {
    return call(system, openedAs, call);
  }

  private boolean setLock(int type, LockRange range) throws IOException {
    return call(
            () -> {
              int result = system.fcntl(fd, Layout.F_OFD_SETLK, (Object) flock(type, range));
              return result < 0
                      && (Native.getLastError() == Layout.EAGAIN
                          || Native.getLastError() == Layout.EACCES)
                  ? 1
                  : result;
            })
        == 0;
  }

  private ByteBuffer conflictingLock(LockRange range) throws IOException {
    byte[] flock = flock(Layout.F_WRLCK, range);
    call(() -> system.fcntl(fd, Layout.F_OFD_GETLK, (Object) flock));
    return Layout.fields(flock);
  }

  private Vnode vnode() throws IOException {
    return Vnode.of(system, Processes.SELF, fd)
        .orElseThrow(
            () ->
                new FileSystemException(
                    openedAs.toString(), null, system.strerror(Native.getLastError())));
  }
}
