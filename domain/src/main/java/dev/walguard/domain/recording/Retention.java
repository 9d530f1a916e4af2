package dev.walguard.domain.recording;

import dev.walguard.domain.catalog.RowCounts;
import dev.walguard.domain.history.HistoryKeys;
import dev.walguard.domain.history.Inventory;
import dev.walguard.domain.history.StoredHistory;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.history.SegmentIndex;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Removes the commits that are older than a history's retention. It keeps the newest image from
 * before that age and all that follows, and the commits around a collapse in a table's rows.
 */
final class Retention {
  private Retention() {}

  static void apply(
      HistoryFormat format, HistoryStore store, HistoryKeys keys, Instant oldestWanted)
      throws IOException {
    StoredHistory history = new StoredHistory(format, store, keys);
    Inventory inventory = history.inventory();
    NavigableMap<Long, RowCounts> old = new TreeMap<>();
    for (Inventory.Image image : inventory.images().values()) {
      Optional<SegmentIndex> index = indexOf(history, image);
      if (index.filter(found -> found.first().time().isAfter(oldestWanted)).isPresent()) {
        break;
      }
      index.ifPresent(found -> old.put(image.commit(), new RowCounts(found.rows())));
    }
    if (old.isEmpty()) {
      return;
    }
    long firstKept = old.lastKey();
    NavigableMap<Long, Long> held = spansWithCollapse(old);
    List<HistoryStore.Entry> expired = new ArrayList<>();
    inventory
        .segments()
        .headMap(firstKept)
        .forEach(
            (first, segment) -> {
              Long next = inventory.segments().higherKey(first);
              Map.Entry<Long, Long> span = next == null ? null : held.lowerEntry(next);
              if (next != null && next <= firstKept && (span == null || first > span.getValue())) {
                expired.add(segment);
              }
            });
    inventory
        .imageParts()
        .headMap(firstKept)
        .forEach(
            (commit, parts) -> {
              // The image at the end of a held span shows the collapse to the next run.
              if (!held.containsKey(commit) && !held.containsValue(commit)) {
                expired.addAll(parts);
              }
            });
    if (!expired.isEmpty()) {
      // What is about to go is the only other way to the kept commits.
      for (HistoryStore.Entry part :
          Objects.requireNonNull(inventory.images().get(firstKept)).parts()) {
        history.verifyChecksums(part);
      }
      remove(store, keys, firstKept, expired);
    }
  }

  private static Optional<SegmentIndex> indexOf(StoredHistory history, Inventory.Image image)
      throws IOException {
    try {
      return image.complete() ? Optional.of(history.index(image.lastPart())) : Optional.empty();
    } catch (HistoryFormat.Damaged e) {
      return Optional.empty();
    }
  }

  /**
   * Finds the pairs of neighbouring images between which a table lost most of its rows. For each
   * table it takes the largest loss and the latest, so that a queue which empties every day does
   * not hold everything.
   */
  private static NavigableMap<Long, Long> spansWithCollapse(NavigableMap<Long, RowCounts> images) {
    Map<String, Long> latest = new HashMap<>();
    Map<String, Long> largest = new HashMap<>();
    Map<String, Long> largestLoss = new HashMap<>();
    images
        .headMap(images.lastKey())
        .forEach(
            (commit, counts) -> {
              for (RowCounts.Loss loss :
                  counts.collapsedBy(images.higherEntry(commit).getValue())) {
                latest.put(loss.table(), commit);
                if (loss.before() - loss.after() > largestLoss.getOrDefault(loss.table(), 0L)) {
                  largestLoss.put(loss.table(), loss.before() - loss.after());
                  largest.put(loss.table(), commit);
                }
              }
            });
    NavigableMap<Long, Long> spans = new TreeMap<>();
    Stream.concat(latest.values().stream(), largest.values().stream())
        .forEach(commit -> spans.put(commit, images.higherKey(commit)));
    return spans;
  }

  private static void remove(
      HistoryStore store, HistoryKeys keys, long firstKept, List<HistoryStore.Entry> expired)
      throws IOException {
    String marker = keys.expiry(firstKept);
    store.create(marker, Bytes.NONE);
    for (HistoryStore.Entry object : expired) {
      store.delete(object.key());
    }
    for (HistoryStore.Entry earlier : store.list(keys.expiryFolder())) {
      if (earlier.key().compareTo(marker) < 0) {
        store.delete(earlier.key());
      }
    }
  }
}
