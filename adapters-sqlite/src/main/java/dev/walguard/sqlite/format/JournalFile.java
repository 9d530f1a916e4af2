package dev.walguard.sqlite.format;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.fs.Bytes;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Reads and writes rollback journals. A journal is a series of segments, each a header on a sector
 * boundary followed by old pages.
 */
public final class JournalFile {
  private static final long MAGIC = 0xd9d505f920a163d7L;
  private static final int HEADER = 28;
  private static final int SECTOR = 512;
  private static final int MAX_NAME_LENGTH = 4096;

  /** Marks a journal as walguard's. It lies in the padding of the header, which SQLite ignores. */
  private static final byte[] SIGNATURE = "walguard".getBytes(US_ASCII);

  private JournalFile() {}

  /** Writes a journal that restores the chosen pages of {@code content}, and its size. */
  public static void write(OutputStream out, Bytes content, int pageSize, BitSet pages)
      throws IOException {
    int nonce = ThreadLocalRandom.current().nextInt();
    byte[] header = new byte[SECTOR];
    ByteBuffer.wrap(header)
        .putLong(MAGIC)
        .putInt(pages.cardinality())
        .putInt(nonce)
        .putInt((int) ((content.size() + pageSize - 1) / pageSize))
        .putInt(SECTOR)
        .putInt(pageSize)
        .put(SIGNATURE);
    DataOutputStream records = new DataOutputStream(new BufferedOutputStream(out, 1 << 20));
    records.write(header);
    for (int number = pages.nextSetBit(0); number >= 0; number = pages.nextSetBit(number + 1)) {
      byte[] page = Arrays.copyOf(content.read((number - 1L) * pageSize, pageSize), pageSize);
      records.writeInt(number);
      records.write(page);
      records.writeInt(checksum(nonce, page, 0, pageSize));
    }
    records.flush();
  }

  static Optional<JournalReader.Overlay> overlay(Bytes journal) throws IOException {
    ByteBuffer first = ByteBuffer.wrap(journal.read(0, HEADER));
    if (!isHeader(first) || namesMissingSuperJournal(journal)) {
      return Optional.empty();
    }
    int sector = first.getInt(20);
    int pageSize = first.getInt(24);
    if (!Geometry.isPageSize(pageSize)
        || sector < 32
        || sector > 65536
        || Integer.bitCount(sector) != 1) {
      return Optional.empty();
    }
    long pages = Integer.toUnsignedLong(first.getInt(16));
    NavigableMap<Long, Long> offsets = new TreeMap<>();
    for (long at = 0; at >= 0; ) {
      at = readSegment(journal, at, sector, pageSize, offsets);
    }
    return Optional.of(new PageOverlay(journal, pageSize, pages, offsets));
  }

  static boolean isSigned(Bytes journal) throws IOException {
    return Arrays.equals(journal.read(HEADER, SIGNATURE.length), SIGNATURE);
  }

  static boolean ofEmptyDatabase(Bytes journal) throws IOException {
    ByteBuffer header = ByteBuffer.wrap(journal.read(0, HEADER));
    // Until its first sync, a journal has no magic number.
    return header.limit() == HEADER
        && header.getInt(16) == 0
        && Geometry.isPageSize(header.getInt(24))
        && (isHeader(header) || journal.size() <= header.getInt(20));
  }

  /** Returns where the next segment would start, or -1 where playback ends. */
  private static long readSegment(
      Bytes journal, long start, int sector, int pageSize, Map<Long, Long> offsets)
      throws IOException {
    ByteBuffer header = ByteBuffer.wrap(journal.read(start, HEADER));
    if (!isHeader(header)) {
      return -1;
    }
    byte[] record = new byte[pageSize + 8];
    long at = start + sector;
    for (long left = Integer.toUnsignedLong(header.getInt(8));
        left > 0;
        left--, at += record.length) {
      boolean whole = journal.read(at, record, record.length) == record.length;
      long number = Integer.toUnsignedLong((int) Varints.fixed(record, 0, 4));
      boolean summed =
          Varints.fixed(record, pageSize + 4, 4)
              == checksum(header.getInt(12), record, 4, pageSize);
      if (!whole
          || !summed
          || number == 0
          || number == new Geometry(pageSize, 0, /* autoVacuum= */ false).lockPage()) {
        return -1;
      }
      offsets.put(number, at + 4);
    }
    return (at + sector - 1) / sector * sector;
  }

  /**
   * Whether the journal names a super-journal that no longer exists, which means that its
   * transaction over several databases has committed.
   */
  private static boolean namesMissingSuperJournal(Bytes journal) throws IOException {
    ByteBuffer tail = ByteBuffer.wrap(journal.read(journal.size() - 16, 16));
    int length = tail.limit() == 16 && tail.getLong(8) == MAGIC ? tail.getInt(0) : 0;
    if (length <= 0 || length > MAX_NAME_LENGTH || length > journal.size() - 16) {
      return false;
    }
    return !new File(new String(journal.read(journal.size() - 16 - length, length), UTF_8))
        .exists();
  }

  private static boolean isHeader(ByteBuffer header) {
    return header.limit() == HEADER && header.getLong(0) == MAGIC;
  }

  private static int checksum(int nonce, byte[] bytes, int offset, int pageSize) {
    int sum = nonce;
    for (int i = pageSize - 200; i > 0; i -= 200) {
      sum += bytes[offset + i] & 0xff;
    }
    return sum;
  }
}
