package dev.walguard.domain.salvage;

import dev.walguard.model.Progress;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Walks one b-tree of a damaged file from its root, and records the rows and gaps that it finds in
 * a {@link BtreeScan}.
 *
 * <p>A child pointer is followed only if the child is the right kind of page, its keys lie within
 * the bounds that the parent gives, and no tree owns it yet. The bounds are passed down as {@code
 * after} (exclusive) and {@code upTo} (inclusive), where null means unbounded.
 */
final class BtreeWalker {
  /** Twice the depth of the deepest b-tree that SQLite itself can read. */
  private static final int MAX_DEPTH = 40;

  /** A tree with fewer plain leaves is not worth starting a thread for. */
  private static final int LEAVES_BEFORE_PREFETCH = 256;

  private final Pages pages;
  private final Optional<LeafPrefetch.Reader> secondReader;
  private final PageOwnership ownership;
  private final BtreeScan tree;
  private final Progress progress;
  private final BitSet mismatchedLeaves = new BitSet();

  /** The numbers of the current page's ancestors, indexed by depth. */
  private final int[] path = new int[MAX_DEPTH + 1];

  private boolean anyLeafMatchesLayout;
  private int pagesVisited;
  private int plainLeaves;
  private Optional<LeafPrefetch> prefetch = Optional.empty();

  BtreeWalker(
      Pages pages,
      Optional<LeafPrefetch.Reader> secondReader,
      PageOwnership ownership,
      BtreeScan tree,
      Progress progress) {
    this.secondReader = secondReader;
    this.pages = pages;
    this.ownership = ownership;
    this.tree = tree;
    this.progress = progress;
  }

  /**
   * Walks the tree, and returns the leaves whose rows do not match its shape and so belong to
   * another table. If no leaf matches, the result is empty: then the table's definition has
   * changed, and all the leaves are its own.
   */
  BitSet run() throws IOException {
    if (tree.root == 0) {
      tree.gaps.add(new KeyGap(null, null, 0, 0, KeyGap.Kind.ROOTLESS));
    } else {
      try {
        visit(tree.root, null, null, 0);
      } finally {
        prefetch.ifPresent(LeafPrefetch::close);
      }
    }
    tree.gapIndex = new KeyGapIndex(tree.gaps, tree.order);
    return anyLeafMatchesLayout ? mismatchedLeaves : new BitSet();
  }

  private void visit(int pageNumber, @Nullable RecordKey after, @Nullable RecordKey upTo, int depth)
      throws IOException {
    if (++pagesVisited % 256 == 0) {
      progress.step("reading pages", pageNumber, pages.count());
    }
    LeafSummary plainLeaf = summarize(pageNumber).orElse(null);
    if (plainLeaf != null
        && plainLeaf.isWithin(after, upTo)
        && depth <= MAX_DEPTH
        && tryClaim(pageNumber, depth)) {
      recordLeaf(pageNumber, depth, /* matchesLayout= */ true);
      plainLeaf.addTo(tree, pageNumber);
      return;
    }
    TreePage page = pages.tree(pageNumber).filter(found -> hasContent(found, depth)).orElse(null);
    if (page == null) {
      tree.gaps.add(new KeyGap(after, upTo, pageNumber, depth, KeyGap.Kind.UNREADABLE));
      return;
    }

    CellOrderCheck orderCheck =
        page.rowids() == tree.hasRowids() ? new CellOrderCheck(tree, page, after, upTo) : null;
    if (orderCheck == null
        || orderCheck.isOutOfBounds()
        || depth > MAX_DEPTH
        || !tryClaim(pageNumber, depth)) {
      tree.gaps.add(new KeyGap(after, upTo, pageNumber, depth, KeyGap.Kind.MISPLACED));
      return;
    }
    tree.untidy |= !page.tidy() || orderCheck.hasSwappedPair();
    int setAsideBefore = tree.setAside.size();
    if (page.leaf()) {
      recordLeaf(pageNumber, depth, tree.shapeMatcher.anyPossible(page.cells()));
      ownership.addCells(tree, page, orderCheck, orderCheck.trustedCells(), tree.reached::add);
      ownership.setAsideUntrustedCells(tree, page, orderCheck);
    } else {
      visitInterior(page, orderCheck, after, upTo, depth);
    }
    boolean hasSetAsideCells =
        tree.setAside.subList(setAsideBefore, tree.setAside.size()).stream()
            .anyMatch(aside -> aside.page() == pageNumber);
    if (hasSetAsideCells
        || page.damagedCells() > 0
        || orderCheck.trustedCells().size() < page.cells().size()) {
      tree.gaps.add(
          new KeyGap(
              after,
              upTo,
              pageNumber,
              depth,
              page.damagedCells() > 0 ? KeyGap.Kind.DAMAGED_CELLS : KeyGap.Kind.DOUBTFUL_ROWS));
    }
  }

  /**
   * Whether the page has cells, or may validly have none. Only a root leaf may be empty, and only
   * page 1 may be an interior page with nothing but a right child.
   */
  private static boolean hasContent(TreePage page, int depth) {
    return !page.cells().isEmpty()
        || (page.damagedCells() == 0
            && (page.leaf() ? depth == 0 && page.tidy() : page.number() == 1));
  }

  /**
   * Makes this tree the page's owner, unless the page has an owner or is withheld. A page that
   * another tree owns is marked to be withheld in the next pass.
   */
  private boolean tryClaim(int page, int depth) throws IOException {
    int owner = ownership.owner(page);
    if (owner != 0 && owner != tree.id) {
      ownership.toWithhold.set(page);
    }
    if (owner != 0 || !ownership.requestTreePage(tree, page, depth == 0 ? 0 : path[depth - 1])) {
      return false;
    }
    ownership.claim(page, tree.id);
    path[depth] = page;
    return true;
  }

  /** Returns the page's summary if it is a plain leaf of the tree's kind and shape. */
  private Optional<LeafSummary> summarize(int page) throws IOException {
    Optional<LeafSummary> summary = prefetch.flatMap(running -> running.take(page));
    if (summary.isEmpty()) {
      summary = LeafSummary.of(tree, pages, page);
    }
    if (summary.isPresent() && ++plainLeaves == LEAVES_BEFORE_PREFETCH) {
      prefetch = secondReader.map(reader -> new LeafPrefetch(reader, tree));
    }
    return summary;
  }

  private void recordLeaf(int page, int depth, boolean matchesLayout) {
    if (tree.leafDepth >= 0 && tree.leafDepth != depth && !tree.unevenLeafDepth) {
      // Some pointer skips a level, so the other children of the skipped page are missing. It is
      // not known which pointer, so the gap covers all keys.
      tree.unevenLeafDepth = true;
      tree.gaps.add(new KeyGap(null, null, page, 0, KeyGap.Kind.MISPLACED));
    }
    tree.leafDepth = depth;
    if (matchesLayout) {
      anyLeafMatchesLayout = true;
    } else {
      mismatchedLeaves.set(page);
    }
  }

  private void visitInterior(
      TreePage page,
      CellOrderCheck orderCheck,
      @Nullable RecordKey after,
      @Nullable RecordKey upTo,
      int depth)
      throws IOException {
    RecordKey lowerBound = after;
    for (int index : orderCheck.trustedCells()) {
      RecordKey divider = tree.isSearchable() ? orderCheck.key(index) : null;
      visit(page.cells().get(index).child(), lowerBound, divider, depth + 1);
      if (!tree.hasRowids()) {
        ownership.addCells(tree, page, orderCheck, List.of(index), tree.reached::add);
      }
      lowerBound = divider;
    }
    visit(page.rightChild(), lowerBound, upTo, depth + 1);
    if (!tree.hasRowids()) {
      ownership.setAsideUntrustedCells(tree, page, orderCheck);
    }
  }
}
