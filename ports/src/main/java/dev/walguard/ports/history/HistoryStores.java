package dev.walguard.ports.history;

import dev.walguard.ports.fs.Ownership;
import java.io.IOException;

/** Opens the store that a destination names. */
public interface HistoryStores {
  /**
   * Opens a store without contacting it.
   *
   * @param destination an absolute folder, or a URL such as {@code s3://bucket/prefix}
   * @param ownership that of the database. What the store creates is no more readable
   */
  HistoryStore open(String destination, Ownership ownership) throws IOException;

  /** The stores of one kind of URL. They are found through {@link java.util.ServiceLoader}. */
  interface Provider extends HistoryStores {
    /** The start of its URLs, such as {@code s3://}. */
    String prefix();
  }
}
