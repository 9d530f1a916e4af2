package dev.walguard.domain.generation;

import dev.walguard.domain.Ports;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** What a main file's pages say about the checkpoints of a WAL. */
public final class CheckpointEvidence {
  /** Random salts are this close to each other once in four million times. */
  public static final int MAX_RESTARTS = 1 << 10;

  private CheckpointEvidence() {}

  /**
   * The commits, by their number of frames, at which the main file may stand; zero for none of
   * them. If this is empty, it is a mix of several, or something else has written to it as well.
   */
  public static Set<Long> commitsReached(WalReader.Log log, Bytes main) throws IOException {
    List<WalReader.Frame> frames = log.committed();
    BitSet inMain = new BitSet();
    // The pages that speak against the commit that the loop below has come to.
    Set<Long> contradictingPages = new HashSet<>();
    for (int i = 0; i < frames.size(); i++) {
      if (mainHasFrame(main, log, frames.get(i))) {
        inMain.set(i);
        contradictingPages.add(frames.get(i).page());
      }
    }
    Set<Long> reached = new HashSet<>(contradictingPages.isEmpty() ? Set.of(0L) : Set.of());
    for (int i = 0; i < frames.size(); i++) {
      if (inMain.get(i)) {
        contradictingPages.remove(frames.get(i).page());
      } else {
        contradictingPages.add(frames.get(i).page());
      }
      if (frames.get(i).commit() && contradictingPages.isEmpty()) {
        reached.add(i + 1L);
      }
    }
    return reached;
  }

  /**
   * Whether the main file has what the WAL's last checkpoint must have put there, as far as that is
   * still known.
   */
  public static boolean showsLastCheckpoint(
      WalReader.Log log, Optional<WalReader.WalIndex> index, Bytes main) throws IOException {
    Collection<WalReader.Frame> written = framesOfLastCheckpoint(log, index);
    for (WalReader.Frame frame : written) {
      if (!mainHasFrame(main, log, frame)) {
        return false;
      }
    }
    return !written.isEmpty();
  }

  /** The frames that the WAL's last checkpoint wrote, as far as the WAL still has them. */
  static Collection<WalReader.Frame> framesOfLastCheckpoint(
      WalReader.Log log, Optional<WalReader.WalIndex> index) {
    long backfilled =
        index
            .filter(found -> found.salts() == log.salts())
            .map(WalReader.WalIndex::backfilled)
            .orElse(0L);
    List<WalReader.Frame> frames = backfilled > 0 ? log.committed() : log.previous();
    Map<Long, Integer> lastFrameOfPage = new HashMap<>();
    for (int i = 0; i < frames.size(); i++) {
      lastFrameOfPage.put(frames.get(i).page(), i);
    }
    // A checkpoint may skip a page that has a later frame.
    lastFrameOfPage.values().removeIf(frame -> backfilled > 0 && frame >= backfilled);
    return lastFrameOfPage.values().stream().map(frames::get).toList();
  }

  /**
   * Whether the wal-index proves that so many frames were checkpointed. One that was reset reads 0
   * of 0 too.
   */
  public static boolean checkpointed(long salts, long frames, WalReader.WalIndex index) {
    // It starts again, with its first salt one higher, only after a full checkpoint.
    boolean restarted = (int) (index.salts() >> Integer.SIZE) == (int) (salts >> Integer.SIZE) + 1;
    return restarted
        || (index.salts() == salts
            && index.backfilled() == index.frames()
            && index.frames() == frames);
  }

  /** Whether the wal-index or the pages prove that the main file has every commit of a WAL. */
  public static boolean isCheckpointed(Ports ports, OpenSidecars files, Bytes main)
      throws IOException {
    OptionalLong salts = ports.frames().walSalts(files.wal());
    // A copy of the WAL that went its own way has the same salts, and may have used the same -shm.
    long frames = ports.frames().read(files.wal()).committed().size();
    if (salts.isEmpty()
        || files
            .index()
            .filter(index -> checkpointed(salts.getAsLong(), frames, index))
            .isPresent()) {
      return true;
    }
    Optional<JournalReader.Overlay> commits = ports.frames().ofWal(files.wal());
    if (commits.isEmpty()) {
      return true;
    }
    boolean leftWalMode =
        ports.headers().database(main).filter(header -> !header.wal()).isPresent();
    Bytes newest = new OverlayBytes(Bytes.NONE, commits.get());
    int pageSize = commits.get().pageSize();
    // A checkpoint skips the pages that a VACUUM has cut off.
    for (long page : commits.get().pages().headSet(commits.get().size() / pageSize, true)) {
      byte[] expected = newest.read((page - 1) * pageSize, pageSize);
      byte[] found = main.read((page - 1) * pageSize, pageSize);
      if (page == 1 && leftWalMode && found.length == expected.length) {
        clearJournalModeChange(expected);
        clearJournalModeChange(found);
      }
      if (!Arrays.equals(expected, found)) {
        return false;
      }
    }
    return true;
  }

  /**
   * After its last checkpoint, leaving WAL mode rewrites these fields of the header: the format
   * versions, the change counter with its copy, and SQLite's version.
   */
  private static void clearJournalModeChange(byte[] firstPage) {
    Arrays.fill(firstPage, 18, 20, (byte) 0);
    Arrays.fill(firstPage, 24, 28, (byte) 0);
    Arrays.fill(firstPage, 92, 100, (byte) 0);
  }

  /** Whether every commit of {@code start} is in {@code log}. */
  public static boolean startsWith(WalReader.Log log, WalReader.Log start) {
    int count = start.committed().size();
    return count == 0
        || (log.salts() == start.salts()
            && log.committed().size() >= count
            && log.committed().get(count - 1).checksum()
                == start.committed().get(count - 1).checksum());
  }

  /**
   * Whether {@code other} is an earlier state of the same WAL, and so has no commit of its own.
   * SQLite raises the first salt by one each time it starts a WAL again. A new WAL's is random.
   */
  public static boolean isEarlierState(WalReader.Log log, WalReader.Log other) {
    int restarts = (int) (log.salts() >> Integer.SIZE) - (int) (other.salts() >> Integer.SIZE);
    return startsWith(log, other)
        || (log.pageSize() > 0 && restarts > 0 && restarts <= MAX_RESTARTS);
  }

  /** Whether the first of two WALs that nothing writes to has every commit of the second. */
  public static boolean startsWith(Ports ports, Path wal, Path start) throws IOException {
    try (OpenFile one = ports.files().open(wal, false);
        OpenFile other = ports.files().open(start, false)) {
      return startsWith(ports.frames().read(one), ports.frames().read(other));
    }
  }

  private static boolean mainHasFrame(Bytes main, WalReader.Log log, WalReader.Frame frame)
      throws IOException {
    return Arrays.equals(
        main.read((frame.page() - 1) * log.pageSize(), log.pageSize()),
        log.source().read(frame.offset(), log.pageSize()));
  }
}
