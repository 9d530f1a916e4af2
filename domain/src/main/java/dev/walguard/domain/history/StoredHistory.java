package dev.walguard.domain.history;

import dev.walguard.model.HistoryCommit;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.history.SegmentIndex;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads one history's segments, and finds commits in them. Closing it closes the store. */
public final class StoredHistory implements AutoCloseable {
  /** Reads from one object. */
  interface Reading<T> {
    T from(HistoryFormat.SegmentReader reader) throws IOException;
  }

  private final HistoryFormat format;
  private final HistoryStore store;
  private final HistoryKeys keys;
  private final Inventory inventory;

  public StoredHistory(HistoryFormat format, HistoryStore store, HistoryKeys keys)
      throws IOException {
    this.format = format;
    this.store = store;
    this.keys = keys;
    this.inventory = Inventory.of(store, keys);
  }

  public Inventory inventory() {
    return inventory;
  }

  public static HistoryCommit describe(CommitRecord commit) {
    return new HistoryCommit(
        commit.number(),
        commit.time(),
        commit.branch(),
        commit.tables(),
        commit.gap(),
        commit.origin().damage());
  }

  /** Reads the index of a segment or of an image's part. */
  public SegmentIndex index(HistoryStore.Entry segment) throws IOException {
    try {
      return requireOwn(segment, format.index(store, segment));
    } catch (HistoryFormat.Damaged | NoSuchFileException e) {
      throw damaged(segment, e);
    }
  }

  /** Throws unless all of the object matches its checksums. */
  public void verifyChecksums(HistoryStore.Entry segment) throws IOException {
    read(
        segment,
        reader -> {
          reader.verify();
          return true;
        });
  }

  /**
   * Opens the object for the reading. Damage that the reading meets is reported with the object's
   * key.
   */
  <T> T read(HistoryStore.Entry segment, Reading<T> reading) throws IOException {
    try (HistoryFormat.SegmentReader reader = format.open(store, segment)) {
      requireOwn(segment, reader.index());
      return reading.from(reader);
    } catch (HistoryFormat.Damaged | NoSuchFileException e) {
      throw damaged(segment, e);
    }
  }

  public Optional<CommitRecord> latest() throws IOException {
    return inventory.segments().isEmpty()
        ? Optional.empty()
        : Optional.of(index(inventory.segments().lastEntry().getValue()).last());
  }

  /**
   * Finds the newest commit that passes the test. It looks no further back than this many segments.
   */
  public Optional<CommitRecord> findLast(Predicate<CommitRecord> test, int maxSegments)
      throws IOException {
    for (HistoryStore.Entry segment :
        inventory.segments().descendingMap().values().stream().limit(maxSegments).toList()) {
      Optional<CommitRecord> found =
          index(segment).commits().stream().filter(test).reduce((earlier, later) -> later);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /**
   * The pages that the commits after {@code from} and up to {@code to} wrote; empty if that is not
   * known.
   */
  Optional<BitSet> pagesWritten(CommitRecord from, long to) throws IOException {
    BitSet pages = new BitSet();
    byte[] unused = new byte[from.pageSize()];
    for (long next = from.number() + 1; next <= to; ) {
      Map.Entry<Long, HistoryStore.Entry> segment = inventory.segments().floorEntry(next);
      long first = next;
      next =
          segment == null
              ? 0
              : read(
                  segment.getValue(),
                  reader -> {
                    for (CommitRecord commit : reader.index().commits()) {
                      if (commit.pageSize() != from.pageSize()
                          || (commit.imageOnly() && commit.number() >= first)) {
                        return 0L;
                      }
                      for (int left = commit.entries(); left > 0; left--) {
                        int page = reader.nextPage();
                        reader.decode(unused, unused);
                        if (commit.number() >= first
                            && commit.number() <= to
                            && page <= commit.pageCount()) {
                          pages.set(page);
                        }
                      }
                    }
                    return reader.index().last().number() + 1;
                  });
      if (next <= first) {
        return Optional.empty();
      }
    }
    return Optional.of(pages);
  }

  public Optional<CommitRecord> find(long number) throws IOException {
    Inventory.Image image = inventory.images().get(number);
    Map.Entry<Long, HistoryStore.Entry> segment = inventory.segments().floorEntry(number);
    try {
      Optional<CommitRecord> found =
          segment == null
              ? Optional.empty()
              : index(segment.getValue()).commits().stream()
                  .filter(commit -> commit.number() == number)
                  .findFirst();
      if (found.isPresent() || image == null) {
        return found;
      }
    } catch (HistoryFormat.Damaged e) {
      if (image == null) {
        throw e;
      }
    }
    return Optional.of(index(image.lastPart()).first());
  }

  /**
   * Finds the last commit at or before this time. It is empty if there is none, or if commits that
   * followed it are gone, because one of those may be the right one.
   */
  Optional<CommitRecord> at(Instant time) throws IOException {
    List<HistoryStore.Entry> segments = List.copyOf(inventory.segments().values());
    Optional<SegmentIndex> found = Optional.empty();
    for (int low = 0, high = segments.size() - 1; low <= high; ) {
      int middle = (low + high) >>> 1;
      SegmentIndex index = index(segments.get(middle));
      if (index.first().time().isAfter(time)) {
        high = middle - 1;
      } else {
        found = Optional.of(index);
        low = middle + 1;
      }
    }
    return found.flatMap(
        index ->
            index.commits().stream()
                .filter(commit -> !commit.time().isAfter(time))
                .reduce((earlier, later) -> later)
                .filter(
                    commit ->
                        commit.number() < index.last().number() || !isFollowedByHole(commit)));
  }

  private boolean isFollowedByHole(CommitRecord lastOfSegment) {
    Long next = inventory.segments().higherKey(lastOfSegment.number());
    return next != null && next != lastOfSegment.number() + 1;
  }

  @Override
  public void close() {
    store.close();
  }

  private SegmentIndex requireOwn(HistoryStore.Entry segment, SegmentIndex index)
      throws HistoryFormat.Damaged {
    long first = index.first().number();
    HistoryKeys own = new HistoryKeys(index.history());
    if (!own.equals(keys)
        || !(segment.key().equals(keys.segment(first))
            || inventory.imageParts().getOrDefault(first, List.of()).contains(segment))) {
      throw new HistoryFormat.Damaged("it belongs under another name");
    }
    return index;
  }

  private static HistoryFormat.Damaged damaged(HistoryStore.Entry segment, IOException cause) {
    return new HistoryFormat.Damaged(
        segment.key()
            + (cause instanceof NoSuchFileException
                ? " is missing"
                : " is damaged: " + cause.getMessage()));
  }
}
