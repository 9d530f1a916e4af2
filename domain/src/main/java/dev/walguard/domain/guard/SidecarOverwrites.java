package dev.walguard.domain.guard;

import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * Decides, after the main file was replaced, whether a backup's WAL was copied over this process's
 * WAL too. A backup's WAL belongs on the new main file, whereas this process's WAL would corrupt
 * it. The salts alone cannot tell them apart, because the backup may have been taken from this same
 * WAL.
 */
final class SidecarOverwrites implements AutoCloseable {
  private static final int WAL_HEADER_BYTES = 32;
  private static final int FRAME_HEADER_BYTES = 24;
  private final OpenSidecars sidecars;

  /**
   * Detects that the {@code -shm} was emptied, which SQLite never does while the file is in use.
   */
  private Optional<OpenFile.Mark> shmMark = Optional.empty();

  /**
   * Detects that the WAL was emptied. SQLite does that too, but never reuses the salts afterwards.
   */
  private Optional<OpenFile.Mark> walMark = Optional.empty();

  private OptionalLong markedSalts = OptionalLong.empty();

  SidecarOverwrites(OpenSidecars sidecars) {
    this.sidecars = sidecars;
  }

  /** Called whenever the WAL was found intact, with commits that have these salts. */
  void noteIntact(long salts) throws IOException {
    OptionalLong current = OptionalLong.of(salts);
    if (markedSalts.equals(current)) {
      return;
    }
    walMark.ifPresent(OpenFile.Mark::close);
    walMark = sidecars.wal().mark();
    markedSalts = sidecars.salts().equals(current) ? current : OptionalLong.empty();
  }

  /**
   * Whether the {@code -shm} was emptied since the first call, as it is when another file is copied
   * over it. The copy can be a valid wal-index that lacks the newest commits.
   */
  boolean shmWasEmptied() throws IOException {
    if (shmMark.isEmpty()) {
      markShm();
      return false;
    }
    return isErased(shmMark);
  }

  /**
   * Places a new mark on the {@code -shm}, in this process's memory only, so that earlier
   * truncations no longer count.
   */
  void markShm() {
    shmMark.ifPresent(OpenFile.Mark::close);
    shmMark = sidecars.shm().flatMap(OpenFile::mark);
  }

  /**
   * Whether another WAL was copied over this one. {@code lastSeen} is the wal-index from before the
   * main file was replaced.
   */
  boolean walWasOverwritten(Optional<WalReader.WalIndex> lastSeen) throws IOException {
    Optional<WalReader.WalIndex> index = sidecars.index();
    WalReader.Log log = sidecars.log();
    if (log.commits() == 0) {
      return false;
    }
    boolean sameSalts = markedSalts.equals(OptionalLong.of(log.salts()));
    boolean walRewritten = isErased(walMark) && (sameSalts || sidecars.shm().isEmpty());
    boolean shmRewritten =
        isErased(shmMark) && index.filter(found -> found.salts() == log.salts()).isPresent();
    return walRewritten
        || shmRewritten
        || hasFewerFramesThan(log, lastSeen)
        || hasFewerFramesThan(log, index);
  }

  /**
   * Whether the WAL has fewer frames than this wal-index counts, and ends at a frame boundary. An
   * older copy ends with a whole frame, whereas a WAL that was merely truncated seldom does.
   */
  private boolean hasFewerFramesThan(WalReader.Log log, Optional<WalReader.WalIndex> index)
      throws IOException {
    return index
            .filter(then -> then.salts() == log.salts() && then.frames() > log.committed().size())
            .isPresent()
        && (sidecars.wal().size() - WAL_HEADER_BYTES) % (FRAME_HEADER_BYTES + log.pageSize()) == 0;
  }

  /** Whether the WAL was emptied while it had these salts. */
  boolean walWasEmptiedWithin(long salts) throws IOException {
    return markedSalts.equals(OptionalLong.of(salts)) && isErased(walMark);
  }

  /**
   * Whether a WAL of this size ends after a whole frame, or after a frame's header, for any page
   * size.
   */
  static boolean endsAtFrameBoundary(long size) {
    return IntStream.rangeClosed(9, 16)
        .mapToLong(shift -> (size - WAL_HEADER_BYTES) % (FRAME_HEADER_BYTES + (1L << shift)))
        .anyMatch(rest -> rest == 0 || rest == FRAME_HEADER_BYTES);
  }

  private static boolean isErased(Optional<OpenFile.Mark> mark) throws IOException {
    return mark.isPresent() && mark.get().erased();
  }

  @Override
  public void close() {
    walMark.ifPresent(OpenFile.Mark::close);
    shmMark.ifPresent(OpenFile.Mark::close);
  }
}
