package dev.walguard.domain.changes;

import dev.walguard.ports.format.Cell;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The pages of one b-tree, as its interior pages list them. Finding them reads only one leaf.
 *
 * @param leaves in the order of their keys
 */
record TreeOutline(List<Integer> interior, List<Integer> leaves, boolean rowids) {
  private static final int MAX_DEPTH = 20;

  /** Thrown for a page that should belong to a b-tree, and cannot be decoded. */
  static final class Unreadable extends IOException {
    private static final long serialVersionUID = 1;

    Unreadable(int page) {
      super("page " + page + " of the recorded database is damaged");
    }
  }

  static TreeOutline of(Pages pages, int root) throws IOException {
    List<Integer> interior = new ArrayList<>();
    List<Integer> level = List.of(root);
    for (int depth = 0; !decode(pages, level.get(0)).leaf(); depth++) {
      interior.addAll(level);
      List<Integer> below = new ArrayList<>();
      for (int page : level) {
        TreePage parent = decode(pages, page);
        parent.children().forEach(below::add);
        if (parent.leaf() || depth == MAX_DEPTH || below.size() > pages.count()) {
          throw new Unreadable(page);
        }
      }
      level = below;
    }
    return new TreeOutline(interior, level, decode(pages, root).rowids());
  }

  static TreePage decode(Pages pages, int page) throws IOException {
    return pages
        .tree(page)
        .filter(found -> found.damagedCells() == 0)
        .orElseThrow(() -> new Unreadable(page));
  }

  /** The overflow pages of the cells on one page. */
  static List<Integer> overflowOf(Pages pages, int page) throws IOException {
    List<Integer> chain = new ArrayList<>();
    for (Cell cell : decode(pages, page).cells()) {
      int next = cell.firstOverflowPage();
      for (int left = cell.overflowPages(); left > 0; left--) {
        if (next < 2 || next > pages.count()) {
          throw new Unreadable(page);
        }
        chain.add(next);
        next = left > 1 ? pages.link(next) : 0;
      }
    }
    return chain;
  }

  List<Integer> all() {
    return Stream.concat(interior.stream(), leaves.stream()).toList();
  }
}
