package dev.walguard.domain.snapshot;

import dev.walguard.domain.generation.OverlayBytes;
import dev.walguard.ports.format.Geometry;
import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.format.PageFiles;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.util.NavigableSet;

/**
 * Presents a WAL's pages with page checksums added, as a checkpoint through SQLite's checksum VFS
 * would write them. A page in a WAL may not have its checksum yet. Adding it is safe, because the
 * frame's own checksum has verified the page.
 */
public record ChecksummedWal(PageFiles images, JournalReader.Overlay wal)
    implements JournalReader.Overlay {
  /** Wraps the WAL if the main file's pages have checksums, and otherwise returns it unchanged. */
  public static JournalReader.Overlay over(PageFiles images, Bytes main, JournalReader.Overlay wal)
      throws IOException {
    Geometry geometry = images.header(new OverlayBytes(main, wal)).geometry();
    boolean hasChecksums =
        geometry.pageSize() == wal.pageSize()
            && ReservedBytes.of(images, main, geometry) == ReservedBytes.CHECKSUMS;
    return hasChecksums ? new ChecksummedWal(images, wal) : wal;
  }

  @Override
  public int pageSize() {
    return wal.pageSize();
  }

  @Override
  public long size() {
    return wal.size();
  }

  @Override
  public NavigableSet<Long> pages() {
    return wal.pages();
  }

  @Override
  public byte[] page(long number) throws IOException {
    return images.withChecksum(wal.page(number));
  }
}
