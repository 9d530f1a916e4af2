package dev.walguard.sqlite.format;

import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Parses a write-ahead log: a header, followed by frames that are chained by salts and a running
 * checksum.
 */
public final class WalFile {
  static final int HEADER = 32;
  static final int FRAME_HEADER = 24;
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
        || !Geometry.isPageSize(header.getInt(8))) {
      return Optional.empty();
    }
    WalFile wal = new WalFile(bytes, header);
    return checksum(wal.checksumOrder, 0, head, 0, 24) == header.getLong(24)
        ? Optional.of(wal)
        : Optional.empty();
  }

  public int pageSize() {
    return header.getInt(8);
  }

  int checkpointSequence() {
    return header.getInt(12);
  }

  long salts() {
    return header.getLong(16);
  }

  public Committed committed() throws IOException {
    return committed(Long.MAX_VALUE);
  }

  /** What the WAL holds up to the last valid commit among its first frames. */
  Committed committed(long maxFrames) throws IOException {
    NavigableMap<Long, Long> latest = new TreeMap<>();
    List<WalReader.Frame> frames = validFrames(0, maxFrames);
    frames.forEach(frame -> latest.put(frame.page(), frame.offset()));
    long pages =
        frames.isEmpty() ? 0 : Integer.toUnsignedLong(frameHeader(frames.size() - 1L).getInt(4));
    return new Committed(
        frames.size(), frames.stream().filter(WalReader.Frame::commit).count(), pages, latest);
  }

  /**
   * Whether the frame, counted from 1, is a complete commit frame. This reads the frame's header
   * and last byte, and does not verify its checksum.
   */
  boolean hasCommitAt(long frame) throws IOException {
    ByteBuffer fields = frameHeader(frame - 1);
    return fields.getInt(4) != 0
        && fields.getLong(8) == salts()
        && bytes.read(offset(frame) - 1, 1).length == 1;
  }

  WalReader.Log log() throws IOException {
    List<WalReader.Frame> committed = validFramesAfter(0);
    List<WalReader.Frame> previous = new ArrayList<>();
    long size = bytes.size();
    // Each time a WAL starts again, its first salt goes up by one.
    for (long number = committed.size(); offset(number + 1) <= size; number++) {
      ByteBuffer fields = frameHeader(number);
      if (fields.getInt(8) == header.getInt(16) - 1) {
        previous.add(frame(fields, number));
      }
    }
    return new WalReader.Log(
        bytes, salts(), pageSize(), offset(committed.size()), committed, upToLastCommit(previous));
  }

  /**
   * Returns the committed frames after the first {@code skipped} frames. The checksum of the last
   * skipped frame is trusted.
   */
  List<WalReader.Frame> validFramesAfter(long skipped) throws IOException {
    return validFrames(skipped, Long.MAX_VALUE);
  }

  private List<WalReader.Frame> validFrames(long skipped, long maxFrames) throws IOException {
    List<WalReader.Frame> frames = new ArrayList<>();
    byte[] frame = new byte[FRAME_HEADER + pageSize()];
    ByteBuffer fields = ByteBuffer.wrap(frame);
    long sum = skipped == 0 ? header.getLong(24) : frameHeader(skipped - 1).getLong(16);
    while (frames.size() < maxFrames
        && bytes.read(offset(skipped + frames.size()), frame, frame.length) == frame.length) {
      sum = checksumOfFrame(checksumOrder, sum, frame);
      if (fields.getInt(0) == 0 || fields.getLong(8) != salts() || fields.getLong(16) != sum) {
        break;
      }
      frames.add(frame(fields, skipped + frames.size()));
    }
    return upToLastCommit(frames);
  }

  private static List<WalReader.Frame> upToLastCommit(List<WalReader.Frame> frames) {
    int end = frames.size();
    while (end > 0 && !frames.get(end - 1).commit()) {
      end--;
    }
    return frames.subList(0, end);
  }

  private WalReader.Frame frame(ByteBuffer fields, long number) {
    return new WalReader.Frame(
        Integer.toUnsignedLong(fields.getInt(0)),
        fields.getInt(4) != 0,
        fields.getLong(16),
        offset(number) + FRAME_HEADER);
  }

  private ByteBuffer frameHeader(long number) throws IOException {
    return ByteBuffer.wrap(Arrays.copyOf(bytes.read(offset(number), FRAME_HEADER), FRAME_HEADER));
  }

  private long offset(long frame) {
    return HEADER + frame * (FRAME_HEADER + pageSize());
  }

  long headerChecksum() {
    return header.getLong(24);
  }

  /** Continues the running checksum over the frame at this offset. */
  long checksumOfFrame(long previous, byte[] frames, int offset) {
    long sum = checksum(checksumOrder, previous, frames, offset, 8);
    return checksum(checksumOrder, sum, frames, offset + FRAME_HEADER, pageSize());
  }

  static long checksumOfFrame(ByteOrder order, long previous, byte[] frame) {
    long sum = checksum(order, previous, frame, 0, 8);
    return checksum(order, sum, frame, FRAME_HEADER, frame.length - FRAME_HEADER);
  }

  /**
   * Continues a running checksum, whose two halves are packed into a long in their stored order.
   */
  private static long checksum(ByteOrder order, long sum, byte[] data, int offset, int length) {
    ByteBuffer words = ByteBuffer.wrap(data).order(order);
    int first = (int) (sum >>> Integer.SIZE);
    int second = (int) sum;
    for (int at = offset; at < offset + length; at += 2 * Integer.BYTES) {
      first += words.getInt(at) + second;
      second += words.getInt(at + Integer.BYTES) + first;
    }
    return ((long) first << Integer.SIZE) | Integer.toUnsignedLong(second);
  }
}
