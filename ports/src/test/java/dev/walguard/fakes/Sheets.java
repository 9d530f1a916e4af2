package dev.walguard.fakes;

import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.ImmutableFileHeader;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A fake database file, page by page, to build or to damage. */
public final class Sheets {
  public static final int PAGE_SIZE = 512;

  /** What a zeroed header reads as. */
  public static final FileHeader NO_HEADER =
      ImmutableFileHeader.builder()
          .magic(false)
          .pageSize(0)
          .writeVersion(0)
          .readVersion(0)
          .reservedBytes(0)
          .fractions(false)
          .changeCounter(0)
          .pageCount(0)
          .firstTrunk(0)
          .freePages(0)
          .schemaCookie(0)
          .schemaFormat(0)
          .defaultCacheSize(0)
          .largestRoot(0)
          .encoding(0)
          .userVersion(0)
          .incrementalVacuum(0)
          .applicationId(0)
          .spareBytesZero(true)
          .validFor(0)
          .libraryVersion(0)
          .build();

  public static final FileHeader NEW_HEADER =
      NO_HEADER.toBuilder()
          .magic(true)
          .fractions(true)
          .pageSize(PAGE_SIZE)
          .writeVersion(1)
          .readVersion(1)
          .schemaFormat(4)
          .encoding(1)
          .build();

  /** Records in a leaf, and children of an interior page. */
  static final int FAN_OUT = 4;

  private static final int BEHIND_HEADER = 100;

  /** A page, which only its own page size can decode. */
  record Stored(int pageSize, int reservedBytes, Sheet sheet) {}

  public FileHeader header;
  private final Geometry geometry;
  private final List<Sheet> pages = new ArrayList<>();

  public Sheets(FileHeader header) {
    this(header, header.geometry());
  }

  Sheets(FileHeader header, Geometry geometry) {
    this.header = header;
    this.geometry = geometry;
  }

  public static Sheets read(Bytes file) throws IOException {
    FileHeader header = header(file);
    return read(file, header.pageSize() >= PAGE_SIZE ? header.geometry() : NEW_HEADER.geometry());
  }

  static Sheets read(Bytes file, Geometry geometry) throws IOException {
    Sheets sheets = new Sheets(header(file), geometry);
    for (int page = 1; (long) page * geometry.pageSize() <= file.size(); page++) {
      sheets.pages.add(stored(file, geometry, page).map(Stored::sheet).orElse(Sheet.ZEROED));
    }
    return sheets;
  }

  static FileHeader header(Bytes file) throws IOException {
    return Tokens.read(file, 0, FileHeader.class).orElse(NO_HEADER);
  }

  static Optional<Stored> stored(Bytes file, Geometry geometry, int page) throws IOException {
    return page < 1 || (long) page * geometry.pageSize() > file.size()
        ? Optional.empty()
        : Tokens.read(file, (page - 1L) * geometry.pageSize() + BEHIND_HEADER, Stored.class)
            .filter(found -> found.pageSize == geometry.pageSize());
  }

  public int count() {
    return pages.size();
  }

  public Sheet get(int page) {
    return page < 1 || page > count() ? Sheet.ZEROED : pages.get(page - 1);
  }

  public Sheet.Tree tree(int page) {
    return (Sheet.Tree) get(page);
  }

  public Sheets set(int page, Sheet sheet) {
    while (count() < page) {
      pages.add(geometry.isSpecial(count() + 1) ? new Sheet.PointerMap() : Sheet.ZEROED);
    }
    pages.set(page - 1, sheet);
    return this;
  }

  /** A new page at the end, which the header counts. */
  public int add(Sheet sheet) {
    set(count() + (geometry.isSpecial(count() + 1) ? 2 : 1), sheet);
    header = header.toBuilder().pageCount(count()).build();
    return count();
  }

  /** Puts pages on the freelist, as they are, under a new trunk. Returns that. */
  public int free(List<Integer> leaves) {
    int trunk = add(new Sheet.Trunk(header.firstTrunk(), List.copyOf(leaves)));
    header =
        header.toBuilder()
            .firstTrunk(trunk)
            .freePages(header.freePages() + leaves.size() + 1)
            .build();
    return trunk;
  }

  /** The root page of the table or index of that name. */
  public int root(String name) {
    return leaves(1).stream()
        .flatMap(page -> tree(page).entries().stream())
        .map(Tables::schemaRow)
        .filter(row -> row.name().equals(name))
        .findFirst()
        .orElseThrow()
        .root();
  }

  public List<Integer> leaves(String name) {
    return leaves(root(name));
  }

  public List<Integer> leaves(int root) {
    return tree(root).leaf()
        ? List.of(root)
        : tree(root).children().stream().flatMap(child -> leaves(child).stream()).toList();
  }

  /** Writes a b-tree of these records, in their order, on new pages under that root. */
  public void build(int root, boolean rowids, List<Entry> entries) {
    set(root, node(rowids, entries, depthFor(entries.size())));
  }

  public byte[] bytes() {
    ByteBuffer file = ByteBuffer.allocate(count() * geometry.pageSize());
    for (int page = 0; page < count(); page++) {
      if (!pages.get(page).equals(Sheet.ZEROED)) {
        file.put(
            page * geometry.pageSize() + BEHIND_HEADER,
            Tokens.of(new Stored(geometry.pageSize(), geometry.reservedBytes(), pages.get(page))));
      }
    }
    return header.equals(NO_HEADER) || count() == 0
        ? file.array()
        : file.put(0, Tokens.of(header)).array();
  }

  private static int depthFor(int records) {
    return records <= FAN_OUT ? 0 : 1 + depthFor((records + FAN_OUT - 1) / FAN_OUT);
  }

  /**
   * A table's leaves are filled from the left, so that an append changes few pages. An index is
   * split evenly.
   */
  private Sheet.Tree node(boolean rowids, List<Entry> entries, int depth) {
    if (depth == 0) {
      return Sheet.leaf(rowids, entries);
    }
    int each = (int) Math.pow(FAN_OUT, depth);
    int parts = Math.max(2, (entries.size() + each - 1) / each);
    List<Entry> dividers = new ArrayList<>();
    int from = 0;
    for (int part = 1; part < parts; part++) {
      int to =
          rowids && entries.size() - part * each >= each / FAN_OUT * 2 - 1
              ? part * each
              : part * entries.size() / parts;
      int child = add(node(rowids, entries.subList(from, to), depth - 1));
      dividers.add(
          (rowids ? Entry.of(entries.get(to - 1).rowid()) : entries.get(to)).withChild(child));
      from = rowids ? to : to + 1;
    }
    return Sheet.interior(
        rowids, dividers, add(node(rowids, entries.subList(from, entries.size()), depth - 1)));
  }
}
