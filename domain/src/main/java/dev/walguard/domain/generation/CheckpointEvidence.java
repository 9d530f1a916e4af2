package dev.walguard.domain.generation;

import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Works out how much of a WAL has been checkpointed, by comparing its frames with the main file's
 * pages and with the wal-index.
 */
public final class CheckpointEvidence {
  /**
   * The largest difference between first salts that is still taken for restarts of the same WAL.
   * The random salts of two unrelated WALs are this close once in four million times.
   */
  public static final int MAX_RESTARTS = 1 << 10;

  private CheckpointEvidence() {}

  /**
   * Returns the commits up to which the WAL may have been checkpointed into the main file. Each is
   * given as its frame count, and zero means that nothing was checkpointed. The set is empty if the
   * main file mixes pages of several commits, or if something else has also written to it.
   */
  public static Set<Long> commitsReached(WalReader.Log log, Bytes main) throws IOException {
    List<WalReader.Frame> frames = log.committed();
    BitSet inMain = new BitSet();
    // The pages whose content in the main file does not fit the commit that the second loop has
    // reached.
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
   * Whether the main file has the pages that the WAL's last checkpoint wrote. Only the frames that
   * are still in the WAL can be compared, and the result is false if there are none.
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
   * Whether the wal-index proves that all {@code frames} frames of the WAL with these salts were
   * checkpointed. Equal counters are not enough, because a wal-index that was reset also reads 0 of
   * 0.
   */
  public static boolean checkpointed(long salts, long frames, WalReader.WalIndex index) {
    // SQLite restarts a WAL, and adds one to its first salt, only after a full checkpoint.
    boolean restarted = (int) (index.salts() >> Integer.SIZE) == (int) (salts >> Integer.SIZE) + 1;
    return restarted
        || (index.salts() == salts
            && index.backfilled() == index.frames()
            && index.frames() == frames);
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

  private static boolean mainHasFrame(Bytes main, WalReader.Log log, WalReader.Frame frame)
      throws IOException {
    return Arrays.equals(
        main.read((frame.page() - 1) * log.pageSize(), log.pageSize()),
        log.source().read(frame.offset(), log.pageSize()));
  }
}
