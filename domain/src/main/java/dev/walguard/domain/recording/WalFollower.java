package dev.walguard.domain.recording;

import dev.walguard.domain.rot.PageContents;
import dev.walguard.domain.rot.PageHasher;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.WalCommits;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Records each commit of an attached WAL, in order, and follows the WAL when it restarts. */
final class WalFollower implements Change.RecordedPages {
  private static final int CACHE_BYTES = 4 << 20;
  private static final int MAX_BACKLOG_FRAMES = 4000;
  private static final int MAX_DAMAGED_PAGES = 256;
  private static final int WAL_HEADER_BYTES = 32;
  private static final int FRAME_HEADER_BYTES = 24;

  private final WalCommits walCommits;
  private final AttachedWal wal;
  private final WalView view;
  private final HistoryWriter writer;
  private final WriteGate gate;
  private final PageHasher hasher = new PageHasher();

  /** The pages that were recorded last. Most commits change the same few again. */
  private final Map<Integer, byte[]> recent =
      new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);

  /**
   * Whether the main file has every frame up to the position, and no checkpoint can have copied a
   * later one.
   */
  private boolean checkpointed;

  /**
   * Whether checkpoints were allowed without a limit, so that frames may be gone before they are
   * recorded.
   */
  private boolean exposed;

  /** The last frame that a checkpoint may have copied to the main file. */
  private long checkpointedUpTo;

  /** The view must be at the writer's position. */
  WalFollower(
      WalCommits walCommits, AttachedWal wal, WalView view, HistoryWriter writer, WriteGate gate) {
    this.gate = gate;
    this.walCommits = walCommits;
    this.wal = wal;
    this.view = view;
    this.writer = writer;
    this.checkpointed = writer.position().frames() == 0;
  }

  /** Whether the main file alone holds the last recorded commit, as of the last {@link #copy}. */
  boolean isCheckpointed() {
    return checkpointed;
  }

  /**
   * Records the commits that have been made so far, and returns the wal-index that they reach.
   * Checkpoints must be held back.
   */
  WalReader.WalIndex copy() throws IOException {
    while (true) {
      WalReader.WalIndex index = wal.requireIndex();
      if (index.salts() != writer.position().salts() && !followRestart(index)) {
        return index;
      }
      if (copyUpTo(index)) {
        exposed = false;
        checkpointed = index.backfilled() >= index.frames();
        if (checkpointed) {
          view.forgetFrames();
          recent.clear();
        }
        return index;
      }
      if (wal.requireIndex().salts() == index.salts()) {
        throw new Discontinuity("the WAL does not hold the commits that its index counts");
      }
    }
  }

  /**
   * Records what it can while checkpoints run freely. Returns false once the WAL has restarted, or
   * is about to.
   */
  boolean copyWhileExposed() throws IOException {
    expose();
    WalReader.WalIndex index = wal.requireIndex();
    return index.salts() == writer.position().salts()
        && index.backfilled() < index.frames()
        && copyUpTo(index);
  }

  void expose() {
    exposed = true;
    checkpointed = false;
  }

  /** Returns a page as it was last recorded, or null if the files no longer have it so. */
  @Override
  public byte @Nullable [] page(int number) throws IOException {
    byte[] content = recent.get(number);
    if (content != null) {
      return content;
    }
    content = view.page(number);
    return hasher.of(number, content).matches(writer.table().hash(number)) ? content : null;
  }

  /**
   * Moves the position to the start of a restarted WAL, and returns whether it did. An empty WAL is
   * not followed yet, because a crash would bring its previous frames back.
   */
  private boolean followRestart(WalReader.WalIndex index) throws IOException {
    if (!checkpointed) {
      copyRestOfPreviousWal(index);
      checkpointed = true;
      exposed = false;
      view.forgetFrames();
    }
    if (index.frames() > 0) {
      recent.clear();
      writer.setPosition(WalCommits.Position.start(index.salts()));
    }
    return index.frames() > 0;
  }

  /**
   * Records the commits between the position and the restart, which are still in the file unless
   * the new frames have reached them. Throws unless it is certain that none is missing.
   */
  private void copyRestOfPreviousWal(WalReader.WalIndex index) throws IOException {
    // A restart adds one to the first salt.
    boolean restartedOnce =
        (int) (index.salts() >> Integer.SIZE)
            == (int) (writer.position().salts() >> Integer.SIZE) + 1;
    Bytes file = wal.sidecars().wal();
    view.forgetFrames();
    while (exposed && restartedOnce && copyBatch(Long.MAX_VALUE)) {
      writer.sealIfDue();
    }
    // New frames overwrite the old ones from the start, and journal_size_limit cuts them off.
    if (!exposed
        || !restartedOnce
        || !walCommits.holds(file, view.pageSize, writer.position())
        || (file.size() - WAL_HEADER_BYTES) % (FRAME_HEADER_BYTES + view.pageSize) != 0) {
      throw new Discontinuity("the WAL has restarted before all of it was recorded");
    }
  }

  private boolean copyUpTo(WalReader.WalIndex index) throws IOException {
    checkpointedUpTo = index.attempted();
    try {
      while (writer.position().frames() < index.frames() && copyBatch(index.frames())) {
        writer.sealIfDue();
        if (writer.position().frames() < index.frames()
            && wal.index().orElse(index).frames() - writer.position().frames()
                > MAX_BACKLOG_FRAMES) {
          gate.setRecorderBehind(true);
        }
      }
    } finally {
      gate.setRecorderBehind(false);
    }
    return writer.position().frames() == index.frames();
  }

  private boolean copyBatch(long lastFrame) throws IOException {
    List<WalCommits.Commit> commits =
        walCommits.read(wal.sidecars().wal(), view.pageSize, writer.position(), lastFrame);
    for (WalCommits.Commit commit : commits) {
      record(commit);
    }
    return !commits.isEmpty();
  }

  /**
   * The main file still has what the writer read before its first change to each of these pages.
   */
  private void recordDamageIn(int[] pages, boolean caches) throws IOException {
    Map<Integer, byte[]> damaged = new HashMap<>();
    BitSet numbers = new BitSet();
    for (int page : pages) {
      if (page <= writer.table().pageCount() && !view.isInWal(page) && !recent.containsKey(page)) {
        byte[] content = view.page(page);
        if (hasher.of(page, content).matches(writer.table().hash(page))) {
          if (caches) {
            recent.put(page, content);
          }
        } else if (damaged.size() < MAX_DAMAGED_PAGES
            && writer.damage().mayBeCarriedAlong(page, content)) {
          damaged.put(page, content);
          numbers.set(page);
        }
      }
    }
    if (!damaged.isEmpty() && !wal.wasReplaced()) {
      writer.damage().recordEntry(writer, numbers, damaged, view);
    }
  }

  /** Compares all pages with the history. Returns false unless what differs is damage. */
  boolean findsAtMostDamage() throws IOException {
    copy();
    BitSet differing =
        Resumption.differingPages(view, writer.table().pageCount(), writer.table(), Progress.NONE);
    return Resumption.isAtMostDamage(differing, writer, Change.Kind.GAP, view);
  }

  private void record(WalCommits.Commit commit) throws IOException {
    int[] pages =
        Change.pagesOf(
            Arrays.stream(commit.pages().array(), 0, commit.pages().limit()),
            view.pageSize,
            writer.head().pageCount(),
            commit.pageCount());
    if (!exposed && checkpointedUpTo <= writer.position().frames()) {
      recordDamageIn(pages, /* caches= */ !commit.contents().isEmpty());
    }
    PageContents.Source after = view.after(commit);
    writer.write(
        new Change(
            Change.Kind.COMMIT,
            view.pageSize,
            commit.pageCount(),
            pages,
            after,
            this,
            commit.end()));
    if (commit.contents().isEmpty()) {
      recent.clear();
      // The pages of a large commit were read a second time, after their checksums.
      if (exposed && !walCommits.holds(wal.sidecars().wal(), view.pageSize, writer.position())) {
        writer.discardUnsealed();
        throw new Discontinuity("the WAL has restarted while a commit was read");
      }
    } else {
      for (int page : pages) {
        recent.put(page, after.page(page));
      }
      for (Iterator<Integer> oldest = recent.keySet().iterator();
          recent.size() > CACHE_BYTES / view.pageSize;
          oldest.remove()) {
        oldest.next();
      }
    }
    view.advance(commit);
    writer.setPosition(commit.end());
    writer.afterWrite();
  }
}
