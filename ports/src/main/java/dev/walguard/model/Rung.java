package dev.walguard.model;

import java.util.Locale;

/** The steps of a repair. Later releases may add more. */
public enum Rung {
  /**
   * Take a WAL or journal that is damaged, or belongs to other content, away from the database, and
   * keep it.
   */
  SET_WAL_ASIDE,
  /** Write the header anew, from what the pages show. */
  MEND_HEADER,
  /** Remove schema rows that are doubled or that SQLite cannot load. */
  MEND_SCHEMA,
  /** Index a full-text table's content anew. */
  REBUILD_FULL_TEXT,
  /** Build an R-tree anew from its leaves. */
  REBUILD_RTREE,
  /** Build indexes anew from tables that are known to be sound. */
  REINDEX,
  /** Move rows that break a table's own rules to a side table. */
  ENFORCE_RULES,
  /** Write every record into a new file. */
  REBUILD_FILE,
  /** The same, with the rows that can be found on and around damaged pages. */
  SALVAGE,
  /** Take the database out from behind other bytes, or reverse a conversion of its line ends. */
  EXTRACT,
  /** Give every page the checksum that SQLite's checksum VFS expects. */
  REWRITE_CHECKSUMS;

  /** The name in reports and JSON, such as {@code mend_header}. */
  public String code() {
    return name().toLowerCase(Locale.ROOT);
  }
}
