package dev.walguard.sqlite.io;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.Lock;

/**
 * Opens files using only the JDK, for systems where native code cannot be loaded.
 *
 * <p>These descriptors cannot see other locks, and grant read locks without taking them, so a
 * reader must check afterwards that nothing changed.
 */
public final class PortableFiles implements OpenFiles {
  private final FileLookup lookup;
  private final Optional<String> whyUnprotected;

  public PortableFiles(FileLookup lookup, Optional<String> whyUnprotected) {
    this.lookup = lookup;
    this.whyUnprotected = whyUnprotected;
  }

  @Override
  public OpenFile open(Path path, boolean writable) throws IOException {
    FileFacts facts = lookup.stat(path).orElseThrow(() -> new NoSuchFileException(path.toString()));
    return new PortableFile(
        path, facts, new RandomAccessFile(path.toFile(), writable ? "rw" : "r"));
  }

  @Override
  public Optional<String> whyUnprotected() {
    return whyUnprotected;
  }

  /**
   * Uses a RandomAccessFile, because an interrupt would close a FileChannel, and so drop SQLite's
   * locks.
   */
  private final class PortableFile implements OpenFile {
    private final Path path;
    private final FileFacts opened;
    private final RandomAccessFile file;
    private final Map<LockRange, FileLock> locks = new EnumMap<>(LockRange.class);

    PortableFile(Path path, FileFacts opened, RandomAccessFile file) {
      this.path = path;
      this.opened = opened;
      this.file = file;
    }

    @Override
    public FileFacts facts() throws IOException {
      return lookup.stat(path).filter(now -> now.id().equals(opened.id())).orElse(opened);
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
      return file.length();
    }

    @Override
    public synchronized int read(long offset, byte[] into, int length) throws IOException {
      return FileBytes.read(file, offset, into, length);
    }

    @Override
    public synchronized void write(long offset, byte[] bytes, int length) throws IOException {
      file.seek(offset);
      file.write(bytes, 0, length);
    }

    @Override
    public void resize(long size) throws IOException {
      file.setLength(size);
    }

    @Override
    public void sync() throws IOException {
      file.getFD().sync();
    }

    @Override
    public boolean tryLock(LockRange range, Lock lock) throws IOException {
      try {
        FileLock taken =
            lock == Lock.READ
                ? null
                : file.getChannel().tryLock(range.start(), range.length(), false);
        return lock == Lock.READ || (taken != null && locks.put(range, taken) == null);
      } catch (OverlappingFileLockException e) {
        return false;
      }
    }

    @Override
    public void unlock(LockRange range) throws IOException {
      FileLock held = locks.remove(range);
      if (held != null) {
        held.release();
      }
    }

    @Override
    public Optional<Lock> lockedByAnother(LockRange range) {
      return Optional.empty();
    }

    @Override
    public boolean lockedByThisProcess(LockRange range) {
      return false;
    }

    @Override
    public Optional<Mark> mark() {
      return Optional.empty();
    }

    @Override
    public void close() {
      try {
        file.close();
      } catch (IOException e) {
        // Every write was synced, so nothing is lost.
      }
    }
  }
}
