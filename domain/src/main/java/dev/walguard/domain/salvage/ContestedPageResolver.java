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
 * Decides which of the pointers to a contested page is the undamaged one. Where nothing tells, the
 * page stays barred, and its rows are set aside unless {@link OrphanPagePlacer} can place them.
 */
final class ContestedPageResolver {
  private static final int MAX_DEPTH = 40;

  private interface Criterion {
    boolean isMetBy(Claim claim) throws IOException;
  }

  /** The pages between which a page would lie if pages had been handed out in order. */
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
    this.crossCheck = new IndexCrossCheck(pages, pageScan.claims);
    List<SchemaRow> trees =
        schema.entries.stream().filter(SchemaEntry::hasTree).map(SchemaEntry::row).toList();
    this.roots = trees.stream().map(SchemaRow::root).toList();
    this.namesOfRoots = trees.stream().map(SchemaRow::name).toList();
  }

  /** Says whether it awarded any. B-tree pages come first, because their cells claim chains. */
  boolean awardPages() throws IOException {
    return award(false) || award(true);
  }

  private boolean award(boolean chains) throws IOException {
    boolean anyAwarded = false;
    for (Map.Entry<Integer, List<Claim>> contest : contested.undecidedClaims().entrySet()) {
      List<Claim> claims = contest.getValue();
      // A b-tree page with one claim was barred as a misfit or as free. Indexes can be rebuilt.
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
    // An index that knows a row says nothing about the end of a long value that it does not hold.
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

  /** A damaged pointer has left its own page unreached, usually between those of its neighbours. */
  private Optional<Claim> chooseByPosition(Claim first, Claim second) throws IOException {
    boolean firstWins = liesInOrder(first, second);
    if (firstWins == liesInOrder(second, first)) {
      return Optional.empty();
    }
    contested.recordGuess(firstWins ? first : second, firstWins ? second : first);
    return Optional.of(firstWins ? first : second);
  }

  /** Whether all is in order if the winner has the page, and the loser an unreached one. */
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

  /** Which comes first if both are roots, or chains of one tree; otherwise 0. */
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

  /** The pages that nothing points to, not even a page that is itself cut off. */
  private BitSet unreferencedPages() throws IOException {
    if (unreferencedPages == null) {
      BitSet found = new BitSet();
      BitSet pointedAt = new BitSet();
      for (int page = 2; page <= pages.count(); page++) {
        if (pageScan.claims.owner(page) == 0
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
    return claim.tree().fit.of(sampleRecords(claim));
  }

  /** What the indexes say about a table's rows, or the table about an index's entries. */
  private IndexCrossCheck.Answer crossCheckAnswer(Claim claim) throws IOException {
    BtreeScan tree = claim.tree();
    BtreeScan table = tree.table;
    List<Cell> records = sampleRecords(claim);
    if (table == null || records.isEmpty()) {
      return crossCheck.lookUp(tree, records);
    }
    Optional<Boolean> agrees = crossCheck.matchesTableRow(table, tree, records.get(0));
    if (agrees.isEmpty()) {
      return table.ordered() && table.gaps.isEmpty()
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

  /** An interior page is judged by its last leaf. */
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
