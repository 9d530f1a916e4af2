package dev.walguard.domain.generation;

import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.Arrays;

/** A read-only view of a main file with the pages of a WAL or a rollback journal applied. */
public record OverlayBytes(Bytes base, JournalReader.Overlay overlay) implements Bytes {
  @Override
  public long size() {
    return overlay.size();
  }

  @Override
  public int read(long offset, byte[] into, int length) throws IOException {
    int wanted = (int) Math.max(0, Math.min(length, size() - offset));
    Arrays.fill(into, base.read(offset, into, wanted), wanted, (byte) 0);
    int pageSize = overlay.pageSize();
    for (long number :
        overlay
            .pages()
            .subSet(
                offset / pageSize + 1,
                true,
                (offset + Math.max(1, wanted) - 1) / pageSize + 1,
                true)) {
      long start = (number - 1) * pageSize;
      long from = Math.max(start, offset);
      int count = (int) Math.max(0, Math.min(start + pageSize, offset + wanted) - from);
      System.arraycopy(
          overlay.page(number), (int) (from - start), into, (int) (from - offset), count);
    }
    return wanted;
  }
}
