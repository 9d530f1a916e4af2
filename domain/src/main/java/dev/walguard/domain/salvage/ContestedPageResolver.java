package dev.walguard.domain.salvage;

import dev.walguard.domain.salvage.ContestedPages.Claim;
import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which pointer is the undamaged one when several lead to the same page.
 *
 * <p>The evidence is the pointer map, the indexes, the shape of the rows and, as a last resort, the
 * page's position in the file. If none of these decides, the page stays withheld, and its rows are
 * set aside unless {@link OrphanPagePlacer} can place them.
 */
final class ContestedPageResolver {
  private static final int MAX_DEPTH = 40;

  private interface Criterion {
    boolean isMetBy(Claim claim) throws IOException;
  }

  /**
   * The two pages between which a page would lie if SQLite had allocated pages in ascending order.
   */
  private record Neighbours(int before, int after) {
    boolean surround(int page) {
      return before < page && page < after;
    }
  }

  private final PageScan pageScan;
  private final Pages pages;
  private final ContestedPages contested;
  private final IndexCrossCheck crossCheck;
  private final List<Integer> roots;
  private final List<String> namesOfRoots;
  private @Nullable BitSet unreferencedPages;

  ContestedPageResolver(PageScan pageScan, Schema schema, ContestedPages contested) {
    this.pageScan = pageScan;
    this.pages = pageScan.pages;
    this.contested = contested;
    this.crossCheck = new IndexCrossCheck(pages, pageScan.ownership);
    List<SchemaRow> trees =
        schema.entries.stream().filter(SchemaEntry::hasTree).map(SchemaEntry::row).toList();
    this.roots = trees.stream().map(SchemaRow::root).toList();
    this.namesOfRoots = trees.stream().map(SchemaRow::name).toList();
  }

  /**
   * Awards the contested pages that can be decided, and returns whether there were any. Overflow
   * chains wait until no more b-tree pages can be awarded, because the cells on those pages make
   * further claims on chains.
   */
  boolean awardPages() throws IOException {
    return award(/* chains= */ false) || award(/* chains= */ true);
  }

  private boolean award(boolean chains) throws IOException {
    boolean anyAwarded = false;
    for (Map.Entry<Integer, List<Claim>> contest : contested.undecidedClaims().entrySet()) {
      List<Claim> claims = contest.getValue();
      // A b-tree page with only one claim was withheld because its shape is wrong or it is free, so
      // it is not awarded. Nor is a page that only indexes compete for, since they can be rebuilt.
      boolean decidable =
          chains == (claims.get(0).cell() != null)
              && (chains || claims.size() > 1)
              && (claims.size() == 1 || !claims.stream().allMatch(claim -> claim.tree().isIndex()));
      Optional<Claim> winner = decidable ? chooseWinner(claims, chains) : Optional.empty();
      if (winner.isPresent()) {
        contested.award(contest.getKey(), winner.get());
        anyAwarded = true;
      }
    }
    return anyAwarded;
  }

  private Optional<Claim> chooseWinner(List<Claim> claims, boolean chains) throws IOException {
    List<Claim> remaining =
        filter(
            claims,
            claim ->
                claim.tree().id > 0
                    && (chains || shapeGrade(claim) != ShapeMatcher.Grade.IMPOSSIBLE)
                    && crossCheckAnswer(claim) != IndexCrossCheck.Answer.ABSENT);
    // For a table's overflow chain, finding the row in an index proves nothing, because the index
    // need not store the long value.
    List<Criterion> criteria =
        List.of(
            claim -> pages.parent(claim.page()).equals(OptionalInt.of(claim.parent())),
            claim ->
                (!chains || claim.tree().isIndex())
                    && crossCheckAnswer(claim) == IndexCrossCheck.Answer.PRESENT,
            claim -> !chains && shapeGrade(claim) == ShapeMatcher.Grade.NATURAL);
    for (int i = 0; i < criteria.size() && remaining.size() > 1; i++) {
      List<Claim> passing = filter(remaining, criteria.get(i));
      remaining = passing.isEmpty() ? remaining : passing;
    }
    if (remaining.size() == 2) {
      return chooseByPosition(remaining.get(0), remaining.get(1));
    }
    return remaining.size() == 1 ? Optional.of(remaining.get(0)) : Optional.empty();
  }

  /**
   * Guesses the winner from page numbers. A damaged pointer leaves its real target unreferenced,
   * and that page usually lies between the targets of the neighbouring pointers.
   */
  private Optional<Claim> chooseByPosition(Claim first, Claim second) throws IOException {
    boolean firstWins = liesInOrder(first, second);
    if (firstWins == liesInOrder(second, first)) {
      return Optional.empty();
    }
    contested.recordGuess(firstWins ? first : second, firstWins ? second : first);
    return Optional.of(firstWins ? first : second);
  }

  /**
   * Whether the page numbers ascend if the winner gets the contested page and the loser gets an
   * unreferenced one.
   */
  private boolean liesInOrder(Claim winner, Claim loser) throws IOException {
    if (!neighbours(winner).surround(winner.page())) {
      return false;
    }
    Neighbours loserNeighbours = neighbours(loser);
    int order = expectedOrder(loser, winner);
    BitSet unreferenced = unreferencedPages();
    for (int page = unreferenced.nextSetBit(Math.max(0, loserNeighbours.before));
        page >= 0 && page < loserNeighbours.after;
        page = unreferenced.nextSetBit(page + 1)) {
      boolean rightKind =
          loser.cell() == null
              ? pages
                  .tree(page)
                  .filter(found -> found.rowids() == loser.tree().hasRowids())
                  .isPresent()
              : pages.tree(page).isEmpty();
      if (rightKind && (order == 0 || order == Integer.compare(page, winner.page()))) {
        return true;
      }
    }
    return false;
  }

  /**
   * Compares two claims by which should have the lower page number. Returns 0 unless both are
   * roots, or both are overflow chains of one tree.
   */
  private int expectedOrder(Claim one, Claim other) {
    if (one.cell() != null) {
      return one.tree().equals(other.tree())
          ? Integer.compare(one.position(), other.position())
          : 0;
    }
    return one.parent() == 0 && other.parent() == 0
        ? Integer.compare(rootPosition(one), rootPosition(other))
        : 0;
  }

  private int rootPosition(Claim claim) {
    return namesOfRoots.indexOf(claim.tree().shape.name());
  }

  private Neighbours neighbours(Claim claim) throws IOException {
    if (claim.cell() != null) {
      return neighboursIn(
          contested.overflowPages(claim.tree()), claim.position(), claim.tree().root);
    }
    if (claim.parent() == 0) {
      return neighboursIn(roots, rootPosition(claim), 1);
    }
    List<Integer> children = pages.tree(claim.parent()).orElseThrow().children().boxed().toList();
    return neighboursIn(children, children.indexOf(claim.page()), claim.tree().root);
  }

  private Neighbours neighboursIn(List<Integer> sequence, int position, int start) {
    int before = position - 1;
    while (before >= 0 && contested.isWithheld(sequence.get(before))) {
      before--;
    }
    int after = position + 1;
    while (after < sequence.size() && contested.isWithheld(sequence.get(after))) {
      after++;
    }
    return new Neighbours(
        before < 0 ? start : sequence.get(before),
        after < sequence.size() ? sequence.get(after) : pages.count() + 1);
  }

  /** Returns the pages that nothing points to, not even an orphan. */
  private BitSet unreferencedPages() throws IOException {
    if (unreferencedPages == null) {
      BitSet found = new BitSet();
      BitSet pointedAt = new BitSet();
      for (int page = 2; page <= pages.count(); page++) {
        if (pageScan.ownership.owner(page) == 0
            && !pageScan.freelist.probablyFree(page)
            && !pages.geometry().isSpecial(page)) {
          found.set(page, !contested.isWithheld(page));
          pages
              .tree(page)
              .map(TreePage::children)
              .orElse(IntStream.of(pages.link(page)))
              .filter(child -> child > 0 && child <= pages.count())
              .forEach(pointedAt::set);
        }
      }
      found.andNot(pointedAt);
      unreferencedPages = found;
    }
    return unreferencedPages;
  }

  private ShapeMatcher.Grade shapeGrade(Claim claim) throws IOException {
    return claim.tree().shapeMatcher.grade(sampleRecords(claim));
  }

  /**
   * Looks a table's claimed rows up in its indexes, or an index's first claimed entry in its table.
   */
  private IndexCrossCheck.Answer crossCheckAnswer(Claim claim) throws IOException {
    BtreeScan tree = claim.tree();
    BtreeScan table = tree.table;
    List<Cell> records = sampleRecords(claim);
    if (table == null || records.isEmpty()) {
      return crossCheck.lookUp(tree, records);
    }
    Optional<Boolean> agrees = crossCheck.matchesTableRow(table, tree, records.get(0));
    if (agrees.isEmpty()) {
      return table.isSearchable() && table.gaps.isEmpty()
          ? IndexCrossCheck.Answer.ABSENT
          : IndexCrossCheck.Answer.UNKNOWN;
    }
    boolean allColumnsCompared =
        tree.shape.fields().stream()
            .allMatch(
                field ->
                    field.column() == RecordLayout.ROWID || table.positionOf(field.column()) >= 0);
    if (agrees.get()) {
      return allColumnsCompared ? IndexCrossCheck.Answer.PRESENT : IndexCrossCheck.Answer.UNKNOWN;
    }
    return IndexCrossCheck.Answer.ABSENT;
  }

  /**
   * Returns the records by which a claim is judged. For an interior page, these are the cells of
   * its rightmost leaf.
   */
  private List<Cell> sampleRecords(Claim claim) throws IOException {
    if (claim.cell() != null) {
      return List.of(claim.cell());
    }
    Optional<TreePage> page = pages.tree(claim.page());
    for (int depth = 0; depth < MAX_DEPTH && page.isPresent() && !page.get().leaf(); depth++) {
      page = pages.tree(page.get().rightChild());
    }
    return page.filter(TreePage::leaf).map(TreePage::cells).orElse(List.of());
  }

  private static List<Claim> filter(List<Claim> claims, Criterion criterion) throws IOException {
    List<Claim> passing = new ArrayList<>();
    for (Claim claim : claims) {
      if (criterion.isMetBy(claim)) {
        passing.add(claim);
      }
    }
    return passing;
  }
}
