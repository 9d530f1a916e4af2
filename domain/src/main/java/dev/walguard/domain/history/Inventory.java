package dev.walguard.domain.history;

import dev.walguard.ports.history.HistoryStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;

/**
 * The objects that a store has of one history, as its listing shows them.
 *
 * @param segments the segments with commits, by their first commit
 * @param images the images whose last part is there, by their commit
 * @param imageParts the parts of all images, finished or not, by their commit
 * @param firstKept the commits before this one may have been removed on purpose
 */
public record Inventory(
    NavigableMap<Long, HistoryStore.Entry> segments,
    NavigableMap<Long, Image> images,
    NavigableMap<Long, List<HistoryStore.Entry>> imageParts,
    long firstKept) {

  /** A full copy of the database as it was after one commit. */
  public record Image(long commit, List<HistoryStore.Entry> parts, boolean complete) {
    public HistoryStore.Entry lastPart() {
      return parts.get(parts.size() - 1);
    }
  }

  /**
   * The images are listed first, because a recorder stores an image only after the segment with its
   * commit.
   */
  public static Inventory of(HistoryStore store, HistoryKeys keys) throws IOException {
    NavigableMap<Long, Image> images = new TreeMap<>();
    NavigableMap<Long, List<HistoryStore.Entry>> imageParts = new TreeMap<>();
    Map<String, List<HistoryStore.Entry>> byAttempt = new HashMap<>();
    for (HistoryStore.Entry entry : store.list(keys.imageFolder())) {
      Matcher name = HistoryKeys.IMAGE_PART.matcher(entry.key());
      if (name.matches()) {
        long commit = Long.parseLong(name.group(1));
        imageParts.computeIfAbsent(commit, unused -> new ArrayList<>()).add(entry);
        List<HistoryStore.Entry> parts =
            byAttempt.computeIfAbsent(name.group(1) + name.group(2), unused -> new ArrayList<>());
        parts.add(entry);
        if (name.group(4) != null) {
          Image image =
              new Image(
                  commit, List.copyOf(parts), parts.size() == Integer.parseInt(name.group(3)));
          images.merge(commit, image, (earlier, later) -> earlier.complete ? earlier : later);
        }
      }
    }
    NavigableMap<Long, HistoryStore.Entry> segments = numbered(store, keys.logFolder());
    NavigableMap<Long, HistoryStore.Entry> expiries = numbered(store, keys.expiryFolder());
    return new Inventory(segments, images, imageParts, expiries.isEmpty() ? 1 : expiries.lastKey());
  }

  private static NavigableMap<Long, HistoryStore.Entry> numbered(HistoryStore store, String folder)
      throws IOException {
    NavigableMap<Long, HistoryStore.Entry> found = new TreeMap<>();
    for (HistoryStore.Entry entry : store.list(folder)) {
      Matcher name = HistoryKeys.NUMBERED.matcher(entry.key());
      if (name.matches()) {
        found.put(Long.parseLong(name.group(1)), entry);
      }
    }
    return found;
  }
}
