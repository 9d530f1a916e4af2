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
 * Decides what becomes of orphans, the b-tree pages that cannot be reached from any root.
 *
 * <p>A page is reattached to its table only if an index confirms its rows, or if it fills a gap and
 * cannot be a free page. The rows of other pages are set aside, unless they are known to be deleted
 * rows, copies of live rows, or index entries.
 */
final class OrphanPagePlacer {
  /** Placing is repeated, because a page that one round places can show whose its siblings are. */
  private static final int ROUNDS = 3;

  /**
   * Limits how many rows are looked up in indexes, since each lookup searches a b-tree. After that,
   * a page that fills a gap is judged by its first row alone.
   */
  private static final int MAX_INDEX_LOOKUPS = 200_000;

  /**
   * Cells that may be reattached to a table: a whole leaf, or a single row, such as one on an
   * interior page of a WITHOUT ROWID table.
   */
  private record Proposal(int page, int cell, RecordKey first, RecordKey last) {
    static final int WHOLE_PAGE = -1;
  }

  private final PageScan pageScan;
  private final Pages pages;
  private final PageOwnership ownership;
  private final Freelist freelist;
  private final IndexCrossCheck crossCheck;
  private final OrphanOwnerResolver ownerResolver;
  private final Progress progress;
  private final Map<BtreeScan, List<Proposal>> proposals = new LinkedHashMap<>();
  private final BitSet unplaced = new BitSet();

  /**
   * The pages that fill a gap but have a row that is absent from the indexes, and so may be
   * outdated.
   */
  private final BitSet contradictedPages = new BitSet();

  private int indexLookups;

  /**
   * Whether the free pages that the header counts, and the freelist has lost, could account for all
   * the unowned pages.
   */
  private boolean couldAllBeFree;

  OrphanPagePlacer(PageScan pageScan, Progress progress) throws IOException {
    this.pageScan = pageScan;
    this.pages = pageScan.pages;
    this.ownership = pageScan.ownership;
    this.freelist = pageScan.freelist;
    this.crossCheck = new IndexCrossCheck(pages, ownership);
    this.ownerResolver =
        new OrphanOwnerResolver(
            pageScan.trees, crossCheck, pageScan.autoincrementCounters(), pages.count());
    this.progress = progress;
  }

  void place() throws IOException {
    findOrphans();
    for (int round = 0; round < ROUNDS && !unplaced.isEmpty(); round++) {
      for (int page : unplaced.stream().toArray()) {
        progress.step("placing orphaned pages", page, pages.count());
        tryToPlace(pages.tree(page).orElseThrow());
      }
      for (Map.Entry<BtreeScan, List<Proposal>> proposed : proposals.entrySet()) {
        applyProposals(proposed.getKey(), proposed.getValue());
      }
      proposals.clear();
    }
    for (int page : unplaced.stream().toArray()) {
      setAsideUnplaced(pages.tree(page).orElseThrow());
    }
    carveDestroyedLeaves();
  }

  private void findOrphans() throws IOException {
    long unexplained = 0;
    for (int number = 2; number <= pages.count(); number++) {
      if (ownership.owner(number) != 0
          || freelist.isListed(number)
          || pages.geometry().isSpecial(number)) {
        continue;
      }
      unexplained += freelist.probablyFree(number) ? 0 : 1;
      Optional<TreePage> page = pages.tree(number).filter(found -> !found.cells().isEmpty());
      page.filter(found -> !found.leaf()).ifPresent(ownerResolver::recordChildren);
      unplaced.set(number, page.filter(found -> found.leaf() || !found.rowids()).isPresent());
    }
    couldAllBeFree =
        freelist.unlocatedFreePages() > 0
            && (unexplained == freelist.unlocatedFreePages()
                || (freelist.truncated() && unexplained < freelist.unlocatedFreePages()));
  }

  private void tryToPlace(TreePage page) throws IOException {
    List<OrphanOwnerResolver.Candidate> withGap = ownerResolver.candidatesWithGap(page);
    if (withGap.isEmpty() && isFree(page)) {
      unplaced.clear(page.number());
      return;
    }
    List<OrphanOwnerResolver.Candidate> candidates =
        ownerResolver.narrowDown(
            page, withGap.isEmpty() ? ownerResolver.candidatesByShape(page) : withGap);
    if (candidates.size() != 1) {
      return;
    }
    OrphanOwnerResolver.Candidate candidate = candidates.get(0);
    if (!candidate.tree().isIndex()) {
      propose(page, candidate);
    } else if (withGap.size() == 1 && !mayBeFreeOrOfUnknownTable(page)) {
      reattachIndexEntries(page, candidate);
    } else if (pageScan.schemaComplete && holdsEntriesOf(page, candidate)) {
      unplaced.clear(page.number());
    }
  }

  private void propose(TreePage page, OrphanOwnerResolver.Candidate candidate) throws IOException {
    BtreeScan tree = candidate.tree();
    CellOrderCheck orderCheck = candidate.orderCheck();
    List<Proposal> parts =
        page.leaf()
            ? List.of(
                new Proposal(
                    page.number(), Proposal.WHOLE_PAGE, candidate.first(), candidate.last()))
            : orderCheck.trustedCells().stream()
                .map(
                    cell ->
                        new Proposal(
                            page.number(), cell, orderCheck.key(cell), orderCheck.key(cell)))
                .toList();
    if (!tree.isSearchable()
        || parts.stream().anyMatch(part -> tree.overlaps(part.first, part.last))) {
      return;
    }
    boolean fillsGap =
        !mayBeFreeOrOfUnknownTable(page)
            && parts.stream()
                .allMatch(part -> tree.gapIndex.containing(part.first, part.last).isPresent());
    IndexCrossCheck.Answer answer =
        crossCheck.lookUp(tree, fillsGap ? page.cells().subList(0, 1) : page.cells());
    if (answer == IndexCrossCheck.Answer.PRESENT
        || (fillsGap && answer == IndexCrossCheck.Answer.UNKNOWN)) {
      proposals.computeIfAbsent(tree, unused -> new ArrayList<>()).addAll(parts);
      contradictedPages.set(page.number(), fillsGap && hasRowAbsentFromIndexes(tree, page));
      ownerResolver.recordOwner(page.number(), tree);
      unplaced.clear(page.number());
      ownership.claim(page.number(), tree.id);
      ownership.setAsideUntrustedCells(tree, page, orderCheck);
      pageScan.hasUnreadableOrphanCells |= page.damagedCells() > 0;
    }
  }

  private boolean hasRowAbsentFromIndexes(BtreeScan tree, TreePage page) throws IOException {
    for (int i = 1; i < page.cells().size() && indexLookups < MAX_INDEX_LOOKUPS; i++) {
      indexLookups++;
      if (crossCheck.lookUp(tree, page.cells().get(i)) == IndexCrossCheck.Answer.ABSENT) {
        return true;
      }
    }
    return false;
  }

  /**
   * Adds an orphan's entries to their index. They are used only to identify the rows that its table
   * has lost.
   */
  private void reattachIndexEntries(TreePage page, OrphanOwnerResolver.Candidate candidate)
      throws IOException {
    ownership.claim(page.number(), candidate.tree().id);
    ownership.addCells(
        candidate.tree(),
        page,
        candidate.orderCheck(),
        candidate.orderCheck().trustedCells(),
        candidate.tree().reached::add);
    unplaced.clear(page.number());
  }

  /**
   * Reattaches each proposal that overlaps no other and that no index contradicts. The rest are
   * decided row by row.
   */
  private void applyProposals(BtreeScan tree, List<Proposal> proposed) throws IOException {
    proposed.sort(Comparator.comparing(Proposal::first, tree.order));
    for (int from = 0, to; from < proposed.size(); from = to) {
      RecordKey last = proposed.get(from).last;
      for (to = from + 1;
          to < proposed.size() && tree.order.compare(proposed.get(to).first, last) <= 0;
          to++) {
        last = Collections.max(List.of(last, proposed.get(to).last), tree.order);
      }
      if (to - from == 1 && !contradictedPages.get(proposed.get(from).page)) {
        reattach(tree, proposed.get(from));
      } else {
        reattachRowByRow(tree, proposed.subList(from, to));
      }
    }
  }

  private void reattach(BtreeScan tree, Proposal proposal) throws IOException {
    TreePage page = pages.tree(proposal.page).orElseThrow();
    CellOrderCheck orderCheck = new CellOrderCheck(tree, page, null, null);
    ownership.addCells(
        tree,
        page,
        orderCheck,
        cells(proposal, orderCheck),
        range -> tree.reattached.put(range.first(), range));
    tree.gapIndex
        .firstOverlapping(proposal.first, proposal.last)
        .ifPresent(span -> span.reattachedPages++);
  }

  /**
   * Handles pages that overlap each other, or that an index contradicts. A row is reattached if the
   * indexes confirm exactly one of its versions. Otherwise each distinct version is set aside.
   */
  private void reattachRowByRow(BtreeScan tree, List<Proposal> overlapping) throws IOException {
    Map<RecordKey, Map<Long, Proposal>> versions = new TreeMap<>(tree.order);
    Set<Proposal> inIndex = new HashSet<>();
    for (Proposal proposal : overlapping) {
      TreePage page = pages.tree(proposal.page).orElseThrow();
      CellOrderCheck orderCheck = new CellOrderCheck(tree, page, null, null);
      for (int index : cells(proposal, orderCheck)) {
        Cell cell = page.cells().get(index);
        RecordKey key = orderCheck.key(index);
        Proposal row = new Proposal(proposal.page, index, key, key);
        if (crossCheck.lookUp(tree, cell) == IndexCrossCheck.Answer.PRESENT) {
          inIndex.add(row);
        }
        versions
            .computeIfAbsent(key, unused -> new HashMap<>())
            .putIfAbsent(ownership.isChainIntact(cell) ? RowDigest.hash(cell) : 0, row);
      }
    }
    for (Map<Long, Proposal> copies : versions.values()) {
      List<Proposal> confirmed = copies.values().stream().filter(inIndex::contains).toList();
      if (confirmed.size() == 1) {
        reattach(tree, confirmed.get(0));
        continue;
      }
      for (Proposal copy : copies.values()) {
        tree.setAside.add(
            new SetAsideCells(copy.page, copy.cell, copy.cell + 1, SetAsideCells.Reason.STALE));
        tree.setAsideKeys.add(copy.first);
      }
    }
  }

  private static List<Integer> cells(Proposal proposal, CellOrderCheck orderCheck) {
    return proposal.cell == Proposal.WHOLE_PAGE
        ? orderCheck.trustedCells()
        : List.of(proposal.cell);
  }

  /**
   * Sets aside the rows of a page that no round could place, unless they are index entries or
   * copies of live rows.
   */
  private void setAsideUnplaced(TreePage page) throws IOException {
    List<OrphanOwnerResolver.Candidate> byShape = ownerResolver.candidatesByShape(page);
    List<OrphanOwnerResolver.Candidate> withGap = ownerResolver.candidatesWithGap(page);
    List<OrphanOwnerResolver.Candidate> candidates =
        ownerResolver.narrowDown(page, withGap.isEmpty() ? byShape : withGap);
    boolean onlyIndexesMatch =
        !candidates.isEmpty()
            && candidates.stream().allMatch(candidate -> candidate.tree().isIndex());
    boolean ofKnownIndex = false;
    for (OrphanOwnerResolver.Candidate candidate :
        onlyIndexesMatch ? candidates : List.<OrphanOwnerResolver.Candidate>of()) {
      ofKnownIndex |= holdsEntriesOf(page, candidate);
    }
    if ((ofKnownIndex && pageScan.schemaComplete) || isCopyOfLiveRows(page, byShape)) {
      return;
    }
    if (candidates.size() == 1
        && !onlyIndexesMatch
        && (pageScan.schemaComplete || !withGap.isEmpty())) {
      setAside(page, candidates.get(0), !withGap.isEmpty());
    } else {
      pageScan.setAsideByShape(page);
    }
  }

  /**
   * Whether the page overlaps a gap of the index, or has an entry that matches a row of its table.
   * The shape alone is not enough, because the pages of a WITHOUT ROWID table look like those of an
   * index.
   */
  private boolean holdsEntriesOf(TreePage page, OrphanOwnerResolver.Candidate index)
      throws IOException {
    for (Cell cell : page.cells()) {
      if (index.overlapsGap()
          || crossCheck
              .matchesTableRow(Objects.requireNonNull(index.tree().table), index.tree(), cell)
              .orElse(false)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Sets the page's rows aside for one table. Three kinds of row are no loss, and are skipped: an
   * older version of a row that the damaged table still has, an exact copy of a live row, and a row
   * that the indexes lack on a page that may be free.
   */
  private void setAside(TreePage page, OrphanOwnerResolver.Candidate candidate, boolean hasGap)
      throws IOException {
    BtreeScan tree = candidate.tree();
    boolean stale = tree.isSearchable() && tree.overlaps(candidate.first(), candidate.last());
    boolean mayBeFree = freelist.probablyFree(page.number()) || freelist.unlocatedFreePages() > 0;
    for (int i = 0; i < page.cells().size(); i++) {
      Optional<RecordKey> key = candidate.orderCheck().keyIfReadable(i);
      boolean superseded =
          hasGap && tree.isSearchable() && key.isPresent() && tree.hasRow(key.get(), pages);
      boolean deleted =
          mayBeFree
              && crossCheck.lookUp(tree, page.cells().get(i)) == IndexCrossCheck.Answer.ABSENT;
      if (!superseded && !deleted && !isLive(page.cells().get(i), key, tree)) {
        ownership.setAside(
            tree,
            page,
            candidate.orderCheck(),
            i,
            stale ? SetAsideCells.Reason.STALE : SetAsideCells.Reason.UNCONFIRMED);
      }
    }
  }

  private boolean isCopyOfLiveRows(TreePage page, List<OrphanOwnerResolver.Candidate> candidates)
      throws IOException {
    for (OrphanOwnerResolver.Candidate candidate : candidates) {
      int live = 0;
      while (live < page.cells().size()
          && isLive(
              page.cells().get(live),
              candidate.orderCheck().keyIfReadable(live),
              candidate.tree())) {
        live++;
      }
      if (live == page.cells().size()) {
        return true;
      }
    }
    return false;
  }

  private boolean isLive(Cell cell, Optional<RecordKey> key, BtreeScan tree) throws IOException {
    Optional<Cell> live =
        key.isPresent() && tree.isSearchable() ? tree.findRow(key.get(), pages) : Optional.empty();
    return live.isPresent()
        && ownership.isChainIntact(cell)
        && RowDigest.hash(live.get()) == RowDigest.hash(cell);
  }

  /**
   * Searches table leaves whose page header is destroyed for intact cells, and sets aside those
   * whose rowids lie in a gap.
   */
  private void carveDestroyedLeaves() throws IOException {
    for (BtreeScan tree : pageScan.trees.stream().filter(BtreeScan::hasRowids).toList()) {
      for (KeyGap gap : tree.gaps) {
        boolean destroyed =
            gap.kind() == KeyGap.Kind.UNREADABLE
                && ownership.owner(gap.page()) == 0
                && gap.page() > 0
                && !freelist.isListed(gap.page());
        List<Cell> cells =
            destroyed ? pages.carve(gap.page()).map(TreePage::cells).orElse(List.of()) : List.of();
        for (int i = 0;
            i < cells.size() && tree.shapeMatcher.grade(cells) != ShapeMatcher.Grade.IMPOSSIBLE;
            i++) {
          RecordKey key = RecordKey.ofRowid(cells.get(i).rowid());
          if (tree.gapIndex.contains(key)
              && !tree.hasRow(key, pages)
              && crossCheck.lookUp(tree, cells.get(i)) != IndexCrossCheck.Answer.ABSENT) {
            tree.setAside.add(new SetAsideCells(gap.page(), i, i + 1, SetAsideCells.Reason.CARVED));
            tree.setAsideKeys.add(key);
          }
        }
      }
    }
  }

  private boolean isFree(TreePage page) {
    return freelist.isListedOrInferred(page.number()) || couldAllBeFree;
  }

  /**
   * Whether the page could be a free page, or could belong to a table that is missing from the
   * damaged schema.
   */
  private boolean mayBeFreeOrOfUnknownTable(TreePage page) {
    return freelist.probablyFree(page.number())
        || freelist.unlocatedFreePages() > 0
        || !pageScan.schemaComplete;
  }
}
