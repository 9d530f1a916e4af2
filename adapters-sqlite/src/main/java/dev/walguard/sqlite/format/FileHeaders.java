package dev.walguard.sqlite.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.walguard.ports.Bytes;
import dev.walguard.ports.Headers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Decodes the headers of the main file, the WAL, the wal-index and the journal. */
public final class FileHeaders implements Headers {
  static final int DATABASE_HEADER = 100;
  private static final byte[] MAGIC = "SQLite format 3\0".getBytes(US_ASCII);
  private static final int INDEX_HEADER = 48;
  private static final int BACKFILLED = 96;
  private static final int ATTEMPTED = 128;
  private static final int JOURNAL_HEADER = 28;

  static byte[] magic() {
    return MAGIC.clone();
  }

  static boolean isPageSize(long size) {
    return size >= 512 && size <= 65536 && Long.bitCount(size) == 1;
  }

  @Override
  public Optional<DatabaseHeader> database(Bytes main) throws IOException {
    return database(main.read(0, DATABASE_HEADER));
  }

  static Optional<DatabaseHeader> database(byte[] bytes) {
    if (bytes.length < DATABASE_HEADER
        || !Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
      return Optional.empty();
    }
    ByteBuffer header = ByteBuffer.wrap(bytes);
    int pageSize = header.getChar(16) == 1 ? 65536 : header.getChar(16);
    List<String> faults = new ArrayList<>();
    if (!isPageSize(pageSize)) {
      faults.add("page size");
    } else if (pageSize - (bytes[20] & 0xff) < 480) {
      faults.add("reserved bytes");
    }
    if ((bytes[18] & 0xff) > 2 || (bytes[19] & 0xff) > 2) {
      faults.add("format versions");
    }
    if (bytes[21] != 64 || bytes[22] != 32 || bytes[23] != 32) {
      faults.add("payload fractions");
    }
    if (Integer.compareUnsigned(header.getInt(44), 4) > 0) {
      faults.add("schema format");
    }
    if (Integer.compareUnsigned(header.getInt(56), 3) > 0) {
      faults.add("text encoding");
    }
    return Optional.of(
        new DatabaseHeader(pageSize, bytes[19] == 2, header.getInt(24), List.copyOf(faults)));
  }

  /** The lock bytes between the two reads are skipped: Windows refuses to read locked bytes. */
  @Override
  public Optional<WalIndex> walIndex(Bytes shm) throws IOException {
    byte[] head = shm.read(0, BACKFILLED + Integer.BYTES);
    byte[] attempted = shm.read(ATTEMPTED, Integer.BYTES);
    boolean whole =
        head.length == BACKFILLED + Integer.BYTES
            && attempted.length == Integer.BYTES
            && head[12] == 1
            && Arrays.equals(head, 0, INDEX_HEADER, head, INDEX_HEADER, 2 * INDEX_HEADER);
    if (!whole) {
      return Optional.empty();
    }
    return Optional.of(
        new WalIndex(
            ByteBuffer.wrap(head).getLong(32),
            nativeInt(head, 16),
            nativeInt(head, BACKFILLED),
            nativeInt(attempted, 0)));
  }

  @Override
  public OptionalLong walSalts(Bytes wal) throws IOException {
    Optional<WalFile> file = WalFile.open(wal);
    return file.isPresent() ? OptionalLong.of(file.get().salts()) : OptionalLong.empty();
  }

  @Override
  public WalContent wal(Bytes wal) throws IOException {
    Optional<WalFile> file = WalFile.open(wal);
    if (file.isEmpty()) {
      return new WalContent(0, 0, false);
    }
    WalFile.Committed committed = file.get().committed();
    return new WalContent(
        committed.frames(), committed.commits(), committed.latestFrames().containsKey(1L));
  }

  @Override
  public boolean journalOfEmptyDatabase(Bytes journal) throws IOException {
    ByteBuffer header = ByteBuffer.wrap(journal.read(0, JOURNAL_HEADER));
    return header.limit() == JOURNAL_HEADER
        && header.getInt(16) == 0
        && isPageSize(header.getInt(24))
        && journal.size() <= header.getInt(20);
  }

  private static long nativeInt(byte[] bytes, int offset) {
    return Integer.toUnsignedLong(
        ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).getInt(offset));
  }
}
