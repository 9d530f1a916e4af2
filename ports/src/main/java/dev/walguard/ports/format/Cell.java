package dev.walguard.ports.format;

import java.io.IOException;
import java.util.OptionalLong;

/** A well-formed cell of a b-tree page. On a table's interior page it has no record. */
public interface Cell extends Row {
  /** The page to its left; zero on a leaf. */
  int child();

  int firstOverflowPage();

  /** How many overflow pages a record of this size needs. */
  int overflowPages();

  /**
   * The number of values in the record; zero if a broken overflow chain cuts off the record's
   * header.
   */
  int columns();

  SqlValue.Storage storage(int column);

  /** The last value if it is an integer, as the rowid in an index entry is. */
  OptionalLong lastInteger() throws IOException;

  /**
   * Whether the cell borders on damaged bytes, so that the damage may have begun inside the cell.
   */
  boolean besideDamage();
}
