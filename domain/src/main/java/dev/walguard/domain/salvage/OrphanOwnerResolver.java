package dev.walguard.domain.salvage;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Works out which table or index an orphaned b-tree page belongs to. The evidence is the shape of
 * its rows, its key range, the indexes, the AUTOINCREMENT counters, and the owner of its sibling
 * pages.
 */
final class OrphanOwnerResolver {
  /**
   * A tree that the page could belong to, with the page's first and last key as that tree would
   * read them.
   */
  record Candidate(BtreeScan tree, CellOrderCheck orderCheck, RecordKey first, RecordKey last) {
    boolean overlapsGap() {
      return tree.isSearchable()
          ? tree.gapIndex.firstOverlapping(first, last).isPresent()
          : !tree.gaps.isEmpty();
    }

    /**
     * Whether the tree has lost only leaves in the page's key range. Those leaves were damaged
     * where they are, so an orphan is less likely to belong here than in a tree that lost an
     * interior page or a pointer.
     */
    boolean replacesLostLeaf() {
      return tree.isSearchable()
          && tree.gapIndex.firstOverlapping(first, last).stream()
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

  /** The tree that points to a page but rejected it as misplaced, by page number. */
  private final Map<Integer, BtreeScan> pointedAtBy = new HashMap<>();

  /** The orphaned interior page that points to each page, or zero. */
  private final int[] parents;

  /**
   * The tree that got one of a parent's children. A page without a known parent is listed under its
   * own number.
   */
  private final Map<Integer, BtreeScan> ownersByParent = new HashMap<>();

  /**
   * Creates a resolver for the trees of one file.
   *
   * @param autoincrementCounters the highest rowid that each AUTOINCREMENT table has used, by table
   *     name
   */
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

  /**
   * Records the children of an orphaned interior page as siblings, which probably have the same
   * owner.
   */
  void recordChildren(TreePage interior) {
    interior
        .children()
        .filter(child -> child > 0 && child < parents.length)
        .forEach(child -> parents[child] = interior.number());
  }

  void recordOwner(int page, BtreeScan tree) {
    ownersByParent.put(parents[page] == 0 ? page : parents[page], tree);
  }

  /**
   * Returns the damaged trees whose shape the page matches, and that have a gap at its keys or a
   * pointer to it.
   */
  List<Candidate> candidatesWithGap(TreePage page) throws IOException {
    return candidatesAmong(treesWithGaps, page).stream()
        .filter(
            candidate ->
                candidate.overlapsGap() || candidate.tree.equals(pointedAtBy.get(page.number())))
        .toList();
  }

  /** Returns every tree whose shape the page matches. */
  List<Candidate> candidatesByShape(TreePage page) throws IOException {
    return candidatesAmong(trees, page);
  }

  /**
   * Filters the candidates by each criterion in turn, strongest first, until one is left. A
   * criterion that no candidate meets is skipped.
   */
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
            c -> !c.tree.isSearchable() || !page.leaf() || !c.tree.overlaps(c.first, c.last),
            c -> !c.replacesLostLeaf(),
            c -> c.tree.shapeMatcher.grade(cells) == ShapeMatcher.Grade.NATURAL,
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
          && tree.shapeMatcher.grade(page.cells()) != ShapeMatcher.Grade.IMPOSSIBLE) {
        CellOrderCheck orderCheck = new CellOrderCheck(tree, page, null, null);
        List<Integer> trusted = orderCheck.trustedCells();
        // Under another tree's key order, most cells of a page without rowids are out of order.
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
