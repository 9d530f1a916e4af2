package dev.walguard.ports.format;

import dev.walguard.ports.fs.LockRange;

/** How a database file is divided into pages, and which pages hold no data. */
public record Geometry(int pageSize, int reservedBytes, boolean autoVacuum) {
  public static boolean isPageSize(long size) {
    return size >= 512 && size <= 65536 && Long.bitCount(size) == 1;
  }

  public int usable() {
    return pageSize - reservedBytes;
  }

  /** The page that holds SQLite's lock bytes, and never data. */
  public int lockPage() {
    return (int) (LockRange.DATABASE.start() / pageSize) + 1;
  }

  /** The pointer-map page that describes this page, from page 2 on. */
  public int mapPageOf(int page) {
    int span = usable() / 5 + 1;
    int map = (page - 2) / span * span + 2;
    return map == lockPage() ? map + 1 : map;
  }

  /** Whether the page is kept for locks or for the pointer map. */
  public boolean isSpecial(int page) {
    return page == lockPage() || (autoVacuum && page > 1 && mapPageOf(page) == page);
  }
}
