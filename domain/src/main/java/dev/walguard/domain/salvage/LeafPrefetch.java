package dev.walguard.domain.salvage;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.runtime.Workers;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Summarizes the leaves of a large b-tree on another thread, from the tree's right end, until it
 * meets the {@link BtreeWalker}, which comes from the left.
 *
 * <p>The prefetch decides nothing. A summary depends only on the page and the tree, so the walk has
 * the same result however far the prefetch gets, and whichever damaged pointers the prefetch
 * follows.
 */
final class LeafPrefetch implements AutoCloseable {
  /** The most pages that are read, which limits the summaries to about 6 MB. */
  private static final int MAX_PAGES = 1 << 16;

  /**
   * The means to read a file on another thread.
   *
   * @param pages a reader of the file that no other thread uses
   */
  record Reader(Workers workers, Pages pages) {}

  private final BtreeScan tree;
  private final Pages pages;
  private final Map<Integer, LeafSummary> summaries = new ConcurrentHashMap<>();
  private final Workers.Pending<Boolean> worker;
  private volatile boolean stopped;

  LeafPrefetch(Reader reader, BtreeScan tree) {
    this.tree = tree;
    this.pages = reader.pages();
    // A failure to read is dropped, because the walk meets it too if it needs that page.
    this.worker = reader.workers().start(this::summarizeFromTheEnd);
  }

  /**
   * Returns the page's summary if it is ready. The walk has then caught up, so the prefetch stops.
   */
  Optional<LeafSummary> take(int page) {
    Optional<LeafSummary> summary = Optional.ofNullable(summaries.remove(page));
    if (summary.isPresent()) {
      stopped = true;
    }
    return summary;
  }

  @Override
  public void close() {
    stopped = true;
    worker.close();
  }

  /**
   * Visits the subtrees from right to left. The leaves under one parent are read from left to
   * right, because that is usually their order in the file.
   */
  private boolean summarizeFromTheEnd() throws IOException {
    BitSet seen = new BitSet();
    Deque<Integer> unexpanded = new ArrayDeque<>(List.of(tree.root));
    for (int read = 0; !unexpanded.isEmpty() && !stopped && read < MAX_PAGES; ) {
      for (int child : childrenOf(unexpanded.pop())) {
        if (!stopped && child > 0 && child <= pages.count() && !seen.get(child)) {
          seen.set(child);
          read++;
          LeafSummary.of(tree, pages, child)
              .ifPresentOrElse(
                  summary -> summaries.put(child, summary), () -> unexpanded.push(child));
        }
      }
    }
    return true;
  }

  private List<Integer> childrenOf(int number) throws IOException {
    return pages
        .tree(number)
        .filter(page -> !page.leaf())
        .map(
            page ->
                Stream.concat(page.cells().stream().map(Cell::child), Stream.of(page.rightChild()))
                    .toList())
        .orElse(List.of());
  }
}
