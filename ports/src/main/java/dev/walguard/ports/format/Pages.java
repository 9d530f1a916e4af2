package dev.walguard.ports.format;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Reads and decodes the pages of a database file, which may be damaged. It is for one thread. A
 * page number out of range gives an empty result.
 */
public interface Pages {
  Geometry geometry();

  /** The number of pages, including a last page that is cut short. */
  int count();

  /** Decodes a b-tree page; empty if the page has no valid b-tree header. */
  Optional<TreePage> tree(int page) throws IOException;

  /**
   * Decodes a page quickly if it is a {@link PlainLeaf}, and is empty otherwise. On an index leaf,
   * every entry must end in an integer. The result is valid only until the next call.
   */
  Optional<PlainLeaf> plainLeaf(int page) throws IOException;

  /** The page as it is in the file. */
  byte[] bytes(int page) throws IOException;

  /**
   * Searches a table leaf whose page header is destroyed for complete cells, by trying to parse one
   * at every offset.
   */
  Optional<TreePage> carve(int page) throws IOException;

  /** The page's first four bytes, which link an overflow chain; -1 if the page is not all there. */
  int link(int page) throws IOException;

  /** Decodes a trunk page of the freelist; empty if the page cannot be one. */
  Optional<Trunk> trunk(int page) throws IOException;

  /** Whether the pointer map's first entry is that of a root, as in every auto-vacuum file. */
  boolean startsWithPointerMap() throws IOException;

  /**
   * The page that points to this one according to the pointer map, 0 for a root; empty without a
   * map.
   */
  OptionalInt parent(int page) throws IOException;

  /** A trunk page of the freelist. */
  record Trunk(int next, List<Integer> leaves) {}
}
