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
  record Candidate(BtreeScan tree, CellOrderCheck orderCheck, Key first, Key last) {
    boolean overlapsGap() {
      return tree.ordered()
          ? tree.spans.firstOverlapping(first, last).isPresent()
          : !tree.gaps.isEmpty();
    }

    /** Whether the place where it would go is one where the tree has lost no more than a leaf. */
    boolean replacesLostLeaf() {
      return tree.ordered()
          && tree.spans.firstOverlapping(first, last).stream()
              .flatMap(span -> span.gaps.stream())
              .allMatch(
                  gap -> gap.depth() == tree.leafDepth && gap.kind() != KeyGap.Kind.MISPLACED);
    }
  }

  private interface Criterion {
    boolean isMetBy(Candidate candidate) throws IOException;
  }

  private final List<BtreeScan> trees;
  private final List<BtreeScan> treesWithGaps;
  private final IndexCrossCheck crossCheck;
  private final Map<String, Long> autoincrementCounters;
  private final Map<Integer, BtreeScan> pointedAtBy = new HashMap<>();
  private final int[] parents;
  private final Map<Integer, BtreeScan> ownersByParent = new HashMap<>();

  /** {@code counters} are the AUTOINCREMENT tables' highest rowids. */
  OrphanOwnerResolver(
      List<BtreeScan> trees,
      IndexCrossCheck crossCheck,
      Map<String, Long> autoincrementCounters,
      int pageCount) {
    this.trees = trees;
    this.treesWithGaps = trees.stream().filter(tree -> !tree.gaps.isEmpty()).toList();
    this.crossCheck = crossCheck;
    this.autoincrementCounters = autoincrementCounters;
    this.parents = new int[pageCount + 1];
    treesWithGaps.forEach(
        tree ->
            tree.gaps.stream()
                .filter(gap -> gap.kind() == KeyGap.Kind.MISPLACED)
                .forEach(gap -> pointedAtBy.put(gap.page(), tree)));
  }

  /** An orphaned interior page makes siblings of its children. */
  void recordChildren(TreePage interior) {
    interior
        .children()
        .filter(child -> child > 0 && child < parents.length)
        .forEach(child -> parents[child] = interior.number());
  }

  void recordOwner(int page, BtreeScan tree) {
    ownersByParent.put(parents[page] == 0 ? page : parents[page], tree);
  }

  /** The broken trees that have room for the page. */
  List<Candidate> candidatesWithGap(TreePage page) throws IOException {
    return candidatesAmong(treesWithGaps, page).stream()
        .filter(
            candidate ->
                candidate.overlapsGap() || candidate.tree.equals(pointedAtBy.get(page.number())))
        .toList();
  }

  /** Every tree whose shape the page fits. */
  List<Candidate> candidatesByShape(TreePage page) throws IOException {
    return candidatesAmong(trees, page);
  }

  /** Applies each test that some claimant passes, strongest first, until one is left. */
  List<Candidate> narrowDown(TreePage page, List<Candidate> candidates) throws IOException {
    List<Cell> cells = page.cells();
    List<Cell> sample =
        List.of(cells.get(0), cells.get(cells.size() / 2), cells.get(cells.size() - 1));
    BtreeScan siblingsOwner =
        ownersByParent.get(parents[page.number()] == 0 ? page.number() : parents[page.number()]);
    List<Criterion> criteria =
        List.of(
            c -> crossCheck.lookUp(c.tree, sample) == IndexCrossCheck.Answer.PRESENT,
            c -> crossCheck.lookUp(c.tree, sample) != IndexCrossCheck.Answer.ABSENT,
            c ->
                !c.tree.hasRowids()
                    || c.last.rowid()
                        <= autoincrementCounters.getOrDefault(c.tree.shape.name(), Long.MAX_VALUE),
            c -> c.tree.equals(siblingsOwner),
            c -> !c.tree.ordered() || !page.leaf() || !c.tree.overlaps(c.first, c.last),
            c -> !c.replacesLostLeaf(),
            c -> c.tree.fit.of(cells) == ShapeMatcher.Grade.NATURAL,
            c -> cells.stream().anyMatch(cell -> cell.columns() == c.tree.shape.fields().size()));
    List<Candidate> remaining = candidates;
    for (int i = 0; i < criteria.size() && remaining.size() > 1; i++) {
      List<Candidate> passing = new ArrayList<>();
      for (Candidate candidate : remaining) {
        if (criteria.get(i).isMetBy(candidate)) {
          passing.add(candidate);
        }
      }
      remaining = passing.isEmpty() ? remaining : passing;
    }
    return remaining;
  }

  private static List<Candidate> candidatesAmong(List<BtreeScan> among, TreePage page)
      throws IOException {
    List<Candidate> candidates = new ArrayList<>();
    for (BtreeScan tree : among) {
      if (tree.hasRowids() == page.rowids()
          && tree.fit.of(page.cells()) != ShapeMatcher.Grade.IMPOSSIBLE) {
        CellOrderCheck orderCheck = new CellOrderCheck(tree, page, null, null);
        List<Integer> trusted = orderCheck.trustedCells();
        // Under another tree's order, an index page is a jumble.
        if (!trusted.isEmpty() && (tree.hasRowids() || trusted.size() * 2 > page.cells().size())) {
          candidates.add(
              new Candidate(
                  tree,
                  orderCheck,
                  orderCheck.key(trusted.get(0)),
                  orderCheck.key(trusted.get(trusted.size() - 1))));
        }
      }
    }
    return candidates;
  }
}
