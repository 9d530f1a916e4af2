package dev.walguard.domain.salvage;

import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Pages;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Optional;

/**
 * Reads a possibly damaged freelist, to tell which pages are free and which may be.
 *
 * <p>A free page can still be full of deleted rows, which salvage must not bring back.
 */
final class Freelist {
  private final Pages pages;

  /** The page count in the header, or the file's actual page count if the header's is not valid. */
  private final int declaredPages;

  /** The trunk and leaf pages that the freelist reaches from the header. */
  private final BitSet listed = new BitSet();

  /** The trunk pages among {@link #listed}. */
  private final BitSet trunks = new BitSet();

  /** The unreachable pages that look like freelist trunks, and the leaves that those pages list. */
  private final BitSet inferred = new BitSet();

  private final BitSet inUse;
  private long unlocatedFreePages;
  private boolean sound = true;

  Freelist(Pages pages, FileHeader header, BitSet inUse) throws IOException {
    this.pages = pages;
    this.inUse = inUse;
    this.declaredPages =
        header.pageCountIsCurrent() && header.pageCount() > 0 ? header.pageCount() : pages.count();
    unlocatedFreePages = header.freePages() - readTrunkChain(header.firstTrunk());
    sound &= unlocatedFreePages == 0;
    if (!sound || header.freePages() == 0) {
      findLostTrunks();
      unlocatedFreePages -= inferred.cardinality();
    }
  }

  boolean sound() {
    return sound && inferred.isEmpty();
  }

  boolean isListed(int page) {
    return listed.get(page);
  }

  /**
   * Whether the page is listed or inferred as free, or lies past the header's page count. A page
   * past that count is probably left over, but the count itself may be outdated.
   */
  boolean probablyFree(int page) {
    return isListedOrInferred(page) || page > declaredPages;
  }

  boolean isListedOrInferred(int page) {
    return listed.get(page) || inferred.get(page);
  }

  /** Returns how many of the free pages that the header counts are neither listed nor inferred. */
  long unlocatedFreePages() {
    return Math.max(0, unlocatedFreePages);
  }

  /** Whether the file has fewer pages than its header says. */
  boolean truncated() {
    return declaredPages > pages.count();
  }

  boolean isTrunk(int page) {
    return trunks.get(page);
  }

  /**
   * Follows the chain of trunk pages, and returns how many valid free pages it has. Leaves that
   * were cut off the end of the file count as valid.
   */
  private long readTrunkChain(int firstTrunk) throws IOException {
    long validPages = 0;
    for (int number = firstTrunk; number != 0; ) {
      Optional<Pages.Trunk> trunk =
          canBeFree(number) && !listed.get(number) ? pages.trunk(number) : Optional.empty();
      if (trunk.isEmpty()) {
        sound = false;
        break;
      }
      listed.set(number);
      trunks.set(number);
      validPages++;
      for (int leaf : trunk.get().leaves()) {
        boolean valid =
            leaf > pages.count() ? leaf <= declaredPages : canBeFree(leaf) && !listed.get(leaf);
        validPages += valid ? 1 : 0;
        sound &= valid;
        if (leaf > 1 && leaf <= pages.count()) {
          listed.set(leaf);
        }
      }
      number = trunk.get().next();
    }
    return validPages;
  }

  /** Looks among the unused pages for trunks that the chain no longer reaches. */
  private void findLostTrunks() throws IOException {
    for (int page = inUse.nextClearBit(2);
        page <= pages.count();
        page = inUse.nextClearBit(page + 1)) {
      Optional<Pages.Trunk> trunk =
          listed.get(page) ? Optional.empty() : pages.trunk(page).filter(this::isPlausibleTrunk);
      if (trunk.isPresent()) {
        inferred.set(page);
        trunk.get().leaves().stream()
            .filter(leaf -> leaf <= pages.count() && !listed.get(leaf))
            .forEach(inferred::set);
      }
    }
  }

  private boolean isPlausibleTrunk(Pages.Trunk trunk) {
    int highestPage = Math.max(declaredPages, pages.count());
    return !trunk.leaves().isEmpty()
        && trunk.next() >= 0
        && trunk.next() <= highestPage
        && trunk.leaves().stream()
            .allMatch(leaf -> leaf > pages.count() ? leaf <= highestPage : canBeFree(leaf))
        && new HashSet<>(trunk.leaves()).size() == trunk.leaves().size();
  }

  private boolean canBeFree(int page) {
    return page > 1
        && page <= pages.count()
        && !inUse.get(page)
        && !pages.geometry().isSpecial(page);
  }
}
