package dev.walguard.sqlite.format;

import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.WalReader;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.sqlite.io.DiskLookup;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Decodes WALs and wal-indexes without SQLite. */
public final class FileWalReader implements WalReader {
  private static final int INDEX_HEADER = 48;
  private static final int BACKFILLED = 96;
  private static final int ATTEMPTED = 128;

  @Override
  public Log read(Bytes wal) throws IOException {
    Optional<WalFile> file = WalFile.open(wal);
    return file.isPresent() ? file.get().log() : new Log(wal, 0, 0, 0, List.of(), List.of());
  }

  @Override
  public boolean hasCommitAt(Bytes wal, long salts, long frame) throws IOException {
    Optional<WalFile> file = WalFile.open(wal);
    return file.isPresent() && file.get().salts() == salts && file.get().hasCommitAt(frame);
  }

  @Override
  public long lastCommit(Bytes wal, long known) throws IOException {
    Optional<WalFile> file = WalFile.open(wal);
    return known + (file.isPresent() ? file.get().validFramesAfter(known).size() : 0);
  }

  @Override
  public Optional<JournalReader.Overlay> ofWal(Bytes wal) throws IOException {
    Optional<WalFile> file = WalFile.open(wal);
    if (file.isEmpty()) {
      return Optional.empty();
    }
    WalFile.Committed committed = file.get().committed();
    return committed.commits() == 0
        ? Optional.empty()
        : Optional.of(
            new PageOverlay(
                wal, file.get().pageSize(), committed.databasePages(), committed.offsets()));
  }

  @Override
  public Optional<JournalReader.Overlay> ofWal(Bytes wal, WalIndex index) throws IOException {
    Optional<WalFile> file = WalFile.open(wal).filter(found -> found.salts() == index.salts());
    if (file.isEmpty()) {
      return Optional.empty();
    }
    WalFile.Committed committed = file.get().committed(index.frames());
    return committed.commits() == 0 || committed.frames() != index.frames()
        ? Optional.empty()
        : Optional.of(
            new PageOverlay(
                wal, file.get().pageSize(), committed.databasePages(), committed.offsets()));
  }

  @Override
  public long strandedCommits(Bytes wal, int pageSize) throws IOException {
    return StrandedCommits.in(wal, pageSize);
  }

  /**
   * Windows refuses to read locked bytes, so there it reads in two parts, around the lock bytes.
   */
  @Override
  public Optional<WalIndex> walIndex(Bytes shm) throws IOException {
    byte[] head = shm.read(0, (DiskLookup.UNIX ? ATTEMPTED : BACKFILLED) + Integer.BYTES);
    byte[] attempted = DiskLookup.UNIX ? head : shm.read(ATTEMPTED, Integer.BYTES);
    int attemptedAt = DiskLookup.UNIX ? ATTEMPTED : 0;
    boolean whole =
        head.length >= BACKFILLED + Integer.BYTES
            && attempted.length == attemptedAt + Integer.BYTES
            && head[12] == 1
            && Arrays.equals(head, 0, INDEX_HEADER, head, INDEX_HEADER, 2 * INDEX_HEADER);
    if (!whole) {
      return Optional.empty();
    }
    return Optional.of(
        new WalIndex(
            ByteBuffer.wrap(head).getLong(32),
            nativeInt(head, 16),
            nativeInt(head, BACKFILLED),
            nativeInt(attempted, attemptedAt)));
  }

  @Override
  public OptionalLong walSalts(Bytes wal) throws IOException {
    Optional<WalFile> file = WalFile.open(wal);
    return file.isPresent() ? OptionalLong.of(file.get().salts()) : OptionalLong.empty();
  }

  @Override
  public boolean walWasRestarted(Bytes wal) throws IOException {
    return WalFile.open(wal).filter(file -> file.checkpointSequence() != 0).isPresent();
  }

  private static long nativeInt(byte[] bytes, int offset) {
    return Integer.toUnsignedLong(
        ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).getInt(offset));
  }
}
