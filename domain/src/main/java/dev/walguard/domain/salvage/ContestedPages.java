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
 * Tracks the pages that more than one pointer leads to, across the passes of a {@link PageScan}.
 *
 * <p>Such a page is withheld: every request for it is denied and recorded as a claim, until {@link
 * ContestedPageResolver} awards it to one claim. The claims on one page are called a contest. A
 * contest is identified by the number of the b-tree page, or of the last page of the overflow
 * chain.
 */
final class ContestedPages {
  /**
   * One pointer to a withheld page.
   *
   * @param parent the page that holds the pointer, or 0 for a root
   * @param cell the cell whose overflow chain leads to the page, or null for a b-tree page
   * @param position for an overflow chain, the page's position in its tree's {@link #overflowPages}
   */
  record Claim(BtreeScan tree, int page, int parent, @Nullable Cell cell, int position) {}

  /**
   * Identifies the winning claim by values that stay the same in the next pass, which creates new
   * trees and cells.
   */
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

  /** Withholds these pages, and returns whether any of them was not withheld already. */
  boolean withhold(BitSet pages) {
    int before = withheld.cardinality();
    withheld.or(pages);
    return withheld.cardinality() > before;
  }

  void beginPass() {
    claims.clear();
    overflowPages.clear();
  }

  /**
   * Returns whether the tree may have the page. A request for a withheld page that has no winner
   * yet is recorded as a claim.
   */
  boolean requestTreePage(BtreeScan tree, int page, int parent) throws IOException {
    return !isWithheld(page) || request(page, new Claim(tree, page, parent, null, 0));
  }

  /**
   * Returns whether the cell may have its overflow chain. Two chains that meet share all their
   * remaining pages, so the last page identifies the contest for all of them.
   */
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

  /** Returns the claims that this pass made on pages without a winner, by contest. */
  Map<Integer, List<Claim>> undecidedClaims() {
    return claims;
  }

  /**
   * Returns a tree's overflow pages in the order of its rows. They are recorded only while some
   * page is withheld.
   */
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

  /**
   * Returns a message about the awards that rest only on a page's position in the file, by the name
   * of the winning table or index.
   */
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
