package dev.walguard.domain.history;

import dev.walguard.domain.MessageText;
import dev.walguard.domain.rot.PageHasher;
import dev.walguard.model.Progress;
import dev.walguard.ports.fs.WritableBytes;
import dev.walguard.ports.history.CommitRecord;
import dev.walguard.ports.history.Hash;
import dev.walguard.ports.history.HistoryFormat;
import dev.walguard.ports.history.HistoryStore;
import dev.walguard.ports.history.PageTable;
import dev.walguard.ports.history.SegmentIndex;
import dev.walguard.ports.runtime.Workers;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Rebuilds a database in a file from one of its history's images and the commits that follow it.
 */
final class Replay {
  /** How much of what is replayed is checked on the way. */
  enum Checks {
    /** Only the result, by {@link #finish}. That is enough to know that it is right. */
    RESULT,
    /** Every checksum, every page's hash, and the database's hash after every commit. */
    EVERYTHING
  }

  /**
   * Where to replay, and how.
   *
   * @param maxBytes the largest database that there is room for
   */
  record Target(
      WritableBytes file,
      long maxBytes,
      Checks checks,
      Progress progress,
      Optional<Selection> selection) {
    Target with(Optional<Selection> wanted) {
      return new Target(
          file, wanted.isPresent() ? Long.MAX_VALUE : maxBytes, checks, progress, wanted);
    }
  }

  /**
   * The only pages that are wanted.
   *
   * @param others has the hashes of all other pages, so that the result can still be checked
   */
  record Selection(BitSet pages, PageTable others) {}

  private static final int TABLE_BYTES_PER_PAGE = 64;

  private final Workers workers;
  private final StoredHistory history;
  private final Target target;
  private final ReplayFile file;
  private final PageHasher hasher = new PageHasher();
  private final PageTable table = new PageTable();
  private final Set<Long> verifiedSegments = new HashSet<>();
  private CommitRecord current;

  /** Writes the image into the file. */
  Replay(Workers workers, StoredHistory history, Inventory.Image image, Target target)
      throws IOException {
    this.workers = workers;
    this.history = history;
    this.target = target;
    if (!image.complete()) {
      throw new HistoryFormat.Damaged(
          "a part of the image of commit " + image.commit() + " is missing");
    }
    this.current = history.index(image.lastPart()).first();
    requireRoomFor(current);
    this.file = new ReplayFile(target.file, current.pageSize());
    table.resize(checksAll() ? current.pageCount() : 0);
    Queue<HistoryStore.Entry> parts = new ConcurrentLinkedQueue<>(image.parts());
    try (Workers.Pending<Boolean> helper =
        workers.start(() -> writeParts(parts, image.parts().size()))) {
      writeParts(parts, image.parts().size());
      helper.join();
    }
    if (checksAll() && !table.total().matches(current.hash())) {
      throw new HistoryFormat.Damaged(
          "the image of commit " + image.commit() + " does not have that commit's hash");
    }
  }

  /** The last commit that was applied completely. */
  CommitRecord current() {
    return current;
  }

  /** The first commits of the segments whose checksums were found right. */
  Set<Long> verifiedSegments() {
    return verifiedSegments;
  }

  /**
   * Applies the commits up to this one. It stops early before a commit that is stored only as an
   * image.
   */
  void advanceTo(long last) throws IOException {
    long start = current.number();
    for (boolean more = true; more && current.number() < last; ) {
      target.progress.step("applying commits", current.number() - start, last - start);
      long next = current.number() + 1;
      Map.Entry<Long, HistoryStore.Entry> segment = history.inventory().segments().floorEntry(next);
      more = segment != null && history.read(segment.getValue(), reader -> apply(reader, last));
      if (current.number() < next && (more || segment == null)) {
        throw new HistoryFormat.Damaged("the segment with commit " + next + " is missing");
      }
    }
  }

  /**
   * Completes the file, reads it back, and throws unless it has the recorded hash of the current
   * commit.
   */
  void finish() throws IOException {
    int pages = current.pageCount();
    file.finish(pages);
    require(
        (target.selection.isPresent() ? hashWith(target.selection.get()) : hashOfFile())
            .matches(current.hash()),
        "the result does not have the hash that was recorded for commit " + current.number());
  }

  private Hash hashOfFile() throws IOException {
    int pages = current.pageCount();
    try (Workers.Pending<Hash> secondHalf =
        workers.start(() -> file.hash(pages / 2 + 1, pages, Progress.NONE))) {
      return file.hash(1, pages / 2, target.progress).xor(secondHalf.join());
    }
  }

  private Hash hashWith(Selection selection) throws IOException {
    Hash total = Hash.NONE;
    int lockPage = PageHasher.lockPage(current.pageSize());
    for (int page = 1; page <= current.pageCount(); page++) {
      total =
          total.xor(
              selection.pages.get(page) && page != lockPage
                  ? hasher.of(page, file.read(page))
                  : selection.others.hash(page));
    }
    return total;
  }

  private boolean wants(int page) {
    return target.selection.isEmpty() || target.selection.get().pages.get(page);
  }

  private boolean wantsAnyOf(SegmentIndex part) {
    return target.selection.isEmpty()
        || part.pages().stream()
            .anyMatch(
                run -> !target.selection.get().pages.get(run.first(), run.last() + 1).isEmpty());
  }

  private boolean writeParts(Queue<HistoryStore.Entry> parts, int total) throws IOException {
    try {
      for (HistoryStore.Entry part = parts.poll(); part != null; part = parts.poll()) {
        target.progress.step("reading the image", total - parts.size() - 1, total);
        history.read(part, this::writePart);
      }
      return true;
    } finally {
      // After a failure, the other thread need not go on.
      parts.clear();
    }
  }

  private boolean writePart(HistoryFormat.SegmentReader reader) throws IOException {
    CommitRecord part = reader.index().first();
    require(
        part.pageSize() == current.pageSize() && part.pageCount() == current.pageCount(),
        "it does not fit the other parts");
    PageHasher ownHasher = new PageHasher();
    ReplayFile.Run run = file.new Run();
    byte[] content = new byte[part.pageSize()];
    for (int left = wantsAnyOf(reader.index()) ? part.entries() : 0; left > 0; left--) {
      int page = nextPage(reader, part);
      require(!reader.isDelta(), "it has a page that is not complete");
      reader.decode(content, content);
      check(reader, page, content, ownHasher);
      if (wants(page)) {
        run.add(page, content);
      }
    }
    run.flush();
    if (checksAll()) {
      reader.verify();
    }
    return true;
  }

  /** Returns false if it has met a commit that is stored only as an image. */
  private boolean apply(HistoryFormat.SegmentReader reader, long last) throws IOException {
    Hash before = reader.index().before();
    for (CommitRecord commit : reader.index().commits()) {
      if (commit.number() <= current.number()) {
        skip(reader, commit);
      } else if (commit.number() > last) {
        return true;
      } else if (commit.imageOnly()) {
        return false;
      } else {
        require(
            before.matches(current.hash()) && commit.pageSize() == current.pageSize(),
            "it does not continue commit " + current.number());
        applyPages(reader, commit);
      }
      before = commit.hash();
    }
    if (checksAll()) {
      reader.verify();
      verifiedSegments.add(reader.index().first().number());
    }
    return true;
  }

  private void applyPages(HistoryFormat.SegmentReader reader, CommitRecord commit)
      throws IOException {
    requireRoomFor(commit);
    table.resize(checksAll() ? commit.pageCount() : 0);
    byte[] content = new byte[commit.pageSize()];
    byte[] unused = target.selection.isPresent() ? new byte[commit.pageSize()] : content;
    for (int left = commit.entries(); left > 0; left--) {
      int page = nextPage(reader, commit);
      if (wants(page)) {
        reader.decode(reader.isDelta() ? file.read(page) : content, content);
        check(reader, page, content, hasher);
        content = file.write(page, content);
      } else {
        reader.decode(unused, unused);
      }
    }
    require(
        !checksAll() || table.total().matches(commit.hash()),
        "its pages do not give the hash of a commit");
    current = commit;
  }

  private static void skip(HistoryFormat.SegmentReader reader, CommitRecord commit)
      throws IOException {
    byte[] unused = new byte[commit.pageSize()];
    for (int left = commit.entries(); left > 0; left--) {
      reader.nextPage();
      reader.decode(unused, unused);
    }
  }

  private static int nextPage(HistoryFormat.SegmentReader reader, CommitRecord commit)
      throws IOException {
    int page = reader.nextPage();
    require(page >= 1 && page <= commit.pageCount(), "it has a page outside the database");
    return page;
  }

  private void check(HistoryFormat.SegmentReader reader, int page, byte[] content, PageHasher with)
      throws IOException {
    if (checksAll()) {
      require(with.of(page, content).matches(reader.hash()), "a page does not match its hash");
      synchronized (table) {
        table.setHash(page, reader.hash());
      }
    }
  }

  private void requireRoomFor(CommitRecord commit) throws IOException {
    if (commit.bytes() > target.maxBytes) {
      throw new IOException(
          "no space left for the %s of commit %d"
              .formatted(MessageText.bytes(commit.bytes()), commit.number()));
    }
    if (checksAll()
        && commit.pageCount() > Runtime.getRuntime().maxMemory() / TABLE_BYTES_PER_PAGE) {
      throw new IOException(
          "Java's heap is too small to check the %d pages of commit %d"
              .formatted(commit.pageCount(), commit.number()));
    }
  }

  private boolean checksAll() {
    return target.checks == Checks.EVERYTHING;
  }

  private static void require(boolean holds, String otherwise) throws HistoryFormat.Damaged {
    if (!holds) {
      throw new HistoryFormat.Damaged(otherwise);
    }
  }
}
