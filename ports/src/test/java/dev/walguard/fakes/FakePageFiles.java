package dev.walguard.fakes;

import dev.walguard.model.Progress;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.Row;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.format.TreePage;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Fake database files, as pages. It refuses a file that SQLite has open, and a tree that is out of
 * order.
 */
public final class FakePageFiles implements PageFiles {
  private final Program program;
  private final Disk disk;

  FakePageFiles(Program program) {
    this.program = program;
    this.disk = program.machine.disk;
  }

  @Override
  public PageFile open(Path file) throws IOException {
    OpenFile open = program.handle(own(file), false);
    return new PageFile() {
      @Override
      public Pages pages(Geometry geometry) throws IOException {
        return new FakePages(this, geometry);
      }

      @Override
      public long size() throws IOException {
        return open.size();
      }

      @Override
      public int read(long offset, byte[] into, int length) throws IOException {
        return open.read(offset, into, length);
      }

      @Override
      public void close() {
        open.close();
      }
    };
  }

  @Override
  public Pages pages(Bytes content, Geometry geometry) throws IOException {
    return new FakePages(content, geometry);
  }

  @Override
  public NewPageFile create(Path file, Geometry geometry, int trees) throws IOException {
    if (disk.read(own(file)).length > 0) {
      throw new AssertionError(file + " is not empty");
    }
    return new Writing(file, geometry, trees);
  }

  @Override
  public NewPageFile extend(Path file, Geometry geometry, int trees) throws IOException {
    if (geometry.autoVacuum()) {
      throw new AssertionError("a file with a pointer map cannot be extended");
    }
    return new Writing(own(file), geometry, trees);
  }

  @Override
  public byte[] withChecksum(byte[] page) {
    throw new AssertionError("fake pages have nothing in their reserved bytes");
  }

  @Override
  public void writeChecksums(Path file, int pageSize, Progress progress) {
    throw new AssertionError("fake pages have nothing in their reserved bytes");
  }

  @Override
  public FileHeader header(Bytes file) throws IOException {
    return Sheets.header(file);
  }

  @Override
  public void writeHeader(Path file, FileHeader header) throws IOException {
    disk.write(disk.require(own(file)), 0, Tokens.of(sound(header)));
  }

  @Override
  public Row row(long rowid, List<SqlValue> values) {
    return Entry.of(rowid, values);
  }

  private static FileHeader sound(FileHeader header) {
    return header.toBuilder().magic(true).fractions(true).spareBytesZero(true).build();
  }

  private Path own(Path file) throws IOException {
    Node node = disk.require(file);
    if (program.machine.handles().anyMatch(handle -> handle.sqlite && handle.node.equals(node))) {
      throw new AssertionError("SQLite has " + file + " open");
    }
    return file;
  }

  private final class Writing implements NewPageFile {
    private final Handle file;
    private final Geometry geometry;
    private final Sheets sheets;
    private final int oldPages;
    private final List<Integer> roots = new ArrayList<>();

    Writing(Path path, Geometry geometry, int trees) throws IOException {
      this.file = program.handle(path, true);
      this.geometry = geometry;
      this.sheets = new Sheets(Sheets.NO_HEADER, geometry);
      this.oldPages = new FakePages(file, geometry).count();
      sheets.set(Math.max(1, oldPages), Sheet.ZEROED);
      IntStream.range(0, trees).forEach(unused -> roots.add(sheets.add(Sheet.ZEROED)));
    }

    @Override
    public int root(int tree) {
      return roots.get(tree);
    }

    @Override
    public NewTree tree(int root, boolean rowids) {
      return new Growing(sheets, root, rowids);
    }

    @Override
    public void finish(FileHeader header) throws IOException {
      sheets.header =
          sound(header).toBuilder()
              .firstTrunk(0)
              .freePages(0)
              .pageCount(sheets.count())
              .validFor(header.changeCounter())
              .largestRoot(geometry.autoVacuum() ? roots.stream().reduce(1, Math::max) : 0)
              .build();
      if (oldPages > 1) {
        sheets.free(IntStream.rangeClosed(2, oldPages).boxed().toList());
      }
      byte[] bytes = sheets.bytes();
      file.write(0, bytes, bytes.length);
    }

    @Override
    public void close() {
      file.close();
    }
  }

  private static final class Growing implements NewTree {
    private final Sheets sheets;
    private final int root;
    private final boolean rowids;
    private final List<Entry> entries = new ArrayList<>();
    private String last = "nothing";

    Growing(Sheets sheets, int root, boolean rowids) {
      this.sheets = sheets;
      this.root = root;
      this.rowids = rowids;
    }

    @Override
    public void append(Row row) throws IOException {
      follow("row", "nothing|row|divider", List.of(row));
    }

    @Override
    public void appendLeaf(Pages source, int page, long lastRowid) throws IOException {
      TreePage leaf = source.tree(page).orElseThrow();
      if (!leaf.tidy()
          || leaf.cells().stream().anyMatch(cell -> cell.overflowPages() > 0)
          || (rowids && leaf.cells().get(leaf.cells().size() - 1).rowid() != lastRowid)) {
        throw new AssertionError("page " + page + " cannot be taken as it is");
      }
      follow("leaf", "nothing|divider", leaf.cells());
    }

    @Override
    public void divide(Row entry) throws IOException {
      follow("divider", "row|leaf", List.of(entry));
    }

    @Override
    public void finish() throws IOException {
      follow("end", "nothing|row|leaf", List.of());
      sheets.build(root, rowids, entries);
    }

    private void follow(String what, String allowedInAnIndex, List<? extends Row> rows)
        throws IOException {
      if (!rowids && !last.matches(allowedInAnIndex)) {
        throw new AssertionError("in an index, " + what + " cannot follow " + last);
      }
      last = what;
      for (Row row : rows) {
        if (rowids
            && !entries.isEmpty()
            && entries.get(entries.size() - 1).rowid() >= row.rowid()) {
          throw new AssertionError("rowid " + row.rowid() + " is out of order");
        }
        entries.add(Entry.copyOf(row));
      }
    }
  }
}
