package dev.walguard.sqlite.format;

import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.PlainLeaf;
import dev.walguard.ports.format.TreePage;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and decodes the pages of a database from any {@link Bytes}. Pages that are requested
 * repeatedly, as in key lookups, are cached in decoded form.
 */
final class FilePages implements Pages {
  private static final int CACHE_BYTES = 2 << 20;

  private final Bytes file;
  private final Geometry geometry;
  private final int count;
  private final byte[] leafBuffer;

  /**
   * The numbers of recently decoded pages. A page is cached only on its second use, because caching
   * every page of a tree walk would make each garbage collection copy them.
   */
  private final int[] seen = new int[4096];

  private final Map<Integer, Optional<TreePage>> recent = new LinkedHashMap<>(16, 0.75f, true);

  FilePages(Bytes file, Geometry geometry) throws IOException {
    long pages = (file.size() + geometry.pageSize() - 1) / geometry.pageSize();
    if (pages >= Integer.MAX_VALUE) {
      throw new IOException("the file has more than 2,147,483,646 pages");
    }
    this.file = new ReadAhead(file);
    this.geometry = geometry;
    this.count = (int) pages;
    this.leafBuffer = new byte[geometry.pageSize()];
  }

  @Override
  public Geometry geometry() {
    return geometry;
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public Optional<TreePage> tree(int page) throws IOException {
    Optional<TreePage> decoded = recent.get(page);
    if (decoded == null) {
      decoded = holdsData(page) ? decoder(page).decode() : Optional.empty();
      int slot = Math.floorMod(page, seen.length);
      if (seen[slot] == page) {
        recent.put(page, decoded);
      }
      seen[slot] = page;
      if (recent.size() > CACHE_BYTES / geometry.pageSize()) {
        recent.remove(recent.keySet().iterator().next());
      }
    }
    return decoded;
  }

  @Override
  public Optional<PlainLeaf> plainLeaf(int page) throws IOException {
    return page > 1
            && holdsData(page)
            && file.read(offset(page), leafBuffer, leafBuffer.length) == leafBuffer.length
        ? LeafScan.of(this, leafBuffer)
        : Optional.empty();
  }

  @Override
  public byte[] bytes(int page) throws IOException {
    return file.read(offset(page), geometry.pageSize());
  }

  @Override
  public Optional<TreePage> carve(int page) throws IOException {
    return holdsData(page) ? decoder(page).carve() : Optional.empty();
  }

  @Override
  public int link(int page) throws IOException {
    byte[] bytes = completePage(page);
    return bytes == null ? -1 : (int) Varints.fixed(bytes, 0, 4);
  }

  @Override
  public Optional<Trunk> trunk(int page) throws IOException {
    byte[] bytes = completePage(page);
    long leaves = bytes == null ? -1 : Varints.fixed(bytes, 4, 4);
    if (bytes == null || leaves < 0 || leaves > geometry.usable() / 4 - 2) {
      return Optional.empty();
    }
    List<Integer> numbers =
        IntStream.range(0, (int) leaves)
            .mapToObj(i -> (int) Varints.fixed(bytes, 8 + 4 * i, 4))
            .toList();
    return Optional.of(new Trunk((int) Varints.fixed(bytes, 0, 4), numbers));
  }

  @Override
  public boolean startsWithPointerMap() throws IOException {
    return Arrays.equals(file.read(geometry.pageSize(), 5), new byte[] {1, 0, 0, 0, 0});
  }

  @Override
  public OptionalInt parent(int page) throws IOException {
    if (!geometry.autoVacuum() || page < 3 || !holdsData(page)) {
      return OptionalInt.empty();
    }
    int map = geometry.mapPageOf(page);
    byte[] entry = file.read(offset(map) + 5L * (page - map - 1), 5);
    boolean inUse =
        entry.length == 5
            && (entry[0] == PageWriter.ROOT
                || (entry[0] >= PageWriter.FIRST_OVERFLOW && entry[0] <= PageWriter.CHILD));
    return inUse ? OptionalInt.of((int) Varints.fixed(entry, 1, 4)) : OptionalInt.empty();
  }

  /**
   * Returns the bytes of an overflow or freelist page; null if the page cannot be one, or is cut
   * short.
   */
  byte @Nullable [] completePage(int page) throws IOException {
    byte[] bytes =
        page > 1 && holdsData(page) ? file.read(offset(page), geometry.pageSize()) : null;
    return bytes == null || bytes.length < geometry.pageSize() ? null : bytes;
  }

  private PageDecoder decoder(int page) throws IOException {
    byte[] bytes = new byte[geometry.pageSize()];
    return new PageDecoder(this, bytes, file.read(offset(page), bytes, bytes.length), page);
  }

  private boolean holdsData(int page) {
    return page >= 1 && page <= count && !geometry.isSpecial(page);
  }

  private long offset(int page) {
    return (page - 1L) * geometry.pageSize();
  }
}
