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

/** Tests a donor's root page numbers against the file. A copy from another time may have others. */
final class RootPageCheck {

  private final Pages pages;
  private final Map<String, RecordLayout> shapes;
  private final List<SchemaEntry> all;
  private final BitSet children = new BitSet();

  RootPageCheck(Pages pages, List<RecordLayout> shapes, List<SchemaEntry> all) {
    this.pages = pages;
    this.shapes = shapes.stream().collect(Collectors.toMap(RecordLayout::name, shape -> shape));
    this.all = all;
  }

  /** The entries, each with its root if the file bears that out, and with none if not. */
  List<SchemaEntry> check(List<SchemaEntry> donated, SchemaSource.Origin origin, Freelist freelist)
      throws IOException {
    findChildren(freelist);
    Set<SchemaEntry> own = new HashSet<>(all);
    donated.forEach(own::remove);
    Set<Integer> taken = own.stream().map(entry -> entry.row().root()).collect(Collectors.toSet());
    List<SchemaEntry> trees = donated.stream().filter(SchemaEntry::hasTree).toList();
    Set<SchemaEntry> wrong = new HashSet<>();
    for (SchemaEntry entry : trees) {
      int root = entry.row().root();
      if (root < 2
          || taken.contains(root)
          || freelist.probablyFree(root)
          || !mayBeAtItsRoot(entry)) {
        wrong.add(entry);
      }
    }
    boolean sameLayout =
        origin == SchemaSource.Origin.SCRIPT ? wrong.isEmpty() : wrong.size() * 4 <= trees.size();
    return donated.stream()
        .map(entry -> sameLayout && !wrong.contains(entry) ? entry : entry.withRoot(0))
        .toList();
  }

  private void findChildren(Freelist freelist) throws IOException {
    for (int number = 2; number <= pages.count(); number++) {
      TreePage page =
          freelist.probablyFree(number)
              ? null
              : pages.tree(number).filter(found -> !found.leaf() && found.tidy()).orElse(null);
      if (page != null) {
        page.children().filter(child -> child > 0 && child <= pages.count()).forEach(children::set);
      }
    }
  }

  /** A tree that is destroyed says nothing against it. */
  private boolean mayBeAtItsRoot(SchemaEntry entry) throws IOException {
    RecordLayout shape = shapes.get(entry.row().name());
    Optional<TreePage> page = pages.tree(entry.row().root());
    if (shape == null || children.get(entry.row().root())) {
      return false;
    }
    for (int depth = 0; depth < 20 && page.isPresent() && !page.get().leaf(); depth++) {
      page = pages.tree(page.get().rightChild());
    }
    return page.isEmpty()
        || (page.get().rowids() == (shape.kind() == RecordLayout.Kind.TABLE)
            && new ShapeMatcher(shape).of(page.get().cells()) != ShapeMatcher.Grade.IMPOSSIBLE);
  }
}
