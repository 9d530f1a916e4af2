package dev.walguard.domain.rot;

import dev.walguard.domain.generation.DescriptorCache;
import dev.walguard.domain.generation.DescriptorLeases;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.snapshot.DatabaseFileSet;
import dev.walguard.domain.snapshot.LiveDatabaseReader;
import dev.walguard.model.Progress;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileStamp;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.history.HistoryRecords;
import dev.walguard.ports.history.WalCommits;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.CopyStore;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Compares a database's pages with the hashes that its recorder has saved. It changes nothing.
 *
 * <p>A page that differs is damaged only if no commit can have written it. That is proven if the
 * WAL still continues from the recorder's position and has no later frame of the page. It is also
 * proven if the main file's inode, size and times are those with which it held the last recorded
 * commit.
 */
public final class PageAudit {
  /** A running recorder saves its state within this time. */
  private static final long RECORDER_DELAY_NANOS = Duration.ofMillis(1500).toNanos();

  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final int PAGES_BETWEEN_STEPS = 4096;

  /**
   * The files that are compared.
   *
   * @param backfilled how many of the WAL's frames SQLite now reads from the main file instead
   */
  private record Compared(
      Bytes main, FileStamp stamp, Bytes wal, WalReader.Log log, long backfilled) {}

  private final HistoryRecords records;
  private final WalReader walReader;
  private final WalCommits walCommits;
  private final LiveDatabaseReader.Factory liveDatabaseReaderFactory;
  private final DatabaseFileSet.Factory databaseFileSetFactory;
  private final DescriptorLeases descriptorLeases;
  private final Time time;

  public PageAudit(
      HistoryRecords records,
      WalReader walReader,
      WalCommits walCommits,
      LiveDatabaseReader.Factory liveDatabaseReaderFactory,
      DatabaseFileSet.Factory databaseFileSetFactory,
      DescriptorLeases descriptorLeases,
      Time time) {
    this.records = records;
    this.walReader = walReader;
    this.walCommits = walCommits;
    this.liveDatabaseReaderFactory = liveDatabaseReaderFactory;
    this.databaseFileSetFactory = databaseFileSetFactory;
    this.descriptorLeases = descriptorLeases;
    this.time = time;
  }

  /** Audits a database that may be in use. The result is empty if it has no history. */
  public Optional<AuditResult> ofLive(DatabaseFiles db, Progress progress)
      throws Refusal, IOException {
    if (records.link(db).isEmpty()) {
      return Optional.empty();
    }
    return liveDatabaseReaderFactory
        .create(db)
        .read(progress, /* raw= */ true, (main, live) -> awaitProof(db, main, live, progress));
  }

  /** Audits a database that the caller has locked. */
  public Optional<AuditResult> ofLocked(
      DatabaseFiles db, DatabaseFileSet fileSet, FileStamp main, Progress progress)
      throws IOException {
    Optional<HistoryRecords.State> state = load(db);
    return state.isEmpty()
        ? Optional.empty()
        : Optional.of(compare(db, state.get(), files(fileSet, main, Optional.empty()), progress));
  }

  /** Checkpoints are held back meanwhile, so a running recorder's state soon fits the files. */
  private Optional<AuditResult> awaitProof(
      DatabaseFiles db, OpenFile main, boolean live, Progress progress) throws IOException {
    for (long start = time.nanos(); ; time.pause(PAUSE)) {
      // The state is read first, so that the WAL has every frame which the state counts.
      Optional<HistoryRecords.State> state = load(db);
      if (state.isEmpty()) {
        return Optional.empty();
      }
      try (DatabaseFileSet fileSet =
          databaseFileSetFactory.create(main, db.wal(), Optional.empty())) {
        Compared files =
            files(fileSet, FileStamp.of(main.facts()), live ? index(db) : Optional.empty());
        if (!live
            || isAtRest(state.get(), files)
            || continues(state.get(), files)
            || time.nanos() - start > RECORDER_DELAY_NANOS) {
          return Optional.of(compare(db, state.get(), files, progress));
        }
      }
    }
  }

  private AuditResult compare(
      DatabaseFiles db, HistoryRecords.State state, Compared files, Progress progress)
      throws IOException {
    PageContents.Source main = PageContents.of(files.main, state.head().pageSize());
    boolean continues = continues(state, files);
    BitSet comparable = pagesInMainFile(state, files, continues);
    BitSet differing = new BitSet();
    PageHasher hasher = new PageHasher();
    for (int page = comparable.nextSetBit(0); page >= 0; page = comparable.nextSetBit(page + 1)) {
      if (page % PAGES_BETWEEN_STEPS == 0) {
        progress.step("comparing pages with the history", page, state.pages().pageCount());
      }
      differing.set(page, !hasher.of(page, main.page(page)).matches(state.pages().hash(page)));
    }
    DamageNotes notes = notes(db);
    BitSet damaged = new BitSet();
    if (isAtRest(state, files)
        || (continues && PageContents.areDamage(differing, main, state.pages().pageCount()))) {
      damaged.or(differing);
    } else {
      for (Map.Entry<Integer, byte[]> known : notes.pages().entrySet()) {
        int page = known.getKey();
        damaged.set(page, differing.get(page) && Arrays.equals(main.page(page), known.getValue()));
      }
    }
    differing.andNot(damaged);
    return new AuditResult(state, damaged, differing, List.copyOf(notes.commits()));
  }

  /**
   * The pages that SQLite reads from the main file, and that no later commit has written or cut
   * off.
   */
  private BitSet pagesInMainFile(HistoryRecords.State state, Compared files, boolean continues)
      throws IOException {
    int pageCount = state.pages().pageCount();
    BitSet pages = new BitSet();
    pages.set(1, pageCount + 1);
    pages.clear(PageHasher.lockPage(state.head().pageSize()));
    List<WalReader.Frame> frames = files.log.committed();
    long recorded = continues ? state.position().frames() : 0;
    for (WalReader.Frame frame :
        frames.subList((int) Math.min(recorded, files.backfilled), frames.size())) {
      if (frame.page() <= pageCount) {
        pages.clear((int) frame.page());
      }
    }
    for (WalCommits.Position at = state.position(); continues && at.frames() < frames.size(); ) {
      List<WalCommits.Commit> later =
          walCommits.read(files.wal, state.head().pageSize(), at, frames.size());
      if (later.isEmpty()) {
        throw new EOFException("the WAL has restarted");
      }
      for (WalCommits.Commit commit : later) {
        pages.clear(Math.min(commit.pageCount(), pageCount) + 1, pageCount + 1);
        at = commit.end();
      }
    }
    return pages;
  }

  private static boolean isAtRest(HistoryRecords.State state, Compared files) {
    return state.checkpointedMain().equals(Optional.of(files.stamp));
  }

  private boolean continues(HistoryRecords.State state, Compared files) throws IOException {
    WalCommits.Position position = state.position();
    return position.frames() > 0
        && files.log.salts() == position.salts()
        && files.log.committed().size() >= position.frames()
        && walCommits.holds(files.wal, state.head().pageSize(), position);
  }

  private Compared files(
      DatabaseFileSet fileSet, FileStamp stamp, Optional<WalReader.WalIndex> index)
      throws IOException {
    Bytes wal = fileSet.sidecar(CopyStore.WAL).orElse(Bytes.NONE);
    WalReader.Log log = walReader.read(wal);
    return new Compared(
        fileSet.main(),
        stamp,
        wal,
        log,
        index
            .filter(found -> found.salts() == log.salts())
            .map(WalReader.WalIndex::backfilled)
            .orElse(0L));
  }

  private Optional<WalReader.WalIndex> index(DatabaseFiles db) throws IOException {
    try (DescriptorCache.Lease shm = descriptorLeases.lease(db.shm(), /* writable= */ false)) {
      return walReader.walIndex(shm.file());
    }
  }

  private Optional<HistoryRecords.State> load(DatabaseFiles db) throws IOException {
    Optional<HistoryRecords.Link> link = records.link(db);
    return link.isEmpty()
        ? Optional.empty()
        : records
            .open(db, Ownership.PRIVATE, link.get().id())
            .load()
            .filter(state -> state.pages().pageCount() > 0);
  }

  private DamageNotes notes(DatabaseFiles db) throws IOException {
    String id =
        records.link(db).orElseThrow(() -> new IOException("its .walguard folder is gone")).id();
    return new DamageNotes(records.open(db, Ownership.PRIVATE, id), id);
  }
}
