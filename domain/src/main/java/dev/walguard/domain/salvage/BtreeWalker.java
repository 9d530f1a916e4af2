package dev.walguard.domain.salvage;

import dev.walguard.model.Progress;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.PlainLeaf;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows one tree down from its root, believing no pointer whose page does not bear it out. */
final class BtreeWalker {
  /** Twice the depth that SQLite itself can follow. */
  private static final int DEEPEST = 40;

  private final Pages pages;
  private final PageOwnership claims;
  private final BtreeScan tree;
  private final Progress progress;
  private final BitSet misfits = new BitSet();

  /** The page at each depth above the one being visited. */
  private final int[] path = new int[DEEPEST + 1];

  private boolean anyLeafFits;
  private int visited;

  BtreeWalker(Pages pages, PageOwnership claims, BtreeScan tree, Progress progress) {
    this.pages = pages;
    this.claims = claims;
    this.tree = tree;
    this.progress = progress;
  }

  /**
   * Returns the leaves that hold some other table's rows. If no leaf fits, it is the table's
   * definition that was changed, and they are all its own.
   */
  BitSet run() throws IOException {
    if (tree.root == 0) {
      tree.gaps.add(new KeyGap(null, null, 0, 0, KeyGap.Kind.ROOTLESS));
    } else {
      visit(tree.root, null, null, 0);
    }
    tree.spans = new KeyGapIndex(tree.gaps, tree.order);
    return anyLeafFits ? misfits : new BitSet();
  }

  private void visit(int number, @Nullable Key after, @Nullable Key upTo, int depth)
      throws IOException {
    if (++visited % 256 == 0) {
      progress.step("reading pages", number, pages.count());
    }
    PlainLeaf plain = pages.plainLeaf(number).orElse(null);
    if (plain != null && fits(plain, after, upTo) && depth <= DEEPEST && claim(number, depth)) {
      noteLeaf(number, depth, true);
      claims.placeWhole(tree, number, plain);
      return;
    }
    TreePage page = pages.tree(number).filter(found -> hasContent(found, depth)).orElse(null);
    if (page == null) {
      tree.gaps.add(new KeyGap(after, upTo, number, depth, KeyGap.Kind.UNREADABLE));
      return;
    }

    CellOrderCheck orderCheck =
        page.rowids() == tree.hasRowids() ? new CellOrderCheck(tree, page, after, upTo) : null;
    if (orderCheck == null
        || orderCheck.outOfBounds()
        || depth > DEEPEST
        || !claim(number, depth)) {
      tree.gaps.add(new KeyGap(after, upTo, number, depth, KeyGap.Kind.MISPLACED));
      return;
    }
    tree.untidy |= !page.tidy() || orderCheck.swapped();
    int doubtful = tree.aside.size();
    if (page.leaf()) {
      noteLeaf(number, depth, tree.fit.anyPossible(page.cells()));
      claims.place(tree, page, orderCheck, orderCheck.believed(), tree.reached::add);
      claims.setDoubtfulAside(tree, page, orderCheck);
    } else {
      interior(page, orderCheck, after, upTo, depth);
    }
    boolean ownDoubts =
        tree.aside.subList(doubtful, tree.aside.size()).stream()
            .anyMatch(aside -> aside.page() == number);
    if (ownDoubts
        || page.damagedCells() > 0
        || orderCheck.believed().size() < page.cells().size()) {
      tree.gaps.add(
          new KeyGap(
              after,
              upTo,
              number,
              depth,
              page.damagedCells() > 0 ? KeyGap.Kind.CELLS : KeyGap.Kind.ROWS));
    }
  }

  private static boolean hasContent(TreePage page, int depth) {
    return !page.cells().isEmpty()
        || (page.damagedCells() == 0
            && (page.leaf() ? depth == 0 && page.tidy() : page.number() == 1));
  }

  private boolean claim(int page, int depth) throws IOException {
    int owner = claims.owner(page);
    if (owner != 0 && owner != tree.id) {
      claims.contested.set(page);
    }
    if (owner != 0 || !claims.admits(tree, page, depth == 0 ? 0 : path[depth - 1])) {
      return false;
    }
    claims.claim(page, tree.id);
    path[depth] = page;
    return true;
  }

  /** Nearly every page is such a one, and needs none of the care that the others get. */
  private boolean fits(PlainLeaf leaf, @Nullable Key after, @Nullable Key upTo) throws IOException {
    BtreeScan table = tree.table;
    boolean knownByRowid =
        leaf.rowids() ? tree.hasRowids() : tree.isIndex() && table != null && table.hasRowids();
    return knownByRowid
        && tree.fit.isPossible(leaf.first())
        && (after == null || after.rowid() < leaf.rowid(0))
        && (upTo == null || leaf.rowid(leaf.cells() - 1) <= upTo.rowid());
  }

  private void noteLeaf(int page, int depth, boolean fits) {
    if (tree.leafDepth >= 0 && tree.leafDepth != depth && !tree.uneven) {
      // Some pointer skips a level, and so leaves out its page's other children.
      tree.uneven = true;
      tree.gaps.add(new KeyGap(null, null, page, 0, KeyGap.Kind.MISPLACED));
    }
    tree.leafDepth = depth;
    if (fits) {
      anyLeafFits = true;
    } else {
      misfits.set(page);
    }
  }

  private void interior(
      TreePage page, CellOrderCheck orderCheck, @Nullable Key after, @Nullable Key upTo, int depth)
      throws IOException {
    Key below = after;
    for (int index : orderCheck.believed()) {
      Key divider = tree.ordered() ? orderCheck.key(index) : null;
      visit(page.cells().get(index).child(), below, divider, depth + 1);
      if (!tree.hasRowids()) {
        claims.place(tree, page, orderCheck, List.of(index), tree.reached::add);
      }
      below = divider;
    }
    visit(page.rightChild(), below, upTo, depth + 1);
    if (!tree.hasRowids()) {
      claims.setDoubtfulAside(tree, page, orderCheck);
    }
  }
}
