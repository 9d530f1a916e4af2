package dev.walguard.domain.salvage;

import dev.walguard.ports.Shape;
import dev.walguard.ports.pages.Cell;
import dev.walguard.ports.pages.Pages;
import dev.walguard.ports.pages.TreePage;
import java.io.IOException;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Tests a donor's root page numbers against the file. A copy from another time may have others. */
final class Roots {
  private enum Verdict {
    FITS,
    DESTROYED,
    WRONG
  }

  private final Pages pages;
  private final Map<String, Shape> shapes;
  private final List<SchemaEntry> all;
  private final BitSet children = new BitSet();

  Roots(Pages pages, List<Shape> shapes, List<SchemaEntry> all) {
    this.pages = pages;
    this.shapes = shapes.stream().collect(Collectors.toMap(Shape::name, shape -> shape));
    this.all = all;
  }

  /** The entries, each with its root if the file bears that out, and with none if not. */
  List<SchemaEntry> check(List<SchemaEntry> donated, Donor.Origin origin, Freelist freelist)
      throws IOException {
    findChildren(freelist);
    Set<SchemaEntry> own = new HashSet<>(all);
    donated.forEach(own::remove);
    Set<Integer> taken = own.stream().map(entry -> entry.row().root()).collect(Collectors.toSet());
    Map<SchemaEntry, Verdict> verdicts = new HashMap<>();
    for (SchemaEntry entry : donated.stream().filter(SchemaEntry::hasTree).toList()) {
      int root = entry.row().root();
      verdicts.put(
          entry,
          root < 2 || taken.contains(root) || freelist.probablyFree(root)
              ? Verdict.WRONG
              : judge(entry));
    }
    int wrong = Collections.frequency(verdicts.values(), Verdict.WRONG);
    boolean sameLayout = origin == Donor.Origin.SCRIPT ? wrong == 0 : wrong * 4 <= verdicts.size();
    return donated.stream()
        .map(
            entry -> sameLayout && verdicts.get(entry) != Verdict.WRONG ? entry : entry.withRoot(0))
        .toList();
  }

  private void findChildren(Freelist freelist) throws IOException {
    for (int number = 2; number <= pages.count(); number++) {
      TreePage page =
          freelist.probablyFree(number)
              ? null
              : pages.tree(number).filter(found -> !found.leaf() && found.tidy()).orElse(null);
      if (page != null) {
        IntStream.concat(
                page.cells().stream().mapToInt(Cell::child), IntStream.of(page.rightChild()))
            .filter(child -> child > 0 && child <= pages.count())
            .forEach(children::set);
      }
    }
  }

  private Verdict judge(SchemaEntry entry) throws IOException {
    Shape shape = shapes.get(entry.row().name());
    Optional<TreePage> page = pages.tree(entry.row().root());
    if (shape == null || children.get(entry.row().root())) {
      return Verdict.WRONG;
    }
    for (int depth = 0; depth < 20 && page.isPresent() && !page.get().leaf(); depth++) {
      page = pages.tree(page.get().rightChild());
    }
    if (page.isEmpty()) {
      return Verdict.DESTROYED;
    }
    boolean fits =
        page.get().rowids() == (shape.kind() == Shape.Kind.TABLE)
            && new Fit(shape).of(page.get().cells()) != Fit.Grade.IMPOSSIBLE;
    return fits ? Verdict.FITS : Verdict.WRONG;
  }
}
