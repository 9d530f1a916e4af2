package dev.walguard.sqlite.format;

import dev.walguard.ports.format.JournalReader;
import dev.walguard.ports.fs.Bytes;
import java.io.EOFException;
import java.io.IOException;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;

/**
 * The page images that a WAL or a journal lays over a main file, read from known offsets in that
 * WAL or journal.
 */
record PageOverlay(Bytes source, int pageSize, long databasePages, NavigableMap<Long, Long> offsets)
    implements JournalReader.Overlay {
  PageOverlay {
    offsets = new TreeMap<>(offsets.headMap(databasePages, true));
  }

  @Override
  public long size() {
    return databasePages * pageSize;
  }

  @Override
  public NavigableSet<Long> pages() {
    return offsets.navigableKeySet();
  }

  @Override
  public byte[] page(long number) throws IOException {
    byte[] page = source.read(Objects.requireNonNull(offsets.get(number)), pageSize);
    if (page.length < pageSize) {
      throw new EOFException("a WAL or journal shrank while it was being read");
    }
    return page;
  }
}
