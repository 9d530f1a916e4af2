package dev.walguard.sqlite.format;

import static dev.walguard.sqlite.format.WalFile.FRAME_HEADER;
import static dev.walguard.sqlite.format.WalFile.HEADER;

import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * Counts the commits of a WAL that SQLite does not read, because something before them is damaged.
 */
final class StrandedCommits {
  private static final int SALTS = 8;
  private static final int CHECKSUM = 16;
  private static final int MAX_RESTARTS = 1 << 16;

  private final Bytes wal;
  private final int frameSize;

  private StrandedCommits(Bytes wal, int pageSize) {
    this.wal = wal;
    this.frameSize = FRAME_HEADER + pageSize;
  }

  /**
   * Counts the commits after the damage. If the WAL's header is invalid, the page size and salts
   * are taken from the first two frames whose checksums chain. If no frames chain, the fallback
   * page size and the first frame's salts are used.
   */
  static long in(Bytes wal, int fallbackPageSize) throws IOException {
    Optional<WalFile> file = WalFile.open(wal);
    if (file.isPresent()) {
      return new StrandedCommits(wal, file.get().pageSize())
          .count(file.get().committed().frames(), file.get().salts());
    }
    for (int pageSize = 1 << 16; Geometry.isPageSize(pageSize); pageSize /= 2) {
      StrandedCommits frames = new StrandedCommits(wal, pageSize);
      OptionalLong salts = frames.saltsOfFirstChain();
      if (salts.isPresent()) {
        return frames.count(0, frames.newestSalts(salts.getAsLong()));
      }
    }
    StrandedCommits frames = new StrandedCommits(wal, fallbackPageSize);
    return Geometry.isPageSize(fallbackPageSize)
        ? frames.count(0, frames.header(0).getLong(SALTS))
        : 0;
  }

  /**
   * Returns the salts of the WAL's latest restart. A commit of one frame chains with nothing, so
   * the first chain may be left over from before a restart. Each restart raises the first salt by
   * one.
   */
  private long newestSalts(long chained) throws IOException {
    ByteBuffer first = header(0);
    int restarts = first.getInt(SALTS) - (int) (chained >> Integer.SIZE);
    return first.getInt(0) > 0 && restarts > 0 && restarts <= MAX_RESTARTS
        ? first.getLong(SALTS)
        : chained;
  }

  private long count(long first, long salts) throws IOException {
    long commits = 0;
    for (long number = first, end = frames(); number < end; number++) {
      ByteBuffer frame = header(number);
      commits +=
          frame.getInt(0) > 0 && frame.getInt(4) > 0 && frame.getLong(SALTS) == salts ? 1 : 0;
    }
    return commits;
  }

  private OptionalLong saltsOfFirstChain() throws IOException {
    ByteBuffer previous = header(0);
    for (long number = 1, end = frames(); number < end; number++) {
      ByteBuffer frame = header(number);
      if (frame.getInt(0) > 0
          && frame.getLong(SALTS) == previous.getLong(SALTS)
          && follows(previous.getLong(CHECKSUM), read(number, frameSize))) {
        return OptionalLong.of(frame.getLong(SALTS));
      }
      previous = frame;
    }
    return OptionalLong.empty();
  }

  private static boolean follows(long previous, byte[] frame) {
    long stated = ByteBuffer.wrap(frame).getLong(CHECKSUM);
    return Stream.of(ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN)
        .anyMatch(order -> WalFile.checksumOfFrame(order, previous, frame) == stated);
  }

  private long frames() throws IOException {
    return (wal.size() - HEADER) / frameSize;
  }

  private ByteBuffer header(long number) throws IOException {
    return ByteBuffer.wrap(read(number, FRAME_HEADER));
  }

  private byte[] read(long number, int length) throws IOException {
    return Arrays.copyOf(wal.read(HEADER + number * frameSize, length), length);
  }
}
