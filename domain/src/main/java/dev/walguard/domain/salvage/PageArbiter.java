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
final class PageArbiter {
  private static final int DEEPEST = 40;

  private interface Test {
    boolean passes(Claim claim) throws IOException;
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
  private @Nullable BitSet unreached;

  PageArbiter(PageScan pageScan, Schema schema, ContestedPages contested) {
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
    boolean any = false;
    for (Map.Entry<Integer, List<Claim>> contest : contested.open().entrySet()) {
      List<Claim> claims = contest.getValue();
      // A b-tree page with one claim was barred as a misfit or as free. Indexes can be rebuilt.
      boolean open =
          chains == (claims.get(0).cell() != null)
              && (chains || claims.size() > 1)
              && (claims.size() == 1 || !claims.stream().allMatch(claim -> claim.tree().isIndex()));
      Optional<Claim> winner = open ? choose(claims, chains) : Optional.empty();
      if (winner.isPresent()) {
        contested.award(contest.getKey(), winner.get());
        any = true;
      }
    }
    return any;
  }

  private Optional<Claim> choose(List<Claim> claims, boolean chains) throws IOException {
    List<Claim> left =
        passing(
            claims,
            claim ->
                claim.tree().id > 0
                    && (chains || fit(claim) != ShapeMatcher.Grade.IMPOSSIBLE)
                    && says(claim) != IndexCrossCheck.Answer.NOT_THERE);
    // An index that knows a row says nothing about the end of a long value that it does not hold.
    List<Test> tests =
        List.of(
            claim -> pages.parent(claim.page()).equals(OptionalInt.of(claim.parent())),
            claim ->
                (!chains || claim.tree().isIndex()) && says(claim) == IndexCrossCheck.Answer.THERE,
            claim -> !chains && fit(claim) == ShapeMatcher.Grade.NATURAL);
    for (int i = 0; i < tests.size() && left.size() > 1; i++) {
      List<Claim> passing = passing(left, tests.get(i));
      left = passing.isEmpty() ? left : passing;
    }
    if (left.size() == 2) {
      return byPosition(left.get(0), left.get(1));
    }
    return left.size() == 1 ? Optional.of(left.get(0)) : Optional.empty();
  }

  /** A damaged pointer has left its own page unreached, usually between those of its neighbours. */
  private Optional<Claim> byPosition(Claim first, Claim second) throws IOException {
    boolean firstWins = liesInOrder(first, second);
    if (firstWins == liesInOrder(second, first)) {
      return Optional.empty();
    }
    contested.noteGuess(firstWins ? first : second, firstWins ? second : first);
    return Optional.of(firstWins ? first : second);
  }

  /** Whether all is in order if the winner has the page, and the loser an unreached one. */
  private boolean liesInOrder(Claim winner, Claim loser) throws IOException {
    if (!neighbours(winner).surround(winner.page())) {
      return false;
    }
    Neighbours room = neighbours(loser);
    int order = order(loser, winner);
    BitSet spare = unreached();
    for (int page = spare.nextSetBit(Math.max(0, room.before));
        page >= 0 && page < room.after;
        page = spare.nextSetBit(page + 1)) {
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
  private int order(Claim one, Claim other) {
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
      return around(contested.overflowPages(claim.tree()), claim.position(), claim.tree().root);
    }
    if (claim.parent() == 0) {
      return around(roots, rootPosition(claim), 1);
    }
    List<Integer> children = pages.tree(claim.parent()).orElseThrow().children().boxed().toList();
    return around(children, children.indexOf(claim.page()), claim.tree().root);
  }

  private Neighbours around(List<Integer> sequence, int position, int start) {
    int before = position - 1;
    while (before >= 0 && contested.isBarred(sequence.get(before))) {
      before--;
    }
    int after = position + 1;
    while (after < sequence.size() && contested.isBarred(sequence.get(after))) {
      after++;
    }
    return new Neighbours(
        before < 0 ? start : sequence.get(before),
        after < sequence.size() ? sequence.get(after) : pages.count() + 1);
  }

  /** The pages that nothing points to, not even a page that is itself cut off. */
  private BitSet unreached() throws IOException {
    if (unreached == null) {
      BitSet found = new BitSet();
      BitSet pointedAt = new BitSet();
      for (int page = 2; page <= pages.count(); page++) {
        if (pageScan.claims.owner(page) == 0
            && !pageScan.freelist.probablyFree(page)
            && !pages.geometry().isSpecial(page)) {
          found.set(page, !contested.isBarred(page));
          pages
              .tree(page)
              .map(TreePage::children)
              .orElse(IntStream.of(pages.link(page)))
              .filter(child -> child > 0 && child <= pages.count())
              .forEach(pointedAt::set);
        }
      }
      found.andNot(pointedAt);
      unreached = found;
    }
    return unreached;
  }

  private ShapeMatcher.Grade fit(Claim claim) throws IOException {
    return claim.tree().fit.of(records(claim));
  }

  /** What the indexes say about a table's rows, or the table about an index's entries. */
  private IndexCrossCheck.Answer says(Claim claim) throws IOException {
    BtreeScan tree = claim.tree();
    BtreeScan table = tree.table;
    List<Cell> records = records(claim);
    if (table == null || records.isEmpty()) {
      return crossCheck.about(tree, records);
    }
    Optional<Boolean> agrees = crossCheck.agrees(table, tree, records.get(0));
    if (agrees.isEmpty()) {
      return table.ordered() && table.gaps.isEmpty()
          ? IndexCrossCheck.Answer.NOT_THERE
          : IndexCrossCheck.Answer.NOTHING;
    }
    boolean compared =
        tree.shape.fields().stream()
            .allMatch(
                field ->
                    field.column() == RecordLayout.ROWID || table.positionOf(field.column()) >= 0);
    if (agrees.get()) {
      return compared ? IndexCrossCheck.Answer.THERE : IndexCrossCheck.Answer.NOTHING;
    }
    return IndexCrossCheck.Answer.NOT_THERE;
  }

  /** An interior page is judged by its last leaf. */
  private List<Cell> records(Claim claim) throws IOException {
    if (claim.cell() != null) {
      return List.of(claim.cell());
    }
    Optional<TreePage> page = pages.tree(claim.page());
    for (int depth = 0; depth < DEEPEST && page.isPresent() && !page.get().leaf(); depth++) {
      page = pages.tree(page.get().rightChild());
    }
    return page.filter(TreePage::leaf).map(TreePage::cells).orElse(List.of());
  }

  private static List<Claim> passing(List<Claim> claims, Test test) throws IOException {
    List<Claim> passing = new ArrayList<>();
    for (Claim claim : claims) {
      if (test.passes(claim)) {
        passing.add(claim);
      }
    }
    return passing;
  }
}
