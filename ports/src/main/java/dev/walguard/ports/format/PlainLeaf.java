package dev.walguard.ports.format;

import java.io.IOException;

/**
 * An undamaged b-tree leaf: every byte is accounted for, no cell overflows, and the rowids are in
 * order. It gives a tree walk what it needs without creating an object for each cell.
 */
public interface PlainLeaf {
  /** Whether this is a leaf of a table with rowids, and not of an index. */
  boolean rowids();

  /** The number of cells, which is at least one. */
  int cells();

  /** A row's rowid, or the integer that ends an index entry. */
  long rowid(int cell);

  int size(int cell);

  /** The CRC-32C of the record. */
  long checksum(int cell);

  Cell first() throws IOException;
}
