package dev.walguard.domain.recording;

import dev.walguard.domain.rot.PageHasher;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.FileHeader;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.PageTable;
import dev.walguard.ports.history.WalCommits;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Brings a history up to the database when a recorder attaches. It resumes exactly where it can
 * prove that no commit was missed, and otherwise records the pages that differ as a gap.
 */
public final class Resumption {
  private static final int PAGES_BETWEEN_STEPS = 4096;

  private final WalCommits walCommits;
  private final PageFiles pageFiles;

  public Resumption(WalCommits walCommits, PageFiles pageFiles) {
    this.walCommits = walCommits;
    this.pageFiles = pageFiles;
  }

  /**
   * Returns a follower whose position matches the history's last commit.
   *
   * @param kind what to record if the database differs from the history
   */
  WalFollower resume(
      WalAttacher.Result.Attached attached,
      HistoryWriter writer,
      WriteGate gate,
      Change.Kind kind,
      Progress progress)
      throws IOException {
    AttachedWal wal = attached.wal();
    WalReader.WalIndex index = wal.requireIndex();
    Reading reading = new Reading(wal, attached.pageSize(), index);
    WalCommits.Position saved = writer.position();
    boolean sameWal = saved.salts() == index.salts() && saved.frames() > 0;
    boolean walContinues =
        sameWal
            && saved.frames() <= index.frames()
            && walCommits.holds(wal.sidecars().wal(), attached.pageSize(), saved);
    boolean known =
        writer.table().pageCount() > 0 && writer.head().pageSize() == attached.pageSize();
    if (walContinues) {
      reading.advanceTo(saved.frames());
    }
    boolean mainUnchanged =
        writer.saved().checkpointedMain().equals(Optional.of(wal.mainStamp()))
            && walContinues == sameWal;
    if (!known || !mainUnchanged) {
      int pageCount =
          walContinues ? writer.head().pageCount() : pageCountOf(wal.main(), attached.pageSize());
      BitSet differing =
          known
              ? differingPages(reading.view, pageCount, writer.table(), progress)
              : allPages(pageCount);
      boolean exact =
          known
              && (walContinues
                  ? isAtMostDamage(
                      reading.withoutLaterCommits(differing), writer, kind, reading.view)
                  : differing.isEmpty()
                      && pageCount == writer.head().pageCount()
                      && index.backfilled() == 0);
      if (!exact) {
        // Unless a checkpoint has begun, the main file is the state before the WAL's first commit.
        if (walContinues || index.attempted() > 0) {
          reading.written.clear();
          reading.advanceTo(index.frames());
          differing.or(reading.written);
          pageCount = reading.position.frames() > 0 ? reading.pageCount : pageCount;
        }
        // A WAL that has lost recorded commits was cut by a power failure, and takes another course
        // now.
        recordDifferences(
            writer,
            sameWal && !walContinues ? Change.Kind.BRANCH : kind,
            reading.view,
            pageCount,
            differing,
            reading.position);
        wal.requireIntact();
      }
    }
    writer.setPosition(reading.position);
    writer.afterWrite();
    return new WalFollower(walCommits, wal, reading.view, writer, gate);
  }

  /**
   * Records a main file without a WAL, if it differs from the history. The caller must make sure
   * that it has not changed meanwhile.
   */
  WalView recordMainFile(Bytes main, HistoryWriter writer, Change.Kind kind, Progress progress)
      throws IOException {
    int pageSize = pageFiles.header(main).pageSize();
    if (!Geometry.isPageSize(pageSize)) {
      throw new IOException("its header is damaged");
    }
    WalView view = new WalView(walCommits, main, Bytes.NONE, pageSize);
    int pageCount = pageCountOf(main, pageSize);
    boolean known = writer.table().pageCount() > 0 && writer.head().pageSize() == pageSize;
    recordDifferences(
        writer,
        kind,
        view,
        pageCount,
        known ? differingPages(view, pageCount, writer.table(), progress) : allPages(pageCount),
        WalCommits.Position.start(0));
    writer.setPosition(WalCommits.Position.start(0));
    return view;
  }

  /** Damage can be left out of the history only if an image has the pages as they should be. */
  static boolean isAtMostDamage(
      BitSet unexplained, HistoryWriter writer, Change.Kind kind, WalView view) throws IOException {
    return (unexplained.isEmpty()
            || (kind != Change.Kind.BRANCH && writer.saved().imageAge().commit() > 0))
        && writer.damage().accept(unexplained, view);
  }

  /** {@code candidates} may have pages that do not differ. Nothing is recorded if none does. */
  private static void recordDifferences(
      HistoryWriter writer,
      Change.Kind kind,
      WalView view,
      int pageCount,
      BitSet candidates,
      WalCommits.Position end)
      throws IOException {
    writer
        .damage()
        .separateKnownDamage(
            writer,
            writer.saved().imageAge().commit() > 0 ? kind : Change.Kind.BRANCH,
            candidates,
            view);
    int[] pages =
        Change.pagesOf(candidates.stream(), view.pageSize, writer.table().pageCount(), pageCount);
    boolean differs = pageCount != writer.table().pageCount();
    PageHasher hasher = new PageHasher();
    for (int i = 0; i < pages.length && !differs; i++) {
      differs = !hasher.of(pages[i], view.page(pages[i])).matches(writer.table().hash(pages[i]));
    }
    if (differs) {
      writer.write(
          new Change(kind, view.pageSize, pageCount, pages, view, Change.RecordedPages.GONE, end));
    }
  }

  static BitSet differingPages(WalView view, int pageCount, PageTable table, Progress progress)
      throws IOException {
    PageHasher hasher = new PageHasher();
    BitSet differing = new BitSet();
    for (int page = 1; page <= pageCount; page++) {
      if (page % PAGES_BETWEEN_STEPS == 0) {
        progress.step("comparing pages", page, pageCount);
      }
      if (page != PageHasher.lockPage(view.pageSize)
          && !hasher.of(page, view.page(page)).matches(table.hash(page))) {
        differing.set(page);
      }
    }
    return differing;
  }

  private static BitSet allPages(int pageCount) {
    BitSet pages = new BitSet();
    pages.set(1, pageCount + 1);
    return pages;
  }

  /** A file can be longer than its database, if it grows in chunks. */
  private int pageCountOf(Bytes main, int pageSize) throws IOException {
    FileHeader header = pageFiles.header(main);
    int inFile = (int) Math.max(1, main.size() / pageSize);
    return header.pageCountIsCurrent() && header.pageCount() > 0
        ? Math.min(header.pageCount(), inFile)
        : inFile;
  }

  /** A pass over the WAL that records nothing. */
  private final class Reading {
    final WalView view;
    final BitSet written = new BitSet();
    WalCommits.Position position;
    int pageCount;
    int smallestPageCount = Integer.MAX_VALUE;
    private final AttachedWal wal;
    private final WalReader.WalIndex index;

    Reading(AttachedWal wal, int pageSize, WalReader.WalIndex index) {
      this.wal = wal;
      this.index = index;
      this.view = new WalView(walCommits, wal.main(), wal.sidecars().wal(), pageSize);
      this.position = WalCommits.Position.start(index.salts());
    }

    void advanceTo(long frame) throws IOException {
      while (position.frames() < frame) {
        List<WalCommits.Commit> commits =
            walCommits.read(wal.sidecars().wal(), view.pageSize, position, frame);
        if (commits.isEmpty()) {
          throw new Discontinuity("the WAL does not hold the commits that its index counts");
        }
        for (WalCommits.Commit commit : commits) {
          view.advance(commit);
          Arrays.stream(commit.pages().array(), 0, commit.pages().limit())
              .filter(page -> page <= commit.pageCount())
              .forEach(written::set);
          position = commit.end();
          pageCount = commit.pageCount();
          smallestPageCount = Math.min(smallestPageCount, pageCount);
        }
      }
      // The frames may be overwritten at any moment if the main file has them all.
      if (position.frames() == index.frames() && index.backfilled() == index.frames()) {
        view.forgetFrames();
      }
    }

    /**
     * Returns the differences that no checkpoint of the commits after the position can have caused.
     */
    BitSet withoutLaterCommits(BitSet differing) throws IOException {
      Reading later = new Reading(wal, view.pageSize, index);
      later.position = position;
      later.advanceTo(index.frames());
      BitSet unexplained =
          differing.get(0, (int) Math.min(differing.length(), later.smallestPageCount + 1L));
      unexplained.andNot(later.written);
      return unexplained;
    }
  }
}
