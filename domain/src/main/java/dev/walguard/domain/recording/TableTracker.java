package dev.walguard.domain.recording;

import dev.walguard.domain.rot.PageContents;
import dev.walguard.domain.salvage.FileAnalysis;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.PageLinks;
import dev.walguard.ports.history.PageTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Works out which tables a change concerns. It keeps the root of each page's b-tree up to date in
 * the {@link PageTable}, and needs only the changed pages for that: a page gets a new use only
 * together with a change to the page that points to it.
 */
public final class TableTracker {
  private static final String SCHEMA_TABLE = "sqlite_schema";

  /** Supplies the collaborators, so that a caller passes only its own arguments. */
  public interface Factory {
    TableTracker create(PageTable table, List<SchemaRow> schema);
  }

  private final PageLinks pageLinks;
  private final PageFiles pageFiles;
  private final PageTable table;
  private List<SchemaRow> schema = List.of();
  private Map<Integer, String> tablesByRoot = Map.of();
  private @Nullable FileHeader header;

  public TableTracker(
      PageLinks pageLinks, PageFiles pageFiles, PageTable table, List<SchemaRow> schema) {
    this.pageLinks = pageLinks;
    this.pageFiles = pageFiles;
    this.table = table;
    setSchema(schema);
  }

  List<SchemaRow> schema() {
    return schema;
  }

  /** Starts on a change. The page table must already have room for its pages. */
  Update begin(Change change) throws IOException {
    FileHeader current = header;
    if (current == null || (change.pages().length > 0 && change.pages()[0] == 1)) {
      current = pageFiles.header(Bytes.of(change.after().page(1)));
    }
    // The header of a damaged database may be anything, but its pages must still be recorded.
    Geometry geometry =
        new Geometry(
            change.pageSize(),
            Math.min(current.reservedBytes(), change.pageSize() - 480),
            current.largestRoot() != 0);
    Update update = new Update(change, geometry);
    if (header == null
        || header.schemaCookie() != current.schemaCookie()
        || change.kind() != Change.Kind.COMMIT) {
      update.changeSchema(
          FileAnalysis.schemaRows(
              pageFiles.pages(
                  PageContents.asBytes(change.after(), change.pageSize(), change.pageCount()),
                  geometry),
              current));
    }
    update.markFreePages(current.firstTrunk());
    // A damaged first page must not be taken for the schema of later commits.
    header = change.kind() == Change.Kind.DAMAGE ? null : current;
    return update;
  }

  private void setSchema(List<SchemaRow> rows) {
    schema = rows;
    tablesByRoot = new HashMap<>();
    rows.stream()
        .filter(row -> row.root() > 1)
        .forEach(row -> tablesByRoot.put(row.root(), row.table()));
  }

  /** The tracking of one change. */
  final class Update {
    private final Change change;
    private final int[] pages;
    private final Geometry geometry;
    private final Set<String> tables = new TreeSet<>();
    private final BitSet changed = new BitSet();

    /** The positions in {@link #pages} whose root is final. */
    private final BitSet settled = new BitSet();

    /** For each position in {@link #pages}, that of the page which points to it, plus one. */
    private final int[] parents;

    private Update(Change change, Geometry geometry) {
      this.change = change;
      this.pages = change.pages();
      this.geometry = geometry;
      this.parents = new int[pages.length];
    }

    /** Takes in the page at this position of the change. */
    void observe(int position, byte[] content, boolean differs) {
      changed.set(position, differs);
      if (!settled.get(position) && !geometry.isSpecial(pages[position])) {
        pageLinks.links(
            content,
            pages[position],
            geometry,
            target -> {
              int child = Arrays.binarySearch(pages, target);
              if (child >= 0) {
                parents[child] = position + 1;
              }
            });
      }
    }

    /** Returns the names of the tables, in alphabetical order. */
    List<String> finish() {
      for (int position = 0; position < pages.length; position++) {
        settle(position);
        if (changed.get(position)) {
          addTableOf(pages[position]);
        }
      }
      return List.copyOf(tables);
    }

    /** Follows the changed pages upwards, and gives all on the way the root of the topmost. */
    private void settle(int position) {
      int top = position;
      for (int steps = 0;
          !settled.get(top) && parents[top] != 0 && !isRoot(pages[top]) && steps < pages.length;
          steps++) {
        top = parents[top] - 1;
      }
      int root = isRoot(pages[top]) ? pages[top] : table.root(pages[top]);
      for (int at = position; !settled.get(at); at = at == top ? top : parents[at] - 1) {
        settled.set(at);
        table.setRoot(pages[at], geometry.isSpecial(pages[at]) ? 0 : root);
      }
    }

    private boolean isRoot(int page) {
      return page == 1 || tablesByRoot.containsKey(page);
    }

    private void addTableOf(int page) {
      String name = tablesByRoot.get(table.root(page));
      if (name != null) {
        tables.add(name);
      }
    }

    /**
     * SQLite adds freed pages to the first trunks of the freelist, so the walk ends at an unchanged
     * one.
     */
    private void markFreePages(int firstTrunk) throws IOException {
      int trunk = firstTrunk;
      for (int at = Arrays.binarySearch(pages, trunk);
          at >= 0 && !settled.get(at);
          at = Arrays.binarySearch(pages, trunk)) {
        markFree(trunk);
        trunk = pageLinks.freePages(change.after().page(trunk), geometry, this::markFree);
      }
    }

    private void markFree(int page) {
      if (page > 1 && page <= table.pageCount()) {
        table.setRoot(page, 0);
        int position = Arrays.binarySearch(pages, page);
        if (position >= 0) {
          settled.set(position);
        }
      }
    }

    /**
     * VACUUM and auto-vacuum move root pages, so b-trees are matched by name, and a renamed one by
     * its root.
     */
    private void changeSchema(List<SchemaRow> rows) {
      if (rows.equals(schema)) {
        return;
      }
      Map<String, SchemaRow> added = new HashMap<>();
      rows.forEach(row -> added.put(row.type() + " " + row.name(), row));
      Map<Integer, Integer> newRoots = new HashMap<>(Map.of(1, 1));
      List<SchemaRow> gone = new ArrayList<>();
      for (SchemaRow old : schema) {
        SchemaRow same = added.remove(old.type() + " " + old.name());
        if (same == null) {
          gone.add(old);
        } else {
          newRoots.put(old.root(), same.root());
        }
        if (same == null || !same.sql().equals(old.sql())) {
          tables.add(old.table());
        }
      }
      Set<Integer> addedRoots =
          added.values().stream().map(SchemaRow::root).collect(Collectors.toSet());
      gone.forEach(
          old -> newRoots.put(old.root(), addedRoots.contains(old.root()) ? old.root() : 0));
      added.values().forEach(row -> tables.add(row.table()));
      if (!tables.isEmpty()) {
        tables.add(SCHEMA_TABLE);
      }
      if (newRoots.entrySet().stream().anyMatch(move -> !move.getKey().equals(move.getValue()))) {
        for (int page = 1; page <= table.pageCount(); page++) {
          table.setRoot(
              page, table.root(page) == 0 ? 0 : newRoots.getOrDefault(table.root(page), 0));
        }
      }
      setSchema(rows);
    }
  }
}
