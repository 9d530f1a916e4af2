package dev.walguard.domain.salvage;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Decides whose an orphaned page is: by shape, key range, indexes, counters and siblings. */
final class OrphanOwnerResolver {
  /** A tree that the page could belong to, with the page's keys in that tree's terms. */
  record Claimant(BtreeScan tree, CellOrderCheck orderCheck, Key first, Key last) {
    boolean touchesGap() {
      return tree.ordered() ? tree.spans.touching(first, last).isPresent() : !tree.gaps.isEmpty();
    }

    /** Whether the place where it would go is one where the tree has lost no more than a leaf. */
    boolean replacesLostLeaf() {
      return tree.ordered()
          && tree.spans.touching(first, last).stream()
              .flatMap(span -> span.gaps.stream())
              .allMatch(
                  gap -> gap.depth() == tree.leafDepth && gap.kind() != KeyGap.Kind.MISPLACED);
    }
  }

  private interface Test {
    boolean holds(Claimant claimant) throws IOException;
  }

  private final List<BtreeScan> trees;
  private final List<BtreeScan> broken;
  private final IndexCrossCheck crossCheck;
  private final Map<String, Long> counters;
  private final Map<Integer, BtreeScan> pointedAtBy = new HashMap<>();
  private final int[] parents;
  private final Map<Integer, BtreeScan> familyOwners = new HashMap<>();

  /** {@code counters} are the AUTOINCREMENT tables' highest rowids. */
  OrphanOwnerResolver(
      List<BtreeScan> trees,
      IndexCrossCheck crossCheck,
      Map<String, Long> counters,
      int pageCount) {
    this.trees = trees;
    this.broken = trees.stream().filter(tree -> !tree.gaps.isEmpty()).toList();
    this.crossCheck = crossCheck;
    this.counters = counters;
    this.parents = new int[pageCount + 1];
    broken.forEach(
        tree ->
            tree.gaps.stream()
                .filter(gap -> gap.kind() == KeyGap.Kind.MISPLACED)
                .forEach(gap -> pointedAtBy.put(gap.page(), tree)));
  }

  /** An orphaned interior page makes siblings of its children. */
  void noteChildren(TreePage interior) {
    interior
        .children()
        .filter(child -> child > 0 && child < parents.length)
        .forEach(child -> parents[child] = interior.number());
  }

  void noteOwner(int page, BtreeScan tree) {
    familyOwners.put(parents[page] == 0 ? page : parents[page], tree);
  }

  /** The broken trees that have room for the page. */
  List<Claimant> withRoom(TreePage page) throws IOException {
    return fitting(broken, page).stream()
        .filter(
            claimant ->
                claimant.touchesGap() || claimant.tree.equals(pointedAtBy.get(page.number())))
        .toList();
  }

  /** Every tree whose shape the page fits. */
  List<Claimant> byShape(TreePage page) throws IOException {
    return fitting(trees, page);
  }

  /** Applies each test that some claimant passes, strongest first, until one is left. */
  List<Claimant> narrow(TreePage page, List<Claimant> claimants) throws IOException {
    List<Cell> cells = page.cells();
    List<Cell> sample =
        List.of(cells.get(0), cells.get(cells.size() / 2), cells.get(cells.size() - 1));
    BtreeScan family =
        familyOwners.get(parents[page.number()] == 0 ? page.number() : parents[page.number()]);
    List<Test> tests =
        List.of(
            c -> crossCheck.about(c.tree, sample) == IndexCrossCheck.Answer.THERE,
            c -> crossCheck.about(c.tree, sample) != IndexCrossCheck.Answer.NOT_THERE,
            c ->
                !c.tree.hasRowids()
                    || c.last.rowid() <= counters.getOrDefault(c.tree.shape.name(), Long.MAX_VALUE),
            c -> c.tree.equals(family),
            c -> !c.tree.ordered() || !page.leaf() || !c.tree.overlaps(c.first, c.last),
            c -> !c.replacesLostLeaf(),
            c -> c.tree.fit.of(cells) == ShapeMatcher.Grade.NATURAL,
            c -> cells.stream().anyMatch(cell -> cell.columns() == c.tree.shape.fields().size()));
    List<Claimant> left = claimants;
    for (int i = 0; i < tests.size() && left.size() > 1; i++) {
      List<Claimant> passing = new ArrayList<>();
      for (Claimant claimant : left) {
        if (tests.get(i).holds(claimant)) {
          passing.add(claimant);
        }
      }
      left = passing.isEmpty() ? left : passing;
    }
    return left;
  }

  private static List<Claimant> fitting(List<BtreeScan> among, TreePage page) throws IOException {
    List<Claimant> claimants = new ArrayList<>();
    for (BtreeScan tree : among) {
      if (tree.hasRowids() == page.rowids()
          && tree.fit.of(page.cells()) != ShapeMatcher.Grade.IMPOSSIBLE) {
        CellOrderCheck orderCheck = new CellOrderCheck(tree, page, null, null);
        List<Integer> believed = orderCheck.believed();
        // Under another tree's order, an index page is a jumble.
        if (!believed.isEmpty()
            && (tree.hasRowids() || believed.size() * 2 > page.cells().size())) {
          claimants.add(
              new Claimant(
                  tree,
                  orderCheck,
                  orderCheck.key(believed.get(0)),
                  orderCheck.key(believed.get(believed.size() - 1))));
        }
      }
    }
    return claimants;
  }
}
