package dev.walguard.sqlite.format;

import dev.walguard.model.Progress;
import dev.walguard.ports.format.FileHeader;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Writes encoded pages to a database file that SQLite does not have open. Every page that walguard
 * encodes or patches reaches its file through {@link #write}, including page 1 when only the header
 * changes.
 *
 * <p>Consecutive pages are collected in a buffer. Call {@link #flush} to finish: {@link #close}
 * drops the buffer, because a file that was not finished is of no use.
 */
final class PageSink implements AutoCloseable {
  private static final int BUFFER_BYTES = 1 << 17;

  private final RandomAccessFile file;
  private final int pageSize;
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private long bufferOffset;
  private int buffered;

  PageSink(Path path, int pageSize) throws IOException {
    this.file = new RandomAccessFile(path.toFile(), "rw");
    this.pageSize = pageSize;
  }

  void write(int page, byte[] bytes) throws IOException {
    if (offset(page) != bufferOffset + buffered || buffered + bytes.length > buffer.length) {
      flush();
      bufferOffset = offset(page);
    }
    System.arraycopy(bytes, 0, buffer, buffered, bytes.length);
    buffered += bytes.length;
  }

  /** Replaces the header in page 1. If the page had a valid checksum, it gets a valid one again. */
  void writeHeader(FileHeader header) throws IOException {
    flush();
    byte[] old = read(1);
    byte[] encoded = FileHeaderReader.encode(header);
    byte[] page = Arrays.copyOf(old, Math.max(old.length, encoded.length));
    System.arraycopy(encoded, 0, page, 0, encoded.length);
    write(1, PageChecksums.hasValidChecksum(old, header) ? PageChecksums.withChecksum(page) : page);
  }

  /** Rewrites every complete page whose checksum is not the one that the checksum VFS expects. */
  void writeChecksums(Progress progress) throws IOException {
    flush();
    int pages = Math.toIntExact(file.length() / pageSize);
    for (int done = 0; done < pages; done++) {
      progress.step("writing page checksums", done, pages);
      byte[] old = read(done + 1);
      byte[] page = PageChecksums.withChecksum(old);
      if (!Arrays.equals(old, page)) {
        write(done + 1, page);
      }
    }
  }

  void flush() throws IOException {
    file.seek(bufferOffset);
    file.write(buffer, 0, buffered);
    bufferOffset += buffered;
    buffered = 0;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  /** Returns as much of the page as the file has, without regard to the buffer. */
  private byte[] read(int page) throws IOException {
    byte[] bytes = new byte[(int) Math.min(pageSize, file.length() - offset(page))];
    file.seek(offset(page));
    file.readFully(bytes);
    return bytes;
  }

  private long offset(int page) {
    return (page - 1L) * pageSize;
  }
}
