package dev.walguard.sqlite.format;

import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.WalCommits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads the commits of a live WAL, many frames at a time. */
public final class FileWalCommits implements WalCommits {
  private static final int CHUNK_BYTES = 1 << 17;

  /** One call reads about this much, and keeps no commit in memory that is larger. */
  private static final int BATCH_BYTES = 1 << 20;

  @Override
  public List<Commit> read(Bytes wal, int pageSize, Position after, long lastFrame)
      throws IOException {
    WalFile file = WalFile.open(wal).orElse(null);
    if (file == null
        || file.pageSize() != pageSize
        || (after.frames() == 0 && file.salts() != after.salts())) {
      return List.of();
    }
    Batch batch = new Batch(file, pageSize, after);
    int frameBytes = WalFile.FRAME_HEADER + pageSize;
    int perChunk =
        (int) Math.max(1, Math.min(CHUNK_BYTES / frameBytes, lastFrame - after.frames()));
    byte[] chunk = new byte[perChunk * frameBytes];
    while (batch.frames < lastFrame) {
      int wanted = (int) Math.min(perChunk, lastFrame - batch.frames);
      int found =
          wal.read(offset(pageSize, batch.frames + 1), chunk, wanted * frameBytes) / frameBytes;
      for (int i = 0; i < wanted; i++) {
        if (i >= found || !batch.add(chunk, i * frameBytes)) {
          return batch.commits;
        }
      }
    }
    return batch.commits;
  }

  @Override
  public boolean holds(Bytes wal, int pageSize, Position position) throws IOException {
    if (position.frames() == 0) {
      return false;
    }
    ByteBuffer fields =
        ByteBuffer.wrap(wal.read(offset(pageSize, position.frames()), WalFile.FRAME_HEADER));
    return fields.limit() == WalFile.FRAME_HEADER
        && fields.getLong(8) == position.salts()
        && fields.getLong(16) == position.checksum();
  }

  @Override
  public byte[] content(Bytes wal, int pageSize, long frame) throws IOException {
    return wal.read(offset(pageSize, frame) + WalFile.FRAME_HEADER, pageSize);
  }

  private static long offset(int pageSize, long frame) {
    return WalFile.HEADER + (frame - 1) * (WalFile.FRAME_HEADER + pageSize);
  }

  /** Collects frames into commits. */
  private static final class Batch {
    final List<Commit> commits = new ArrayList<>();
    long frames;
    private final WalFile file;
    private final int pageSize;
    private final Position start;
    private long checksum;
    private int[] pages = new int[8];
    private int count;
    private List<byte[]> contents = new ArrayList<>();

    Batch(WalFile file, int pageSize, Position start) {
      this.file = file;
      this.pageSize = pageSize;
      this.start = start;
      this.frames = start.frames();
      this.checksum = frames == 0 ? file.headerChecksum() : start.checksum();
    }

    /**
     * Adds the frame at this offset. Returns false if it is not valid, or the batch is now full.
     */
    boolean add(byte[] chunk, int at) {
      ByteBuffer fields = ByteBuffer.wrap(chunk);
      checksum = file.checksumOfFrame(checksum, chunk, at);
      int pageCount = fields.getInt(at + 4);
      if (fields.getInt(at) <= 0
          || pageCount < 0
          || fields.getLong(at + 8) != start.salts()
          || fields.getLong(at + 16) != checksum) {
        return false;
      }
      if (count == pages.length) {
        pages = Arrays.copyOf(pages, 2 * count);
      }
      pages[count++] = fields.getInt(at);
      frames++;
      if (count <= BATCH_BYTES / pageSize) {
        contents.add(
            Arrays.copyOfRange(
                chunk, at + WalFile.FRAME_HEADER, at + WalFile.FRAME_HEADER + pageSize));
      } else {
        contents.clear();
      }
      if (pageCount == 0) {
        return true;
      }
      commits.add(
          new Commit(
              new Position(start.salts(), frames, checksum),
              pageCount,
              IntBuffer.wrap(pages, 0, count),
              contents));
      pages = new int[8];
      count = 0;
      contents = new ArrayList<>();
      return frames - start.frames() < BATCH_BYTES / pageSize;
    }
  }
}
