package dev.walguard.domain.salvage;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Pages;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The pages that two owners want, across the passes of a survey. Such a page is barred to all of
 * them until it is awarded to one.
 */
final class ContestedPages {
  /**
   * One pointer to a barred page.
   *
   * @param parent the page that holds the pointer; 0 for a root
   * @param cell the cell whose overflow chain leads here; null for a b-tree page
   * @param position for a chain, where the page is among its tree's {@link #overflowPages}
   */
  record Claim(BtreeScan tree, int page, int parent, @Nullable Cell cell, int position) {}

  /** A claim as it can be recognized in the next pass. */
  private record Winner(int treeId, int parent, long recordHash) {}

  private final BitSet withheld;
  private final Map<Integer, Winner> winners = new HashMap<>();
  private final Map<Integer, List<Claim>> claims = new TreeMap<>();
  private final Map<Integer, List<Integer>> overflowPages = new HashMap<>();
  private final Map<String, String> guesses = new LinkedHashMap<>();

  ContestedPages(BitSet withheld) {
    this.withheld = withheld;
  }

  boolean isWithheld(int page) {
    return page > 0 && withheld.get(page);
  }

  /** Says whether any of the pages was not barred yet. */
  boolean withhold(BitSet pages) {
    int before = withheld.cardinality();
    withheld.or(pages);
    return withheld.cardinality() > before;
  }

  void beginPass() {
    claims.clear();
    overflowPages.clear();
  }

  boolean requestTreePage(BtreeScan tree, int page, int parent) throws IOException {
    return !isWithheld(page) || request(page, new Claim(tree, page, parent, null, 0));
  }

  /** Chains that meet go on together, so their last page stands for the whole contest. */
  boolean requestChain(BtreeScan tree, int leaf, Cell cell, Pages pages) throws IOException {
    if (withheld.isEmpty()) {
      return true;
    }
    List<Integer> sequence = overflowPages.computeIfAbsent(tree.id, unused -> new ArrayList<>());
    Claim claim = null;
    int last = leaf;
    for (int page = cell.firstOverflowPage(); page != 0; page = pages.link(page)) {
      if (claim == null && isWithheld(page)) {
        claim = new Claim(tree, page, last, cell, sequence.size());
      }
      sequence.add(page);
      last = page;
    }
    return claim == null || request(last, claim);
  }

  boolean isAwarded(int lastPageOfChain) {
    return winners.containsKey(lastPageOfChain);
  }

  /** The claims of this pass that are still open, by contest. */
  Map<Integer, List<Claim>> undecidedClaims() {
    return claims;
  }

  /** A tree's overflow pages in the order of its rows. */
  List<Integer> overflowPages(BtreeScan tree) {
    return overflowPages.getOrDefault(tree.id, List.of());
  }

  void award(int contest, Claim claim) throws IOException {
    winners.put(contest, identify(claim));
  }

  void recordGuess(Claim winner, Claim loser) {
    guesses.merge(
        winner.tree.shape.name(),
        "Page %d was claimed by %s and by %s. It went to the first, whose other pages lie around it; nothing else confirms that, so check the rows."
            .formatted(winner.page, describe(winner), describe(loser)),
        (earlier, later) -> earlier + " " + later);
  }

  /** The awards that rest only on where a page lies, in sentences, by the winner's name. */
  Map<String, String> guesses() {
    return guesses;
  }

  private boolean request(int contest, Claim claim) throws IOException {
    Winner winner = winners.get(contest);
    if (winner != null) {
      return winner.equals(identify(claim));
    }
    List<Claim> competingClaims = claims.computeIfAbsent(contest, unused -> new ArrayList<>());
    if (!competingClaims.contains(claim)) {
      competingClaims.add(claim);
    }
    return false;
  }

  private static Winner identify(Claim claim) throws IOException {
    return new Winner(
        claim.tree.id, claim.parent, claim.cell == null ? 0 : RowDigest.hash(claim.cell));
  }

  private static String describe(Claim claim) {
    if (claim.cell == null) {
      return claim.tree.shape.name();
    }
    return (claim.tree.hasRowids() ? "row " + claim.cell.rowid() : "a row")
        + " of "
        + claim.tree.shape.name();
  }
}
