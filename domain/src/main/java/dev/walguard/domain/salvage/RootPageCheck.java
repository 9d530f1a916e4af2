package dev.walguard.domain.salvage;

import dev.walguard.ports.engine.RecordLayout;
import dev.walguard.ports.format.Pages;
import dev.walguard.ports.format.TreePage;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Checks whether the root page numbers in a {@link SchemaSource} are right for the damaged file. A
 * schema that was saved at another time may have different ones.
 */
final class RootPageCheck {

  private final Pages pages;
  private final Map<String, RecordLayout> shapes;
  private final List<SchemaEntry> allEntries;
  private final BitSet childPages = new BitSet();

  RootPageCheck(Pages pages, List<RecordLayout> shapes, List<SchemaEntry> allEntries) {
    this.pages = pages;
    this.shapes = shapes.stream().collect(Collectors.toMap(RecordLayout::name, shape -> shape));
    this.allEntries = allEntries;
  }

  /**
   * Returns the imported entries, with root 0 in place of each root that the file contradicts. All
   * the roots are discarded if more than a quarter are wrong, or if any root from an SQL script is.
   */
  List<SchemaEntry> check(List<SchemaEntry> imported, SchemaSource.Origin origin, Freelist freelist)
      throws IOException {
    findChildPages(freelist);
    Set<SchemaEntry> ownEntries = new HashSet<>(allEntries);
    imported.forEach(ownEntries::remove);
    Set<Integer> rootsInUse =
        ownEntries.stream().map(entry -> entry.row().root()).collect(Collectors.toSet());
    List<SchemaEntry> trees = imported.stream().filter(SchemaEntry::hasTree).toList();
    Set<SchemaEntry> withWrongRoot = new HashSet<>();
    for (SchemaEntry entry : trees) {
      int root = entry.row().root();
      if (root < 2
          || rootsInUse.contains(root)
          || freelist.probablyFree(root)
          || !rootIsPlausible(entry)) {
        withWrongRoot.add(entry);
      }
    }
    boolean sameLayout =
        origin == SchemaSource.Origin.SCRIPT
            ? withWrongRoot.isEmpty()
            : withWrongRoot.size() * 4 <= trees.size();
    return imported.stream()
        .map(entry -> sameLayout && !withWrongRoot.contains(entry) ? entry : entry.withRoot(0))
        .toList();
  }

  private void findChildPages(Freelist freelist) throws IOException {
    for (int number = 2; number <= pages.count(); number++) {
      TreePage page =
          freelist.probablyFree(number)
              ? null
              : pages.tree(number).filter(found -> !found.leaf() && found.tidy()).orElse(null);
      if (page != null) {
        page.children()
            .filter(child -> child > 0 && child <= pages.count())
            .forEach(childPages::set);
      }
    }
  }

  /**
   * Whether the root is no other page's child, and its rightmost leaf has the right kind and shape.
   * A destroyed tree is no evidence against the root, so it passes.
   */
  private boolean rootIsPlausible(SchemaEntry entry) throws IOException {
    RecordLayout shape = shapes.get(entry.row().name());
    Optional<TreePage> page = pages.tree(entry.row().root());
    if (shape == null || childPages.get(entry.row().root())) {
      return false;
    }
    for (int depth = 0; depth < 20 && page.isPresent() && !page.get().leaf(); depth++) {
      page = pages.tree(page.get().rightChild());
    }
    return page.isEmpty()
        || (page.get().rowids() == (shape.kind() == RecordLayout.Kind.TABLE)
            && new ShapeMatcher(shape).grade(page.get().cells()) != ShapeMatcher.Grade.IMPOSSIBLE);
  }
}
