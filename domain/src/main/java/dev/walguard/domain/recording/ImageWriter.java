package dev.walguard.domain.recording;

import dev.walguard.domain.catalog.RowCounts;
import dev.walguard.domain.rot.PageHasher;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.Hash;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.PageLinks;
import dev.walguard.ports.history.PageTable;
import dev.walguard.ports.history.SegmentIndex;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Writes a full image of one commit, a few pages at a time, while later commits are recorded. A
 * page that a later commit is about to change is written first, so no lock is needed for all that
 * time.
 */
final class ImageWriter implements AutoCloseable {
  private static final int PART_BYTES = 16 << 20;
  private static final int STEP_BYTES = 2 << 20;

  private final PageLinks pageLinks;
  private final Outbox outbox;
  private final CommitRecord commit;
  private final String attempt = UUID.randomUUID().toString().substring(0, 8);
  private final BitSet unwritten = new BitSet();
  private final int[] roots;
  private final Map<Integer, String> tablesByRoot = new HashMap<>();
  private final Map<String, Long> rows = new TreeMap<>();
  private final Deque<SegmentIndex.PageRun> runs = new ArrayDeque<>();
  private HistoryRecords.@Nullable SegmentWriter part;
  private int parts;
  private int entries;
  private long bytes;

  /** The page table and the schema must be those of the commit. */
  ImageWriter(
      PageLinks pageLinks,
      Outbox outbox,
      CommitRecord commit,
      PageTable table,
      List<SchemaRow> schema) {
    this.pageLinks = pageLinks;
    this.outbox = outbox;
    this.commit = commit;
    this.roots = table.copyOfRoots();
    unwritten.set(1, commit.pageCount() + 1);
    unwritten.clear(PageHasher.lockPage(commit.pageSize()));
    Set<String> counted = Set.copyOf(RowCounts.tablesIn(schema));
    for (SchemaRow row : schema) {
      if (row.root() > 1 && row.type().equals("table") && counted.contains(row.name())) {
        tablesByRoot.put(row.root(), row.name());
        rows.put(row.name(), 0L);
      }
    }
  }

  boolean needs(int page) {
    return unwritten.get(page);
  }

  long bytesLeft() {
    return (long) unwritten.cardinality() * commit.pageSize();
  }

  /**
   * Adds a page that the image {@link #needs}, with the content and the hash that it had at the
   * image's commit.
   */
  void add(int page, Hash hash, byte[] content) throws IOException {
    if (part != null && part.length() >= PART_BYTES) {
      finishPart(/* last= */ false);
    }
    if (part == null) {
      part = outbox.local().newSegment();
    }
    part.add(page, hash, content, null);
    entries++;
    boolean continuesRun = !runs.isEmpty() && runs.getLast().last() == page - 1;
    runs.add(new SegmentIndex.PageRun(continuesRun ? runs.removeLast().first() : page, page));
    unwritten.clear(page);
    String table = tablesByRoot.get(roots[page]);
    if (table != null) {
      rows.merge(table, (long) pageLinks.rows(content, page), Long::sum);
    }
  }

  /**
   * Adds the next pages. Returns the image's description if it is complete now.
   *
   * @throws Discontinuity if a page is not as it was recorded
   */
  Optional<HistoryRecords.ImageAge> advance(PageTable table, Change.RecordedPages recorded)
      throws IOException {
    int page = unwritten.nextSetBit(1);
    for (int left = STEP_BYTES / commit.pageSize();
        left > 0 && page > 0;
        left--, page = unwritten.nextSetBit(page)) {
      byte[] content = recorded.page(page);
      if (content == null) {
        throw new Discontinuity("page " + page + " has changed without a commit");
      }
      add(page, table.hash(page), content);
    }
    if (page > 0) {
      return Optional.empty();
    }
    finishPart(/* last= */ true);
    return Optional.of(new HistoryRecords.ImageAge(commit.number(), commit.time(), bytes, 0, 0));
  }

  private void finishPart(boolean last) throws IOException {
    try (HistoryRecords.SegmentWriter finished = Objects.requireNonNull(part)) {
      part = null;
      String key = outbox.keys().imagePart(commit.number(), attempt, ++parts, last);
      long size =
          finished.finish(
              key,
              new SegmentIndex(
                  outbox.keys().id(),
                  Hash.NONE,
                  List.of(commit.withEntries(entries)),
                  last ? rows : Map.of(),
                  List.copyOf(runs)));
      outbox.add(key, size);
      bytes += size;
      entries = 0;
      runs.clear();
    }
  }

  @Override
  public void close() {
    if (part != null) {
      part.close();
    }
  }
}
