package dev.walguard.sqlite.format;

import dev.walguard.ports.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** A write-ahead log: a header, then frames that are chained by salts and a running checksum. */
public final class WalFile {
  private static final int HEADER = 32;
  private static final int FRAME_HEADER = 24;
  private static final int MAGIC = 0x377f0682;

  /**
   * What the WAL holds up to its last valid commit.
   *
   * @param databasePages the database's size after that commit
   * @param offsets where each page's newest image lies in the file
   */
  public record Committed(
      long frames, long commits, long databasePages, NavigableMap<Long, Long> offsets) {}

  private final Bytes bytes;
  private final ByteBuffer header;
  private final ByteOrder checksumOrder;

  private WalFile(Bytes bytes, ByteBuffer header) {
    this.bytes = bytes;
    this.header = header;
    this.checksumOrder =
        (header.getInt(0) & 1) == 1 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
  }

  /** Empty if SQLite would ignore the file, because its header is not valid. */
  public static Optional<WalFile> open(Bytes bytes) throws IOException {
    byte[] head = bytes.read(0, HEADER);
    ByteBuffer header = ByteBuffer.wrap(head);
    if (head.length < HEADER
        || (header.getInt(0) & ~1) != MAGIC
        || !FileHeaders.isPageSize(header.getInt(8))) {
      return Optional.empty();
    }
    WalFile wal = new WalFile(bytes, header);
    return wal.checksum(0, head, 0, 24) == header.getLong(24) ? Optional.of(wal) : Optional.empty();
  }

  /** Without a valid header, the first frame's salts say which frames belong together. */
  static long strandedCommits(Bytes bytes, int fallbackPageSize) throws IOException {
    Optional<WalFile> wal = open(bytes);
    int pageSize = wal.map(WalFile::pageSize).orElse(fallbackPageSize);
    long frameSize = FRAME_HEADER + (long) pageSize;
    if (!FileHeaders.isPageSize(pageSize) || bytes.size() < HEADER + frameSize) {
      return 0;
    }
    long salts =
        wal.isPresent() ? wal.get().salts() : Varints.fixed(bytes.read(HEADER, FRAME_HEADER), 8, 8);
    long commits = 0;
    for (long at = HEADER + (wal.isPresent() ? wal.get().committed().frames() : 0) * frameSize;
        at + frameSize <= bytes.size();
        at += frameSize) {
      ByteBuffer frame = ByteBuffer.wrap(Arrays.copyOf(bytes.read(at, FRAME_HEADER), FRAME_HEADER));
      commits += frame.getInt(0) > 0 && frame.getInt(4) > 0 && frame.getLong(8) == salts ? 1 : 0;
    }
    return commits;
  }

  public int pageSize() {
    return header.getInt(8);
  }

  long salts() {
    return header.getLong(16);
  }

  public Committed committed() throws IOException {
    NavigableMap<Long, Long> latest = new TreeMap<>();
    Map<Long, Long> uncommitted = new HashMap<>();
    byte[] frame = new byte[FRAME_HEADER + pageSize()];
    ByteBuffer fields = ByteBuffer.wrap(frame);
    long sum = header.getLong(24);
    Committed committed = new Committed(0, 0, 0, latest);
    for (long number = 0;
        bytes.read(offset(number), frame, frame.length) == frame.length;
        number++) {
      sum = checksum(checksum(sum, frame, 0, 8), frame, FRAME_HEADER, pageSize());
      if (fields.getInt(0) == 0 || fields.getLong(8) != salts() || fields.getLong(16) != sum) {
        break;
      }
      uncommitted.put(Integer.toUnsignedLong(fields.getInt(0)), offset(number) + FRAME_HEADER);
      if (fields.getInt(4) != 0) {
        latest.putAll(uncommitted);
        uncommitted.clear();
        committed =
            new Committed(
                number + 1,
                committed.commits() + 1,
                Integer.toUnsignedLong(fields.getInt(4)),
                latest);
      }
    }
    return committed;
  }

  private long offset(long frame) {
    return HEADER + frame * (FRAME_HEADER + pageSize());
  }

  /** Carries on a checksum, whose two halves are packed as they are stored. */
  private long checksum(long sum, byte[] data, int offset, int length) {
    ByteBuffer words = ByteBuffer.wrap(data).order(checksumOrder);
    int first = (int) (sum >>> Integer.SIZE);
    int second = (int) sum;
    for (int at = offset; at < offset + length; at += 2 * Integer.BYTES) {
      first += words.getInt(at) + second;
      second += words.getInt(at + Integer.BYTES) + first;
    }
    return ((long) first << Integer.SIZE) | Integer.toUnsignedLong(second);
  }
}
