package dev.walguard.model;

import java.util.Locale;

/**
 * A step of a repair. The steps are the rungs of the "repair ladder": walguard tries the least
 * invasive steps that fit the damage, and goes on to more invasive ones only if those do not help.
 * {@link RepairReport#rungs} lists the steps that were used. Later releases may add more.
 */
public enum Rung {
  /**
   * Move a WAL or journal that is damaged, or belongs to other content, away from the database, and
   * keep it.
   */
  SET_WAL_ASIDE,
  /** Write a new database header, with values that are inferred from the pages. */
  MEND_HEADER,
  /** Remove schema rows that are duplicates, or that SQLite cannot load. */
  MEND_SCHEMA,
  /** Rebuild a full-text index from its table's content. */
  REBUILD_FULL_TEXT,
  /** Rebuild an R-tree from its leaves. */
  REBUILD_RTREE,
  /** Rebuild indexes from tables that are known to be sound. */
  REINDEX,
  /** Move rows that violate their table's constraints to a side table. */
  ENFORCE_RULES,
  /** Write every record into a new file. */
  REBUILD_FILE,
  /** Write a new file, including the rows that can be found on and around damaged pages. */
  SALVAGE,
  /**
   * Extract the database from a file that has other bytes before it, or reverse a conversion of its
   * line ends.
   */
  EXTRACT,
  /** Give every page the checksum that SQLite's checksum VFS expects. */
  REWRITE_CHECKSUMS,
  /** Take damaged pages from the database's history. It is tried before all other steps. */
  RESTORE_PAGES;

  /** The name in reports and JSON, such as {@code mend_header}. */
  public String code() {
    return name().toLowerCase(Locale.ROOT);
  }
}
