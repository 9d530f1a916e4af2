package dev.walguard.domain.guard;

import dev.walguard.domain.generation.OpenSidecars;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.OpenFile;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Decides, once the main file has been replaced, whether a backup's WAL was copied over ours too.
 * Such a WAL belongs on the new main file, and ours would damage it. The salts alone cannot tell,
 * because the backup may have been taken from this very WAL.
 */
final class SidecarOverwrites implements AutoCloseable {
  private static final int WAL_HEADER_BYTES = 32;
  private static final int FRAME_HEADER_BYTES = 24;

  private final WalReader walReader;
  private final OpenSidecars sidecars;

  /** SQLite never truncates a {@code -shm} that is in use. */
  private Optional<OpenFile.Mark> shmMark = Optional.empty();

  /** SQLite never empties a WAL and then uses the same salts again. */
  private Optional<OpenFile.Mark> walMark = Optional.empty();

  private OptionalLong markedSalts = OptionalLong.empty();

  SidecarOverwrites(WalReader walReader, OpenSidecars sidecars) {
    this.walReader = walReader;
    this.sidecars = sidecars;
  }

  /** Called whenever the WAL was found intact, with commits that have these salts. */
  void noteIntact(long salts) throws IOException {
    OptionalLong current = OptionalLong.of(salts);
    if (markedSalts.equals(current)) {
      return;
    }
    if (shmMark.isEmpty()) {
      markShm();
    }
    walMark.ifPresent(OpenFile.Mark::close);
    walMark = sidecars.wal().mark();
    markedSalts =
        walReader.walSalts(sidecars.wal()).equals(current) ? current : OptionalLong.empty();
  }

  /** Forgets what has happened to the {@code -shm} so far. */
  void markShm() {
    shmMark.ifPresent(OpenFile.Mark::close);
    shmMark = sidecars.shm().flatMap(OpenFile::mark);
  }

  /** {@code lastSeen} is the wal-index from before the main file was replaced. */
  boolean walWasOverwritten(Optional<WalReader.WalIndex> lastSeen) throws IOException {
    Optional<WalReader.WalIndex> index = sidecars.index();
    WalReader.Log log = walReader.read(sidecars.wal());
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

  /** A copy ends with a whole frame, and a WAL that was merely cut short seldom does. */
  private boolean hasFewerFramesThan(WalReader.Log log, Optional<WalReader.WalIndex> index)
      throws IOException {
    return index
            .filter(then -> then.salts() == log.salts() && then.frames() > log.committed().size())
            .isPresent()
        && (sidecars.wal().size() - WAL_HEADER_BYTES) % (FRAME_HEADER_BYTES + log.pageSize()) == 0;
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
