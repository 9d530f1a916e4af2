package dev.walguard.domain.changes;

import dev.walguard.domain.history.CommitPages;
import dev.walguard.domain.rot.PageContents;
import dev.walguard.ports.engine.RowComparer;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.Pages;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the parts of a table that may differ between two recorded states, from the pages that
 * differ. A row can have changed only if its leaf has changed, has joined or left the table, or
 * leads to an overflow page that was rewritten in place.
 */
final class ChangedLeaves {
  /** From this many pages on, an overflow page can start like a b-tree page. */
  private static final int AMBIGUOUS_PAGE_COUNT = 1 << 25;

  /** One state's pages. */
  record State(CommitPages content, Pages pages, FileHeader header) {
    /** Makes these pages of a b-tree readable for SQLite, with their overflow pages. */
    void keep(Collection<Integer> treePages) throws IOException {
      Geometry geometry = pages.geometry();
      for (int page : treePages) {
        content.keep(page);
        for (int overflow : TreeOutline.overflowOf(pages, page)) {
          content.keep(overflow);
          if (geometry.autoVacuum()) {
            // SQLite asks the pointer map whether the next page continues the chain.
            content.keep(geometry.mapPageOf(overflow + 1));
          }
        }
      }
    }
  }

  /** The pages of one b-tree that may hold changed rows, in each state. */
  record Parts(
      TreeOutline before, TreeOutline after, List<Integer> ofBefore, List<Integer> ofAfter) {
    boolean isEmpty() {
      return ofBefore.isEmpty() && ofAfter.isEmpty();
    }
  }

  private final State before;
  private final State after;
  private final BitSet changed = new BitSet();
  private final BitSet rewrittenOverflow = new BitSet();

  ChangedLeaves(State before, State after, BitSet mayDiffer) throws IOException {
    this.before = before;
    this.after = after;
    int shared = Math.min(before.pages.count(), after.pages.count());
    for (int page = mayDiffer.nextSetBit(1); page >= 0; page = mayDiffer.nextSetBit(page + 1)) {
      if (page > shared) {
        changed.set(page);
        continue;
      }
      byte[] old = before.content.page(page);
      byte[] now = after.content.page(page);
      changed.set(page, !Arrays.equals(old, now));
      boolean mayBeOverflow =
          shared >= AMBIGUOUS_PAGE_COUNT
              || !(PageContents.isTreePage(old) || PageContents.isTreePage(now));
      rewrittenOverflow.set(
          page,
          changed.get(page)
              && page > 1
              && mayBeOverflow
              && !after.pages.geometry().isSpecial(page));
    }
    for (State state : rewrittenOverflow.isEmpty() ? List.<State>of() : List.of(before, after)) {
      clearFreePages(state);
    }
  }

  /**
   * With {@code mayHaveChanged} unset, the table is known to own none of the rewritten overflow
   * pages.
   */
  Parts of(int rootBefore, int rootAfter, boolean mayHaveChanged) throws IOException {
    TreeOutline old = TreeOutline.of(before.pages, rootBefore);
    TreeOutline now = TreeOutline.of(after.pages, rootAfter);
    BitSet unchanged = withRows(old);
    unchanged.and(withRows(now));
    unchanged.andNot(changed);
    List<Integer> candidates =
        withRows(now).stream().boxed().sorted(Comparator.comparing(unchanged::get)).toList();
    // The changed pages come first, because they usually account for all rewritten overflow pages.
    for (int page : mayHaveChanged ? candidates : List.<Integer>of()) {
      if (rewrittenOverflow.isEmpty()) {
        break;
      }
      for (int overflow : TreeOutline.overflowOf(after.pages, page)) {
        if (rewrittenOverflow.get(overflow)) {
          rewrittenOverflow.clear(overflow);
          unchanged.clear(page);
        }
      }
    }
    return new Parts(old, now, without(old, unchanged), without(now, unchanged));
  }

  /** Turns some leaves of a table with rowids into the ranges of their rows. */
  static List<RowComparer.RowidRange> rowids(State state, TreeOutline table, List<Integer> leaves)
      throws IOException {
    Set<Integer> chosen = new HashSet<>(leaves);
    Deque<RowComparer.RowidRange> ranges = new ArrayDeque<>();
    boolean continues = false;
    for (int leaf : table.leaves()) {
      List<Cell> cells =
          chosen.contains(leaf) ? TreeOutline.decode(state.pages, leaf).cells() : List.of();
      if (!cells.isEmpty()) {
        long first = continues ? ranges.removeLast().first() : cells.get(0).rowid();
        ranges.add(new RowComparer.RowidRange(first, cells.get(cells.size() - 1).rowid()));
      }
      continues = !cells.isEmpty();
    }
    return List.copyOf(ranges);
  }

  /** A table without rowids has rows on its interior pages too. */
  private static List<Integer> pagesWithRows(TreeOutline tree) {
    return tree.rowids() ? tree.leaves() : tree.all();
  }

  private static BitSet withRows(TreeOutline tree) {
    BitSet pages = new BitSet();
    pagesWithRows(tree).stream().filter(page -> page > 0).forEach(pages::set);
    return pages;
  }

  private static List<Integer> without(TreeOutline tree, BitSet unchanged) {
    return pagesWithRows(tree).stream().filter(page -> page < 0 || !unchanged.get(page)).toList();
  }

  private void clearFreePages(State state) throws IOException {
    int trunk = state.header.firstTrunk();
    for (int left = state.pages.count(); trunk > 0 && left > 0; left--) {
      Pages.Trunk found = state.pages.trunk(trunk).orElse(new Pages.Trunk(0, List.of()));
      rewrittenOverflow.clear(trunk);
      found.leaves().stream().filter(page -> page > 0).forEach(rewrittenOverflow::clear);
      trunk = found.next();
    }
  }
}
