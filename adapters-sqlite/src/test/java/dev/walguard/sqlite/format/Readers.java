package dev.walguard.sqlite.format;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.PlainLeaf;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.format.TreePage;
import dev.walguard.ports.fs.Bytes;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** Reads arbitrary bytes with each reader, as far as it goes. These are Jazzer's targets too. */
public final class Readers {
  private Readers() {}

  /** The first byte chooses the geometry, and the rest is the file. */
  public static final class PageReader {
    public static void fuzzerTestOneInput(byte[] input) throws IOException {
      if (input.length == 0) {
        return;
      }
      Geometry geometry =
          new Geometry(512 << (input[0] & 1), (input[0] & 2) * 8, (input[0] & 4) != 0);
      Pages pages = new FilePages(bytes(Arrays.copyOfRange(input, 1, input.length)), geometry);
      for (int number = 0; number <= pages.count() + 1; number++) {
        pages.trunk(number);
        pages.link(number);
        Optional<PlainLeaf> plain = pages.plainLeaf(number);
        if (plain.isPresent()) {
          compare(plain.get(), pages.tree(number).orElseThrow());
        }
        for (TreePage page :
            Stream.concat(pages.tree(number).stream(), pages.carve(number).stream()).toList()) {
          for (Cell cell : page.leaf() || !page.rowids() ? page.cells() : List.<Cell>of()) {
            read(cell);
          }
        }
      }
    }

    /** The quick reader accepts only what the careful one finds no fault with. */
    private static void compare(PlainLeaf plain, TreePage page) throws IOException {
      check(
          page.tidy()
              && page.leaf()
              && page.cells().size() == plain.cells()
              && plain.first().size() == plain.size(0));
      for (int i = 0; i < plain.cells(); i++) {
        Cell cell = page.cells().get(i);
        CRC32C sum = new CRC32C();
        cell.writeTo(sum::update);
        check(
            cell.overflowPages() == 0
                && cell.size() == plain.size(i)
                && sum.getValue() == plain.checksum(i));
        check(plain.rowid(i) == (page.rowids() ? cell.rowid() : cell.lastInteger().orElseThrow()));
      }
    }

    private static void read(Cell cell) throws IOException {
      check(cell.values(Integer.MAX_VALUE).size() <= cell.columns());
      IntStream.range(0, cell.columns()).forEach(cell::storage);
      cell.lastInteger();
      try {
        AtomicLong total = new AtomicLong();
        cell.writeTo((bytes, offset, length) -> total.addAndGet(length));
        check(total.get() == cell.size());
      } catch (EOFException e) {
        check(cell.overflowPages() > 0);
      }
    }
  }

  /** What decodes as a record must encode to the same values. */
  public static final class RecordReader {
    public static void fuzzerTestOneInput(byte[] input) {
      List<SqlValue> values = decode(input);
      if (!values.isEmpty()) {
        check(decode(Records.encode(values)).equals(values));
      }
    }

    private static List<SqlValue> decode(byte[] record) {
      int header = Records.headerLength(record, 0, record.length, record.length);
      int columns = header < 0 ? -1 : Records.columns(record, 0, header, record.length);
      return columns < 0
          ? List.of()
          : Records.values(record, header, record.length, Records.types(record, 0, columns));
    }
  }

  /** The input as a WAL, a journal and a wal-index. */
  public static final class WalReader {
    public static void fuzzerTestOneInput(byte[] input) throws IOException {
      Bytes file = bytes(input);
      new FileWalReader().walIndex(file);
      check(new FileWalReader().read(file).length() <= input.length);
      new FileJournalReader().journalOfEmptyDatabase(file);
      for (JournalReader.Overlay overlay :
          Stream.concat(
                  new FileWalReader().ofWal(file).stream(),
                  new FileJournalReader().ofJournal(file).stream())
              .toList()) {
        for (long page : overlay.pages()) {
          check(
              overlay.page(page).length == overlay.pageSize()
                  && page * overlay.pageSize() <= overlay.size());
        }
      }
    }
  }

  private static void check(boolean holds) {
    if (!holds) {
      throw new IllegalStateException("a reader contradicts itself");
    }
  }

  static Bytes bytes(byte[] content) {
    return new Bytes() {
      @Override
      public long size() {
        return content.length;
      }

      @Override
      public int read(long offset, byte[] into, int length) {
        int from = (int) Math.min(offset, content.length);
        int count = Math.min(length, content.length - from);
        System.arraycopy(content, from, into, 0, count);
        return count;
      }
    };
  }
}
