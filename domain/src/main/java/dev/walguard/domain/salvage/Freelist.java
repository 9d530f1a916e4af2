package dev.walguard.domain.salvage;

import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Pages;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Optional;

/** Which pages are free, and which may be. A free page can be full of rows that were deleted. */
final class Freelist {
  private final Pages pages;
  private final int declaredPages;

  /** The pages that the freelist names. */
  private final BitSet listed = new BitSet();

  /** The pages that some page names which looks like a trunk that the freelist has lost. */
  private final BitSet trunks = new BitSet();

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

  /** A page behind the declared end may be left over, or the header may be the outdated one. */
  boolean probablyFree(int page) {
    return isListedOrInferred(page) || page > declaredPages;
  }

  boolean isListedOrInferred(int page) {
    return listed.get(page) || inferred.get(page);
  }

  /** How many more pages the header says are free than could be named. */
  long unlocatedFreePages() {
    return Math.max(0, unlocatedFreePages);
  }

  boolean truncated() {
    return declaredPages > pages.count();
  }

  /** Returns how many pages are rightly named, those cut off the file's end included. */
  boolean isTrunk(int page) {
    return trunks.get(page);
  }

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
