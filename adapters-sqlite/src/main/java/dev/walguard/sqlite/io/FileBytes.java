package dev.walguard.sqlite.io;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;

/**
 * Reads one of walguard's private files. Never use it on a live database: closing it would drop
 * SQLite's POSIX locks.
 */
public final class FileBytes implements Bytes, AutoCloseable {
  private final RandomAccessFile file;

  public FileBytes(Path path) throws IOException {
    this.file = new RandomAccessFile(path.toFile(), "r");
  }

  @Override
  public long size() throws IOException {
    return file.length();
  }

  @Override
  public synchronized int read(long offset, byte[] into, int length) throws IOException {
    return read(file, offset, into, length);
  }

  static int read(RandomAccessFile file, long offset, byte[] into, int length) throws IOException {
    file.seek(offset);
    int total = 0;
    while (total < length) {
      int count = file.read(into, total, length - total);
      if (count < 0) {
        break;
      }
      total += count;
    }
    return total;
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      // The file was only read, so nothing is lost.
    }
  }
}
