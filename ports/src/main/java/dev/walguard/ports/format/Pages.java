package dev.walguard.ports.format;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** A file's pages under one geometry, for one thread. A number out of range reads as nothing. */
public interface Pages {
  Geometry geometry();

  /** Counts a last page that is cut short. */
  int count();

  /** Empty if the page does not start as a b-tree page does. */
  Optional<TreePage> tree(int page) throws IOException;

  /** Empty unless the page is such a leaf. An index's entries must each end in an integer. */
  Optional<PlainLeaf> plainLeaf(int page) throws IOException;

  /** The page as it is in the file. */
  byte[] bytes(int page) throws IOException;

  /** The cells that lie whole on a table leaf whose page header is gone, found by trying. */
  Optional<TreePage> carve(int page) throws IOException;

  /** The page's first four bytes, which link an overflow chain; -1 if the page is not all there. */
  int link(int page) throws IOException;

  /** Empty if the page cannot be a trunk of the freelist. */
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
