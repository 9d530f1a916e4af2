package dev.walguard.fakes;

import java.util.List;
import java.util.stream.Stream;

/** What a fake page holds. Damage is said, rather than spelled in bytes. */
public sealed interface Sheet {
  Sheet ZEROED = new Zeroed();

  static Tree leaf(boolean rowids, List<Entry> entries) {
    return new Tree(rowids, true, entries, 0, 0, true);
  }

  static Tree interior(boolean rowids, List<Entry> dividers, int rightChild) {
    return new Tree(rowids, false, dividers, rightChild, 0, true);
  }

  /** A b-tree page. */
  record Tree(
      boolean rowids,
      boolean leaf,
      List<Entry> entries,
      int rightChild,
      int damagedCells,
      boolean tidy)
      implements Sheet {
    public Tree {
      entries = List.copyOf(entries);
    }

    public Tree with(List<Entry> others) {
      return new Tree(rowids, leaf, others, rightChild, damagedCells, tidy);
    }

    public Tree withRightChild(int page) {
      return new Tree(rowids, leaf, entries, page, damagedCells, tidy);
    }

    /** With its free space wrong, and so many more cells that cannot be read. */
    public Tree untidy(int damaged) {
      return new Tree(rowids, leaf, entries, rightChild, damaged, false);
    }

    public List<Integer> children() {
      return leaf
          ? List.of()
          : Stream.concat(entries.stream().map(Entry::child), Stream.of(rightChild)).toList();
    }
  }

  /** A page of an overflow chain. */
  record Overflow(int next) implements Sheet {}

  /** A trunk of the freelist. */
  record Trunk(int next, List<Integer> leaves) implements Sheet {}

  /** A table leaf whose page header is gone. */
  record Headless(List<Entry> entries) implements Sheet {}

  /** A page of the pointer map. */
  record PointerMap() implements Sheet {}

  /** Nothing but zeros. */
  record Zeroed() implements Sheet {}
}
