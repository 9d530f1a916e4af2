package dev.walguard.linux;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.sun.jna.LastErrorException;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Detects that a file was truncated to zero, as {@code cp} does before it overwrites a file. It
 * writes a few bytes into a private mapping of the file's first page. Those bytes never reach the
 * file, and writes to the file never disturb them, but the kernel drops the page when the file is
 * emptied.
 *
 * <p>Accessing that page while the file is empty would kill the process with SIGBUS. The bytes are
 * therefore copied in and out through a pipe, so that the kernel makes the access and reports
 * EFAULT instead.
 */
final class TruncationMarker implements OpenFile.Mark {
  private static final byte[] MARK = "walguard's mark.".getBytes(US_ASCII);
  private static final long MAP_FAILED = -1;

  /** The pipe that all markers share while any exists. The class's monitor guards these two. */
  private static int @Nullable [] sharedPipe;

  private static int markers;

  private long address;

  private TruncationMarker(long address) {
    this.address = address;
    countMarkers(1);
  }

  static Optional<OpenFile.Mark> place(int fd) {
    long address = LibC.mmap(0, MARK.length, LibC.PROT_READ_WRITE, LibC.MAP_PRIVATE, fd, 0);
    if (address == MAP_FAILED) {
      return Optional.empty();
    }
    TruncationMarker mark = new TruncationMarker(address);
    try {
      if (throughPipe(
          pipe ->
              LibC.write(pipe[1], MARK, MARK.length) == LibC.read(pipe[0], address, MARK.length))) {
        return Optional.of(mark);
      }
    } catch (LastErrorException e) {
      // The file is empty, so there is no page to mark.
    }
    mark.close();
    return Optional.empty();
  }

  @Override
  public synchronized boolean erased() throws IOException {
    if (address == MAP_FAILED) {
      throw new IOException("the mark is closed");
    }
    byte[] found = new byte[MARK.length];
    try {
      return !throughPipe(
          pipe ->
              LibC.write(pipe[1], address, found.length) == LibC.read(pipe[0], found, found.length)
                  && Arrays.equals(found, MARK));
    } catch (LastErrorException e) {
      if (e.getErrorCode() == LibC.EFAULT) {
        return true;
      }
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public synchronized void close() {
    if (address != MAP_FAILED) {
      LibC.munmap(address, MARK.length);
      address = MAP_FAILED;
      countMarkers(-1);
    }
  }

  private static synchronized void countMarkers(int change) {
    markers += change;
    if (markers == 0) {
      closePipe();
    }
  }

  private static synchronized boolean throughPipe(Predicate<int[]> transfer) {
    int[] pipe = sharedPipe;
    if (pipe == null) {
      pipe = new int[2];
      LibC.pipe2(pipe, LibC.O_CLOEXEC | LibC.O_NONBLOCK);
      sharedPipe = pipe;
    }
    boolean succeeded = false;
    try {
      succeeded = transfer.test(pipe);
      return succeeded;
    } finally {
      // A failed transfer may have left bytes in the pipe.
      if (!succeeded) {
        closePipe();
      }
    }
  }

  private static void closePipe() {
    if (sharedPipe != null) {
      LibC.close(sharedPipe[0]);
      LibC.close(sharedPipe[1]);
      sharedPipe = null;
    }
  }
}
