package dev.walguard.sqlite.check;

import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One b-tree's rules, in the form that the checker's threads share. */
final class Tree {
  final int number;
  final TreeRules rules;
  final KeyOrder order;
  final RowRules rowRules;
  final boolean isIndex;

  /** How many fields a record has at most. */
  final int fields;

  /** For an index, the positions of all its fields. */
  final int[] ownFields;

  /**
   * For a table, the numbers of its indexes' b-trees, and each one's {@link
   * TreeRules.Index#sources}.
   */
  final int[] indexes;

  final int[][] indexSources;

  /** For an index, whether its entries end in a rowid. */
  boolean endsInRowid;

  /** Set by any thread that cannot prove one of the records. The rest are then skipped. */
  volatile boolean inDoubt;

  private Tree(int number, TreeRules rules, Charset encoding) {
    this.number = number;
    this.rules = rules;
    this.order = new KeyOrder(rules);
    this.rowRules = new RowRules(rules, encoding);
    this.isIndex = rules.columns().isEmpty();
    this.fields = isIndex ? rules.order().size() : rowRules.fieldCount();
    this.ownFields = new int[fields];
    for (int i = 0; i < fields; i++) {
      ownFields[i] = i;
    }
    this.indexes = new int[rules.indexes().size()];
    this.indexSources = new int[indexes.length][];
  }

  /** Numbers the b-trees, and connects each table with its indexes. */
  static List<Tree> of(List<TreeRules> all, Charset encoding) throws Doubt {
    List<Tree> trees = new ArrayList<>();
    Map<Integer, Tree> byRoot = new HashMap<>();
    for (TreeRules rules : all) {
      Tree tree = new Tree(trees.size(), rules, encoding);
      trees.add(tree);
      Doubt.unless(byRoot.put(rules.root(), tree) == null);
    }
    for (Tree table : trees) {
      for (int i = 0; i < table.indexes.length; i++) {
        TreeRules.Index rules = table.rules.indexes().get(i);
        Tree index = Objects.requireNonNull(byRoot.get(rules.root()));
        index.endsInRowid = table.rules.rowids();
        table.indexes[i] = index.number;
        table.indexSources[i] = new int[rules.sources().size()];
        for (int field = 0; field < rules.sources().size(); field++) {
          table.indexSources[i][field] = rules.sources().get(field);
        }
      }
    }
    return trees;
  }

  boolean checksRecords() {
    return rules.checksRecords() && !inDoubt;
  }
}
