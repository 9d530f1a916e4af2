package dev.walguard.domain.recording;

import dev.walguard.domain.rot.PageContents;
import dev.walguard.domain.rot.PageHasher;
import dev.walguard.ports.history.WalCommits;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One step from the last recorded state of a database to a later one.
 *
 * @param pages the pages that may have changed, in ascending order. Every added page is among them
 * @param before gives a page's last recorded content; null where that is gone
 * @param end the place in the WAL of the later state
 */
@SuppressWarnings(
    "ArrayRecordComponent") // Changes are never compared, and one can have millions of pages.
record Change(
    Kind kind,
    int pageSize,
    int pageCount,
    int[] pages,
    PageContents.Source after,
    RecordedPages before,
    WalCommits.Position end) {
  /** How the later state came about. */
  enum Kind {
    COMMIT,
    /** By commits that were missed. */
    GAP,
    /** By a restore, a repair or another file. */
    BRANCH,
    /** By damage to pages that the next commit rewrites. */
    DAMAGE
  }

  /** The pages of the last recorded state. */
  interface RecordedPages {
    RecordedPages GONE = page -> null;

    byte @Nullable [] page(int number) throws IOException;
  }

  /**
   * Returns these pages, with those that a database has gained, and without those that it has lost
   * and the lock page.
   */
  static int[] pagesOf(IntStream written, int pageSize, int oldCount, int newCount) {
    int lockPage = PageHasher.lockPage(pageSize);
    int[] pages =
        (newCount > oldCount
                ? IntStream.concat(written, IntStream.rangeClosed(oldCount + 1, newCount))
                : written)
            .toArray();
    Arrays.sort(pages);
    int count = 0;
    for (int page : pages) {
      if (page <= newCount && page != lockPage && (count == 0 || pages[count - 1] != page)) {
        pages[count++] = page;
      }
    }
    return count == pages.length ? pages : Arrays.copyOf(pages, count);
  }
}
