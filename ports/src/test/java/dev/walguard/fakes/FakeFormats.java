package dev.walguard.fakes;

import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The fake WAL, wal-index and journal. A WAL's frames are chained by salts and checksums, as real
 * ones are.
 */
public final class FakeFormats implements HeaderReader, WalReader, JournalReader {
  public static final int WAL_HEADER = 32;
  public static final int FRAME_HEADER = 24;

  private record WalHeader(long salts, int pageSize) {}

  private record Patch(int pageSize, long size, NavigableMap<Long, ByteBuffer> images, boolean own)
      implements Overlay {
    @Override
    public NavigableSet<Long> pages() {
      return new TreeSet<>(images.headMap(size / pageSize, true).keySet());
    }

    @Override
    public byte[] page(long number) {
      return images.get(number).array().clone();
    }
  }

  public static byte[] walHeader(long salts, int pageSize) {
    return Arrays.copyOf(Tokens.of(new WalHeader(salts, pageSize)), WAL_HEADER);
  }

  /** {@code pagesAfter} is the database's size if the frame commits, or else zero. */
  public static byte[] frame(
      long salts, long previousChecksum, long page, long pagesAfter, byte[] image) {
    return ByteBuffer.allocate(FRAME_HEADER + image.length)
        .putInt((int) page)
        .putInt((int) pagesAfter)
        .putLong(salts)
        .putLong(checksum(previousChecksum, page, pagesAfter, image))
        .put(image)
        .array();
  }

  public static byte[] index(WalIndex index) {
    return Tokens.of(index);
  }

  /** A journal that puts back these pages of the content, and its size. */
  public static byte[] journal(boolean own, Bytes content, int pageSize, BitSet pages)
      throws IOException {
    NavigableMap<Long, ByteBuffer> images = new TreeMap<>();
    for (int page : pages.stream().toArray()) {
      images.put(
          (long) page,
          ByteBuffer.wrap(Arrays.copyOf(content.read((page - 1L) * pageSize, pageSize), pageSize)));
    }
    return Arrays.copyOf(
        Tokens.of(
            new Patch(
                pageSize, (content.size() + pageSize - 1) / pageSize * pageSize, images, own)),
        512 + images.size() * pageSize);
  }

  /** The main file with those pages in place. */
  static byte[] under(Optional<Overlay> overlay, byte[] main) throws IOException {
    if (overlay.isEmpty()) {
      return main;
    }
    ByteBuffer content = ByteBuffer.wrap(Arrays.copyOf(main, (int) overlay.get().size()));
    for (long page : overlay.get().pages()) {
      content.put((int) (page - 1) * overlay.get().pageSize(), overlay.get().page(page));
    }
    return content.array();
  }

  @Override
  public Optional<FileHeader> database(Bytes main) throws IOException {
    return Optional.of(Sheets.header(main)).filter(FileHeader::magic);
  }

  @Override
  public Optional<WalIndex> walIndex(Bytes shm) throws IOException {
    return Tokens.read(shm, 0, WalIndex.class);
  }

  @Override
  public OptionalLong walSalts(Bytes wal) throws IOException {
    return Tokens.read(wal, 0, WalHeader.class).stream().mapToLong(WalHeader::salts).findFirst();
  }

  @Override
  public boolean journalOfEmptyDatabase(Bytes journal) throws IOException {
    return ofJournal(journal).filter(patch -> patch.size() == 0).isPresent();
  }

  @Override
  public Log read(Bytes source) throws IOException {
    Bytes wal = new ArrayBytes(source.read(0, (int) source.size()));
    WalHeader header = Tokens.read(wal, 0, WalHeader.class).orElse(null);
    if (header == null) {
      return new Log(source, 0, 0, 0, List.of(), List.of());
    }
    List<Frame> valid = new ArrayList<>();
    List<Frame> previous = new ArrayList<>();
    long sum = header.salts;
    boolean chained = true;
    for (long at = WAL_HEADER;
        at + FRAME_HEADER + header.pageSize <= wal.size();
        at += FRAME_HEADER + header.pageSize) {
      ByteBuffer head = ByteBuffer.wrap(wal.read(at, FRAME_HEADER));
      Frame frame =
          new Frame(head.getInt(0), head.getInt(4) != 0, head.getLong(16), at + FRAME_HEADER);
      sum = checksum(sum, frame.page(), head.getInt(4), wal.read(frame.offset(), header.pageSize));
      chained &= head.getLong(8) == header.salts && sum == frame.checksum();
      if (chained || head.getInt(8) == (int) (header.salts >> Integer.SIZE) - 1) {
        (chained ? valid : previous).add(frame);
      }
    }
    List<Frame> committed = upToLastCommit(valid);
    return new Log(
        source,
        header.salts,
        header.pageSize,
        WAL_HEADER + (long) committed.size() * (FRAME_HEADER + header.pageSize),
        committed,
        upToLastCommit(previous));
  }

  @Override
  public Optional<Overlay> ofWal(Bytes wal) throws IOException {
    Log log = read(wal);
    NavigableMap<Long, ByteBuffer> images = new TreeMap<>();
    long pages = 0;
    for (Frame frame : log.committed()) {
      images.put(frame.page(), ByteBuffer.wrap(wal.read(frame.offset(), log.pageSize())));
      pages =
          ByteBuffer.wrap(Arrays.copyOf(wal.read(frame.offset() - FRAME_HEADER, 8), 8)).getInt(4);
    }
    return images.isEmpty()
        ? Optional.empty()
        : Optional.of(new Patch(log.pageSize(), pages * log.pageSize(), images, false));
  }

  @Override
  public long strandedCommits(Bytes wal, int fallback) throws IOException {
    Log log = read(wal);
    long frameSize = FRAME_HEADER + (log.pageSize() > 0 ? log.pageSize() : Sheets.PAGE_SIZE);
    OptionalLong salts = log.pageSize() > 0 ? OptionalLong.of(log.salts()) : OptionalLong.empty();
    List<ByteBuffer> heads = new ArrayList<>();
    long sum = 0;
    for (long at = Math.max(WAL_HEADER, log.length());
        at + frameSize <= wal.size();
        at += frameSize) {
      ByteBuffer head = ByteBuffer.wrap(Arrays.copyOf(wal.read(at, FRAME_HEADER), FRAME_HEADER));
      byte[] image = wal.read(at + FRAME_HEADER, Sheets.PAGE_SIZE);
      if (salts.isEmpty()
          && head.getInt(0) > 0
          && checksum(sum, head.getInt(0), head.getInt(4), image) == head.getLong(16)) {
        boolean restarted = !heads.isEmpty() && heads.get(0).getInt(8) == head.getInt(8) + 1;
        salts = OptionalLong.of((restarted ? heads.get(0) : head).getLong(8));
      }
      sum = head.getLong(16);
      heads.add(head);
    }
    OptionalLong own = salts;
    return heads.stream()
        .filter(head -> head.getInt(4) > 0 && own.equals(OptionalLong.of(head.getLong(8))))
        .count();
  }

  @Override
  public boolean isOwnJournal(Bytes journal) throws IOException {
    return Tokens.read(journal, 0, Patch.class).filter(Patch::own).isPresent();
  }

  @Override
  public Optional<Overlay> ofJournal(Bytes journal) throws IOException {
    return Tokens.read(journal, 0, Patch.class).map(patch -> patch);
  }

  private static long checksum(long previous, long page, long pagesAfter, byte[] image) {
    return ((previous * 31 + page) * 31 + pagesAfter) * 31 + Arrays.hashCode(image);
  }

  private static List<Frame> upToLastCommit(List<Frame> frames) {
    int end = frames.size();
    while (end > 0 && !frames.get(end - 1).commit()) {
      end--;
    }
    return frames.subList(0, end);
  }
}
