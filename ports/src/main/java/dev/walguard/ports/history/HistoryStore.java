package dev.walguard.ports.history;

import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * A folder or a bucket that holds immutable objects. A key is a relative path with slashes. Several
 * threads and processes may use one store.
 */
public interface HistoryStore extends AutoCloseable {
  /** An object that exists. */
  record Entry(String key, long size) {}

  /** Lists the objects directly in a folder, such as {@code a/log}, in the order of their keys. */
  List<Entry> list(String folder) throws IOException;

  /** Lists the names of the folders at the top of the store. */
  List<String> folders() throws IOException;

  /**
   * Reads an object from an offset within it. Throws {@link java.nio.file.NoSuchFileException} if
   * there is none.
   */
  InputStream read(String key, long offset) throws IOException;

  /**
   * Stores an object durably and in one step, unless the key is taken. Of several rivals, exactly
   * one gets true.
   */
  boolean create(String key, Bytes content) throws IOException;

  /** Does nothing if there is no such object. */
  void delete(String key) throws IOException;

  @Override
  void close();
}
