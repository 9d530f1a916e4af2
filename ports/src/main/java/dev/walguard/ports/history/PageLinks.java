package dev.walguard.ports.history;

import dev.walguard.ports.format.Geometry;
import java.util.function.IntConsumer;

/**
 * Reads from a page's bytes which other pages it points to. A damaged page gives wrong numbers, but
 * no error.
 */
public interface PageLinks {
  /**
   * Reports the children and first overflow pages of a b-tree page, or the successor of an overflow
   * page.
   */
  void links(byte[] page, int number, Geometry geometry, IntConsumer link);

  /** Reports the free pages that a trunk page of the freelist names, and returns the next trunk. */
  int freePages(byte[] trunk, Geometry geometry, IntConsumer free);

  /** How many rows or index entries the page holds itself. */
  int rows(byte[] page, int number);
}
