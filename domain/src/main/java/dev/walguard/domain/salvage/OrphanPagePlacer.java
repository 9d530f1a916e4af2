package dev.walguard.domain.salvage;

import dev.walguard.model.Progress;
import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Finds a place for the pages that no tree reaches. A page goes back into its table only if it
 * fills a gap and cannot be a free page, or if an index knows its rows. All else is set aside.
 */
final class OrphanPagePlacer {
  /** Later rounds learn from the pages that earlier ones placed. */
  private static final int ROUNDS = 3;

  /** Past so many rows, a page that fills a gap is judged by its first: each is a search. */
  private static final int MAX_ROWS_ASKED_ABOUT = 200_000;

  /** A whole leaf, or one row of an interior page. */
  private record Proposal(int page, int cell, Key first, Key last) {
    static final int WHOLE_PAGE = -1;
  }

  private final PageScan pageScan;
  private final Pages pages;
  private final PageOwnership claims;
  private final Freelist freelist;
  private final IndexCrossCheck crossCheck;
  private final OrphanOwnerResolver ownerResolver;
  private final Progress progress;
  private final Map<BtreeScan, List<Proposal>> proposals = new LinkedHashMap<>();
  private final BitSet waiting = new BitSet();
  private final BitSet outdated = new BitSet();
  private int rowsAskedAbout;
  private boolean couldAllBeFree;

  OrphanPagePlacer(PageScan pageScan, Progress progress) throws IOException {
    this.pageScan = pageScan;
    this.pages = pageScan.pages;
    this.claims = pageScan.claims;
    this.freelist = pageScan.freelist;
    this.crossCheck = new IndexCrossCheck(pages, claims);
    this.ownerResolver =
        new OrphanOwnerResolver(pageScan.trees, crossCheck, pageScan.counters(), pages.count());
    this.progress = progress;
  }

  void place() throws IOException {
    find();
    for (int round = 0; round < ROUNDS && !waiting.isEmpty(); round++) {
      for (int page : waiting.stream().toArray()) {
        progress.step("placing orphaned pages", page, pages.count());
        consider(pages.tree(page).orElseThrow());
      }
      for (Map.Entry<BtreeScan, List<Proposal>> proposed : proposals.entrySet()) {
        settle(proposed.getKey(), proposed.getValue());
      }
      proposals.clear();
    }
    for (int page : waiting.stream().toArray()) {
      leaveOver(pages.tree(page).orElseThrow());
    }
    carve();
  }

  private void find() throws IOException {
    long unexplained = 0;
    for (int number = 2; number <= pages.count(); number++) {
      if (claims.owner(number) != 0
          || freelist.lists(number)
          || pages.geometry().isSpecial(number)) {
        continue;
      }
      unexplained += freelist.probablyFree(number) ? 0 : 1;
      Optional<TreePage> page = pages.tree(number).filter(found -> !found.cells().isEmpty());
      page.filter(found -> !found.leaf()).ifPresent(ownerResolver::noteChildren);
      waiting.set(number, page.filter(found -> found.leaf() || !found.rowids()).isPresent());
    }
    couldAllBeFree =
        freelist.unnamed() > 0
            && (unexplained == freelist.unnamed()
                || (freelist.truncated() && unexplained < freelist.unnamed()));
  }

  private void consider(TreePage page) throws IOException {
    List<OrphanOwnerResolver.Claimant> withRoom = ownerResolver.withRoom(page);
    if (withRoom.isEmpty() && isFree(page)) {
      waiting.clear(page.number());
      return;
    }
    List<OrphanOwnerResolver.Claimant> claimants =
        ownerResolver.narrow(page, withRoom.isEmpty() ? ownerResolver.byShape(page) : withRoom);
    if (claimants.size() != 1) {
      return;
    }
    OrphanOwnerResolver.Claimant claimant = claimants.get(0);
    if (!claimant.tree().isIndex()) {
      propose(page, claimant);
    } else if (withRoom.size() == 1 && !mayBeForeign(page)) {
      adoptEntries(page, claimant);
    } else if (pageScan.schemaComplete && areEntries(page, claimant)) {
      waiting.clear(page.number());
    }
  }

  private void propose(TreePage page, OrphanOwnerResolver.Claimant claimant) throws IOException {
    BtreeScan tree = claimant.tree();
    CellOrderCheck orderCheck = claimant.orderCheck();
    List<Proposal> parts =
        page.leaf()
            ? List.of(
                new Proposal(page.number(), Proposal.WHOLE_PAGE, claimant.first(), claimant.last()))
            : orderCheck.believed().stream()
                .map(
                    cell ->
                        new Proposal(
                            page.number(), cell, orderCheck.key(cell), orderCheck.key(cell)))
                .toList();
    if (!tree.ordered() || parts.stream().anyMatch(part -> tree.overlaps(part.first, part.last))) {
      return;
    }
    boolean fillsGap =
        !mayBeForeign(page)
            && parts.stream()
                .allMatch(part -> tree.spans.holding(part.first, part.last).isPresent());
    IndexCrossCheck.Answer says =
        crossCheck.about(tree, fillsGap ? page.cells().subList(0, 1) : page.cells());
    if (says == IndexCrossCheck.Answer.THERE
        || (fillsGap && says == IndexCrossCheck.Answer.NOTHING)) {
      proposals.computeIfAbsent(tree, unused -> new ArrayList<>()).addAll(parts);
      outdated.set(page.number(), fillsGap && hasDeniedRow(tree, page));
      ownerResolver.noteOwner(page.number(), tree);
      waiting.clear(page.number());
      claims.claim(page.number(), tree.id);
      claims.setDoubtfulAside(tree, page, orderCheck);
      pageScan.unplacedCells |= page.damagedCells() > 0;
    }
  }

  private boolean hasDeniedRow(BtreeScan tree, TreePage page) throws IOException {
    for (int i = 1; i < page.cells().size() && rowsAskedAbout < MAX_ROWS_ASKED_ABOUT; i++) {
      rowsAskedAbout++;
      if (crossCheck.about(tree, page.cells().get(i)) == IndexCrossCheck.Answer.NOT_THERE) {
        return true;
      }
    }
    return false;
  }

  /** An index's orphans are of use only for naming the rows that its table has lost. */
  private void adoptEntries(TreePage page, OrphanOwnerResolver.Claimant claimant)
      throws IOException {
    claims.claim(page.number(), claimant.tree().id);
    claims.place(
        claimant.tree(),
        page,
        claimant.orderCheck(),
        claimant.orderCheck().believed(),
        claimant.tree().reached::add);
    waiting.clear(page.number());
  }

  private void settle(BtreeScan tree, List<Proposal> proposed) throws IOException {
    proposed.sort(Comparator.comparing(Proposal::first, tree.order));
    for (int from = 0, to; from < proposed.size(); from = to) {
      Key last = proposed.get(from).last;
      for (to = from + 1;
          to < proposed.size() && tree.order.compare(proposed.get(to).first, last) <= 0;
          to++) {
        last = Collections.max(List.of(last, proposed.get(to).last), tree.order);
      }
      if (to - from == 1 && !outdated.get(proposed.get(from).page)) {
        adopt(tree, proposed.get(from));
      } else {
        reconcile(tree, proposed.subList(from, to));
      }
    }
  }

  private void adopt(BtreeScan tree, Proposal proposal) throws IOException {
    TreePage page = pages.tree(proposal.page).orElseThrow();
    CellOrderCheck orderCheck = new CellOrderCheck(tree, page, null, null);
    claims.place(
        tree,
        page,
        orderCheck,
        cells(proposal, orderCheck),
        run -> tree.adopted.put(run.first(), run));
    tree.spans.touching(proposal.first, proposal.last).ifPresent(span -> span.adopted++);
  }

  /**
   * For pages that overlap, or that an index contradicts: a row is kept if an index knows it and
   * its copies agree.
   */
  private void reconcile(BtreeScan tree, List<Proposal> rivals) throws IOException {
    Map<Key, Map<Long, Proposal>> versions = new TreeMap<>(tree.order);
    Set<Proposal> known = new HashSet<>();
    for (Proposal rival : rivals) {
      TreePage page = pages.tree(rival.page).orElseThrow();
      CellOrderCheck orderCheck = new CellOrderCheck(tree, page, null, null);
      for (int index : cells(rival, orderCheck)) {
        Cell cell = page.cells().get(index);
        Key key = orderCheck.key(index);
        Proposal row = new Proposal(rival.page, index, key, key);
        if (crossCheck.about(tree, cell) == IndexCrossCheck.Answer.THERE) {
          known.add(row);
        }
        versions
            .computeIfAbsent(key, unused -> new HashMap<>())
            .putIfAbsent(claims.chainIsWhole(cell) ? RowDigest.hash(cell) : 0, row);
      }
    }
    for (Map<Long, Proposal> copies : versions.values()) {
      List<Proposal> confirmed = copies.values().stream().filter(known::contains).toList();
      if (confirmed.size() == 1) {
        adopt(tree, confirmed.get(0));
        continue;
      }
      for (Proposal copy : copies.values()) {
        tree.aside.add(
            new SetAsideCells(copy.page, copy.cell, copy.cell + 1, SetAsideCells.Reason.STALE));
        tree.asideKeys.add(copy.first);
      }
    }
  }

  private static List<Integer> cells(Proposal proposal, CellOrderCheck orderCheck) {
    return proposal.cell == Proposal.WHOLE_PAGE ? orderCheck.believed() : List.of(proposal.cell);
  }

  private void leaveOver(TreePage page) throws IOException {
    List<OrphanOwnerResolver.Claimant> byShape = ownerResolver.byShape(page);
    List<OrphanOwnerResolver.Claimant> withRoom = ownerResolver.withRoom(page);
    List<OrphanOwnerResolver.Claimant> claimants =
        ownerResolver.narrow(page, withRoom.isEmpty() ? byShape : withRoom);
    boolean entries =
        !claimants.isEmpty() && claimants.stream().allMatch(claimant -> claimant.tree().isIndex());
    boolean ofKnownIndex = false;
    for (OrphanOwnerResolver.Claimant claimant :
        entries ? claimants : List.<OrphanOwnerResolver.Claimant>of()) {
      ofKnownIndex |= areEntries(page, claimant);
    }
    if ((ofKnownIndex && pageScan.schemaComplete) || isCopyOfLiveRows(page, byShape)) {
      return;
    }
    if (claimants.size() == 1 && !entries && (pageScan.schemaComplete || !withRoom.isEmpty())) {
      setAside(page, claimants.get(0), !withRoom.isEmpty());
    } else {
      pageScan.setAsideByShape(page);
    }
  }

  /** A table without rowids looks like an index, so the shape alone is not enough. */
  private boolean areEntries(TreePage page, OrphanOwnerResolver.Claimant index) throws IOException {
    for (Cell cell : page.cells()) {
      if (index.touchesGap()
          || crossCheck
              .agrees(Objects.requireNonNull(index.tree().table), index.tree(), cell)
              .orElse(false)) {
        return true;
      }
    }
    return false;
  }

  /** A row whose key is in the table is an older version of that row, and no loss. */
  private void setAside(TreePage page, OrphanOwnerResolver.Claimant claimant, boolean hasRoom)
      throws IOException {
    BtreeScan tree = claimant.tree();
    boolean stale = tree.ordered() && tree.overlaps(claimant.first(), claimant.last());
    boolean mayBeFree = freelist.probablyFree(page.number()) || freelist.unnamed() > 0;
    for (int i = 0; i < page.cells().size(); i++) {
      Optional<Key> key = claimant.orderCheck().keyIfReadable(i);
      boolean superseded =
          hasRoom && tree.ordered() && key.isPresent() && tree.has(key.get(), pages);
      boolean deleted =
          mayBeFree
              && crossCheck.about(tree, page.cells().get(i)) == IndexCrossCheck.Answer.NOT_THERE;
      if (!superseded && !deleted && !isLive(page.cells().get(i), key, tree)) {
        claims.setAside(
            tree,
            page,
            claimant.orderCheck(),
            i,
            stale ? SetAsideCells.Reason.STALE : SetAsideCells.Reason.UNCONFIRMED);
      }
    }
  }

  private boolean isCopyOfLiveRows(TreePage page, List<OrphanOwnerResolver.Claimant> claimants)
      throws IOException {
    for (OrphanOwnerResolver.Claimant claimant : claimants) {
      int live = 0;
      while (live < page.cells().size()
          && isLive(
              page.cells().get(live), claimant.orderCheck().keyIfReadable(live), claimant.tree())) {
        live++;
      }
      if (live == page.cells().size()) {
        return true;
      }
    }
    return false;
  }

  private boolean isLive(Cell cell, Optional<Key> key, BtreeScan tree) throws IOException {
    Optional<Cell> live =
        key.isPresent() && tree.ordered() ? tree.row(key.get(), pages) : Optional.empty();
    return live.isPresent()
        && claims.chainIsWhole(cell)
        && RowDigest.hash(live.get()) == RowDigest.hash(cell);
  }

  private void carve() throws IOException {
    for (BtreeScan tree : pageScan.trees.stream().filter(BtreeScan::hasRowids).toList()) {
      for (KeyGap gap : tree.gaps) {
        boolean destroyed =
            gap.kind() == KeyGap.Kind.UNREADABLE
                && claims.owner(gap.page()) == 0
                && gap.page() > 0
                && !freelist.lists(gap.page());
        List<Cell> cells =
            destroyed ? pages.carve(gap.page()).map(TreePage::cells).orElse(List.of()) : List.of();
        for (int i = 0;
            i < cells.size() && tree.fit.of(cells) != ShapeMatcher.Grade.IMPOSSIBLE;
            i++) {
          Key key = Key.ofRowid(cells.get(i).rowid());
          if (tree.spans.touches(key)
              && !tree.has(key, pages)
              && crossCheck.about(tree, cells.get(i)) != IndexCrossCheck.Answer.NOT_THERE) {
            tree.aside.add(new SetAsideCells(gap.page(), i, i + 1, SetAsideCells.Reason.CARVED));
            tree.asideKeys.add(key);
          }
        }
      }
    }
  }

  private boolean isFree(TreePage page) {
    return freelist.names(page.number()) || couldAllBeFree;
  }

  /** Whether the page could be a free one, or one of a table that the schema no longer has. */
  private boolean mayBeForeign(TreePage page) {
    return freelist.probablyFree(page.number())
        || freelist.unnamed() > 0
        || !pageScan.schemaComplete;
  }
}
