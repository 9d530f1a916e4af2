package dev.walguard.fakes;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.PlainLeaf;
import dev.walguard.ports.format.SqlValue;
import dev.walguard.ports.format.TreePage;
import dev.walguard.ports.fs.Bytes;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.zip.CRC32C;

/** A fake file's pages under one geometry. */
record FakePages(Bytes file, Geometry geometry, int count) implements Pages {
  FakePages(Bytes file, Geometry geometry) throws IOException {
    this(file, geometry, (int) ((file.size() + geometry.pageSize() - 1) / geometry.pageSize()));
  }

  @Override
  public Optional<TreePage> tree(int page) throws IOException {
    Sheets.Stored stored = Sheets.stored(file, geometry, page).orElse(null);
    return stored != null && stored.sheet() instanceof Sheet.Tree tree && !geometry.isSpecial(page)
        ? Optional.of(
            new TreePage(
                page,
                tree.rowids(),
                tree.leaf(),
                tree.rightChild(),
                cells(tree.entries()),
                tree.damagedCells(),
                tree.tidy() && stored.reservedBytes() == geometry.reservedBytes(),
                stored.pageSize() - stored.reservedBytes()))
        : Optional.empty();
  }

  @Override
  public Optional<PlainLeaf> plainLeaf(int page) throws IOException {
    TreePage leaf =
        tree(page)
            .filter(found -> page > 1 && found.leaf() && found.tidy() && !found.cells().isEmpty())
            .orElse(null);
    List<Long> rowids = new ArrayList<>();
    for (Cell cell : leaf == null ? List.<Cell>of() : leaf.cells()) {
      OptionalLong rowid = leaf.rowids() ? OptionalLong.of(cell.rowid()) : cell.lastInteger();
      if (rowid.isEmpty()
          || cell.overflowPages() > 0
          || cell.besideDamage()
          || (leaf.rowids()
              && !rowids.isEmpty()
              && rowids.get(rowids.size() - 1) >= rowid.getAsLong())) {
        return Optional.empty();
      }
      rowids.add(rowid.getAsLong());
    }
    return leaf == null ? Optional.empty() : Optional.of(new Leaf(leaf, rowids));
  }

  @Override
  public byte[] bytes(int page) throws IOException {
    return file.read((page - 1L) * geometry.pageSize(), geometry.pageSize());
  }

  @Override
  public Optional<TreePage> carve(int page) throws IOException {
    return sheet(page) instanceof Sheet.Headless headless
        ? Optional.of(
            new TreePage(
                page,
                true,
                true,
                0,
                cells(headless.entries().stream().map(Entry::nextToDamage).toList()),
                1,
                false,
                geometry.usable()))
        : Optional.empty();
  }

  @Override
  public int link(int page) throws IOException {
    if (!isWhole(page)) {
      return -1;
    }
    Sheet sheet = sheet(page);
    return sheet instanceof Sheet.Overflow overflow
        ? overflow.next()
        : sheet instanceof Sheet.Tree ? Integer.MAX_VALUE : 0;
  }

  @Override
  public Optional<Trunk> trunk(int page) throws IOException {
    if (sheet(page) instanceof Sheet.Trunk trunk) {
      return Optional.of(new Trunk(trunk.next(), trunk.leaves()));
    }
    return isWhole(page) && sheet(page).equals(Sheet.ZEROED)
        ? Optional.of(new Trunk(0, List.of()))
        : Optional.empty();
  }

  /** A fake pointer map has no entries. */
  @Override
  public OptionalInt parent(int page) {
    return OptionalInt.empty();
  }

  @Override
  public boolean startsWithPointerMap() throws IOException {
    return sheet(2) instanceof Sheet.PointerMap;
  }

  private boolean isWhole(int page) throws IOException {
    return page > 1
        && (long) page * geometry.pageSize() <= file.size()
        && !geometry.isSpecial(page);
  }

  private Sheet sheet(int page) throws IOException {
    return Sheets.stored(file, geometry, page).map(Sheets.Stored::sheet).orElse(Sheet.ZEROED);
  }

  private List<Cell> cells(List<Entry> entries) {
    return entries.stream().<Cell>map(entry -> new Placed(this, entry)).toList();
  }

  private record Leaf(TreePage page, List<Long> keys) implements PlainLeaf {
    @Override
    public boolean rowids() {
      return page.rowids();
    }

    @Override
    public int cells() {
      return keys.size();
    }

    @Override
    public long rowid(int cell) {
      return keys.get(cell);
    }

    @Override
    public int size(int cell) {
      return (int) page.cells().get(cell).size();
    }

    @Override
    public long checksum(int cell) {
      CRC32C sum = new CRC32C();
      try {
        page.cells().get(cell).writeTo(sum::update);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return sum.getValue();
    }

    @Override
    public Cell first() {
      return page.cells().get(0);
    }
  }

  private record Placed(FakePages pages, Entry entry) implements Cell {
    @Override
    public long rowid() {
      return entry.rowid();
    }

    @Override
    public long size() {
      return entry.size();
    }

    @Override
    public void writeTo(Sink sink) throws IOException {
      if (!isWhole()) {
        throw new EOFException("an overflow chain ends early");
      }
      entry.writeTo(sink);
    }

    @Override
    public List<SqlValue> values(int maxBytes) throws IOException {
      return entry.chainPages() == 0 || (maxBytes >= size() && isWhole())
          ? entry.values()
          : entry.values().subList(0, columns() - 1);
    }

    @Override
    public int child() {
      return entry.child();
    }

    @Override
    public int firstOverflowPage() {
      return entry.chain();
    }

    @Override
    public int overflowPages() {
      return entry.chainPages();
    }

    @Override
    public int columns() {
      return entry.values().size();
    }

    @Override
    public SqlValue.Storage storage(int column) {
      return entry.values().get(column).storage();
    }

    @Override
    public OptionalLong lastInteger() throws IOException {
      return columns() > 0 && isWhole() && storage(columns() - 1) == SqlValue.Storage.INTEGER
          ? OptionalLong.of(entry.values().get(columns() - 1).bits())
          : OptionalLong.empty();
    }

    @Override
    public boolean besideDamage() {
      return entry.besideDamage();
    }

    private boolean isWhole() throws IOException {
      int next = entry.chain();
      for (int left = entry.chainPages(); left > 0; left--) {
        next = pages.link(next);
      }
      return next == 0;
    }
  }
}
