package dev.walguard.ports.history;

import java.time.Instant;
import java.util.List;

/**
 * What a history says about one commit, apart from its pages.
 *
 * @param number its id. A history numbers its commits from 1, across all branches
 * @param branch how often the content had been restored or replaced by then, plus one
 * @param gap whether it stands for commits that were missed
 * @param imageOnly whether its pages are stored only as a full image, and not as changes
 * @param entries how many pages its segment stores for it
 * @param hash the hash of the whole database after it
 * @param tables the tables that it changed
 */
public record CommitRecord(
    long number,
    int branch,
    Instant time,
    boolean gap,
    boolean imageOnly,
    int pageSize,
    int pageCount,
    int entries,
    Hash hash,
    List<String> tables,
    Origin origin) {
  /** The state of a history that has no commit yet. */
  public static final CommitRecord NONE =
      new CommitRecord(
          0,
          1,
          Instant.EPOCH,
          /* gap= */ false,
          /* imageOnly= */ true,
          0,
          0,
          0,
          Hash.NONE,
          List.of(),
          Origin.UNKNOWN);

  /**
   * Where a commit's content came from.
   *
   * @param salts the salts of the WAL in which it ends; zero if there was none
   * @param frames how many frames of that WAL it includes
   * @param damage whether it is no commit, but damaged pages that the next commit builds on
   * @param firstDamage the number of the first such entry that had not been reverted by then; zero
   *     if there was none
   */
  public record Origin(long salts, long frames, boolean damage, long firstDamage) {
    public static final Origin UNKNOWN = new Origin(0, 0, /* damage= */ false, 0);
  }

  /** The size of the database after the commit. */
  public long bytes() {
    return (long) pageSize * pageCount;
  }

  /** Returns this commit, for a segment that stores this many pages of it. */
  public CommitRecord withEntries(int count) {
    return new CommitRecord(
        number, branch, time, gap, imageOnly, pageSize, pageCount, count, hash, tables, origin);
  }
}
