package dev.walguard.fakes;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.Lock;

/**
 * A descriptor. As with POSIX, closing one drops the locks that its program's SQLite has on the
 * file.
 */
final class Handle implements OpenFile {
  static final Path PROC = Path.of("/proc");

  final Program program;
  final Node node;
  final boolean writable;
  Path path;

  /** Whether it is SQLite's own, which is careful about closing. */
  boolean sqlite;

  private final int number;

  Handle(Program program, int number, Node node, Path path, boolean writable) {
    this.program = program;
    this.number = number;
    this.node = node;
    this.path = path;
    this.writable = writable;
  }

  Path name() {
    return PROC.resolve(program.pid + "/fd/" + number);
  }

  @Override
  public FileFacts facts() {
    return open().facts();
  }

  @Override
  public OptionalLong born() {
    return OptionalLong.of(open().born);
  }

  @Override
  public Optional<Path> currentPath() {
    return program.machine.disk.find(path).filter(open()::equals).map(unused -> path);
  }

  @Override
  public long size() {
    return open().bytes.length;
  }

  @Override
  public int read(long offset, byte[] into, int length) {
    return new ArrayBytes(open().bytes).read(offset, into, length);
  }

  @Override
  public void write(long offset, byte[] bytes, int length) throws IOException {
    program.machine.disk.write(forWriting(), offset, Arrays.copyOf(bytes, length));
  }

  @Override
  public void resize(long size) throws IOException {
    program.machine.disk.resize(forWriting(), size);
  }

  @Override
  public void sync() {
    open().synced = node.bytes;
  }

  @Override
  public boolean tryLock(LockRange range, Lock lock) throws IOException {
    return (lock == Lock.READ && !program.takesReadLocks)
        || (lock == Lock.WRITE ? forWriting() : open()).tryLock(this, range, lock);
  }

  @Override
  public void unlock(LockRange range) {
    open().unlock(this, range);
  }

  @Override
  public Optional<Lock> lockedByAnother(LockRange range) {
    return open().obstacle(this, range).map(Node.Held::lock);
  }

  @Override
  public boolean lockedByThisProcess(LockRange range) {
    return open()
        .obstacle(this, range)
        .filter(
            held ->
                held.owner() instanceof Handle other
                    && other.sqlite
                    && other.program.equals(program))
        .isPresent();
  }

  @Override
  public Optional<Mark> mark() {
    int then = open().timesEmptied;
    return node.bytes.length == 0 || !program.likeLinux
        ? Optional.empty()
        : Optional.of(
            new Mark() {
              private boolean closed;

              @Override
              public boolean erased() throws IOException {
                if (closed) {
                  throw new IOException("the mark is closed");
                }
                return node.timesEmptied != then;
              }

              @Override
              public void close() {
                closed = true;
              }
            });
  }

  @Override
  public void close() {
    if (program.handles.remove(this)) {
      node.locks.removeIf(
          held ->
              held.owner().equals(this)
                  || (!sqlite
                      && held.owner() instanceof Handle other
                      && other.sqlite
                      && other.program.equals(program)));
    }
  }

  private Node open() {
    program.requireAlive();
    if (!program.handles.contains(this)) {
      throw new AssertionError(path + " is used after it was closed");
    }
    return node;
  }

  private Node forWriting() throws IOException {
    if (!writable) {
      throw new IOException(path + ": Bad file descriptor");
    }
    return open();
  }
}
