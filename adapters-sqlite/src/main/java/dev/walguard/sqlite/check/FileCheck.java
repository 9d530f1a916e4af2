package dev.walguard.sqlite.check;

import dev.walguard.model.Progress;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.runtime.Workers;
import dev.walguard.sqlite.format.DiskPageFiles;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Tries to prove that a database file passes SQLite's {@code integrity_check}, in three steps:
 *
 * <ol>
 *   <li>{@link InteriorWalk} finds each b-tree's leaves, and the keys between them.
 *   <li>On every core, a {@link LeafPass} reads the pages in file order, and checks the leaves.
 *   <li>{@link PageMap} accounts for every page, and {@link IndexSums} compares each index with its
 *       table.
 * </ol>
 *
 * <p>Each rule here is at least as strict as SQLite's. A file that is unusual but sound may
 * therefore be in doubt, which costs only time.
 */
public final class FileCheck {
  static final String STAGE = "checking";

  /** A run of pages of this size stays in a core's cache while it is checked. */
  private static final int RUN_BYTES = 1 << 17;

  private static final int RUNS_PER_THREAD = 8;
  private static final int MIN_USABLE = 480;

  private final Workers workers;
  private final int maxThreads;
  private final long maxBytes;

  /**
   * Creates a checker.
   *
   * @param maxBytes the memory that the map of a file's pages and keys may take. A file that needs
   *     more is left to SQLite
   */
  public FileCheck(Workers workers, int maxThreads, long maxBytes) {
    this.workers = workers;
    this.maxThreads = maxThreads;
    this.maxBytes = maxBytes;
  }

  /**
   * Checks the content, whose schema must be the one with this cookie and these b-trees.
   *
   * @return the tables whose records could not be proven sound; empty if the pages could not
   */
  public Optional<Set<String>> run(
      Bytes content, int schemaCookie, List<TreeRules> rules, Progress progress)
      throws IOException {
    try {
      FileHeader header = new DiskPageFiles().header(content);
      int pageCount = checkHeader(header, content.size(), schemaCookie, rules);
      PageMap map = new PageMap(content, header.geometry(), pageCount);
      map.claimFreelist(header.firstTrunk(), header.freePages());
      return Optional.of(check(map, Tree.of(rules, header.charset()), progress));
    } catch (Doubt e) {
      return Optional.empty();
    }
  }

  /** Returns the number of pages. */
  private int checkHeader(FileHeader header, long size, int schemaCookie, List<TreeRules> rules)
      throws Doubt {
    Doubt.unless(
        header.magic()
            && header.fractions()
            && Geometry.isPageSize(header.pageSize())
            && header.geometry().usable() >= MIN_USABLE
            && header.encoding() >= 1
            && header.encoding() <= 3
            && header.schemaCookie() == schemaCookie
            && size % header.pageSize() == 0);
    long filePages = size / header.pageSize();
    long pages =
        header.pageCountIsCurrent() && header.pageCount() != 0 ? header.pageCount() : filePages;
    Doubt.unless(
        pages >= 1
            && pages <= filePages
            && pages < Integer.MAX_VALUE / 2
            && pages * PageMap.BYTES_PER_PAGE <= maxBytes);
    int largestRoot = 0;
    for (TreeRules tree : rules) {
      largestRoot = Math.max(largestRoot, tree.root());
    }
    Doubt.unless(
        header.largestRoot() == 0
            ? header.incrementalVacuum() == 0
            : header.largestRoot() == largestRoot);
    return (int) pages;
  }

  private Set<String> check(PageMap map, List<Tree> trees, Progress progress)
      throws IOException, Doubt {
    SecureRandom random = new SecureRandom();
    long key0 = random.nextLong();
    long key1 = random.nextLong();
    int pagesPerRun = Math.min(RUN_BYTES / map.geometry.pageSize(), map.pageCount);
    List<CellChecker> checkers = new ArrayList<>();
    do {
      checkers.add(new CellChecker(map, new IndexSums(key0, key1, trees.size())));
    } while (checkers.size() < Math.min(maxThreads, map.pageCount / pagesPerRun / RUNS_PER_THREAD));

    InteriorWalk walk =
        new InteriorWalk(
            map,
            checkers.get(0),
            progress,
            maxBytes - (long) map.pageCount * PageMap.BYTES_PER_PAGE);
    for (Tree tree : trees) {
      walk.walk(tree);
    }
    Doubt.unless(passOverLeaves(map, checkers, pagesPerRun, new AtomicInteger(1), progress));

    IndexSums total = new IndexSums(key0, key1, trees.size());
    for (CellChecker checker : checkers) {
      checker.claimChains();
      total.addAll(checker.sums);
    }
    map.requireComplete();
    Set<String> inDoubt = new LinkedHashSet<>();
    for (Tree tree : trees) {
      if (tree.inDoubt || !total.isBalanced(tree.number)) {
        inDoubt.add(tree.rules.table());
      }
    }
    return inDoubt;
  }

  /**
   * Runs one pass on this thread, and one on a worker for each further checker. Returns whether all
   * succeeded.
   */
  private boolean passOverLeaves(
      PageMap map,
      List<CellChecker> checkers,
      int pagesPerRun,
      AtomicInteger nextPage,
      Progress progress)
      throws IOException {
    List<Workers.Pending<Boolean>> others = new ArrayList<>();
    try {
      for (CellChecker checker : checkers.subList(1, checkers.size())) {
        others.add(workers.start(() -> pass(map, checker, pagesPerRun, nextPage, Progress.NONE)));
      }
      boolean proven = pass(map, checkers.get(0), pagesPerRun, nextPage, progress);
      for (Workers.Pending<Boolean> other : others) {
        proven &= other.join();
      }
      return proven;
    } finally {
      nextPage.set(map.pageCount + 1);
      others.forEach(Workers.Pending::close);
    }
  }

  private static boolean pass(
      PageMap map, CellChecker checker, int pagesPerRun, AtomicInteger nextPage, Progress progress)
      throws IOException {
    LeafPass leaves = new LeafPass(map, checker, pagesPerRun);
    try {
      for (int first = nextPage.getAndAdd(pagesPerRun);
          first <= map.pageCount;
          first = nextPage.getAndAdd(pagesPerRun)) {
        progress.step(STAGE, first - 1, map.pageCount);
        leaves.checkRun(first);
      }
      return true;
    } catch (Doubt e) {
      return false;
    } finally {
      // After a doubt or a failure, the other threads need not go on.
      nextPage.set(map.pageCount + 1);
    }
  }
}
