package dev.walguard.ports.history;

import java.util.List;
import java.util.Map;

/**
 * Describes one segment: either a run of commits, or one part of a full image.
 *
 * @param history the id of the history that it belongs to
 * @param before the hash of the database before its first commit; {@link Hash#NONE} in an image
 * @param commits its commits, whose numbers follow each other; in an image, only the image's commit
 * @param rows in the last part of an image, the number of rows in each table
 * @param pages in a part of an image, the pages that it has
 */
public record SegmentIndex(
    String history,
    Hash before,
    List<CommitRecord> commits,
    Map<String, Long> rows,
    List<PageRun> pages) {
  /** Pages whose numbers follow each other, with both ends included. */
  public record PageRun(int first, int last) {}

  /** A reader refuses a segment with more commits, or that names tables more often. */
  public static final int MAX_COMMITS = 50_000;

  public static final int MAX_TABLE_MENTIONS = 1_000_000;

  public CommitRecord first() {
    return commits.get(0);
  }

  public CommitRecord last() {
    return commits.get(commits.size() - 1);
  }
}
