package dev.walguard.ports.format;

import java.io.IOException;

/**
 * A leaf with nothing wrong or unusual about it: every byte accounted for, no overflow chains, and
 * rowids in order. It says what a walk needs without an object for each cell.
 */
public interface PlainLeaf {
  /** Whether it is of the kind that tables with rowids use. */
  boolean rowids();

  /** At least one. */
  int cells();

  /** A row's rowid, or the integer that ends an index entry. */
  long rowid(int cell);

  int size(int cell);

  /** The CRC-32C of the record. */
  long checksum(int cell);

  Cell first() throws IOException;
}
