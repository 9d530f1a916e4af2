package dev.walguard.domain.history;

import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.history.HistoryStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reads a history from its store together with the objects that still wait in the side folder. The
 * spool is always asked first, because a running recorder moves objects from there to the store.
 */
record SpoolAndStore(HistoryStore spool, HistoryStore store) implements HistoryStore {
  @Override
  public List<Entry> list(String folder) throws IOException {
    Map<String, Entry> entries = new TreeMap<>();
    for (HistoryStore place : List.of(spool, store)) {
      place.list(folder).forEach(entry -> entries.putIfAbsent(entry.key(), entry));
    }
    return List.copyOf(entries.values());
  }

  @Override
  public List<String> folders() throws IOException {
    return store.folders();
  }

  @Override
  public InputStream read(String key, long offset) throws IOException {
    try {
      return spool.read(key, offset);
    } catch (NoSuchFileException e) {
      return store.read(key, offset);
    }
  }

  @Override
  public boolean create(String key, Bytes content) throws IOException {
    return store.create(key, content);
  }

  @Override
  public void delete(String key) throws IOException {
    store.delete(key);
  }

  @Override
  public void close() {
    store.close();
  }
}
