package dev.walguard.ports.fs;

import java.util.Optional;

/**
 * Reports that a database's files may have changed, at a much lower cost than calling {@code stat}
 * on them.
 */
public interface FileChangeNotifier {
  /** The notifier for systems that cannot watch files. */
  FileChangeNotifier NONE = database -> Optional.empty();

  /** Watches the files that the paths name now. Empty if that cannot be done. */
  Optional<Subscription> watch(DatabaseFiles database);

  /**
   * A watch on one database's files. It may report a change that did not happen. It misses changes
   * by other machines, and writes through a memory mapping.
   */
  interface Subscription extends AutoCloseable {
    /**
     * Whether, since the last call, the main file was written, or the main file, {@code -wal} or
     * {@code -shm} had its permissions changed, or gained or lost a name.
     */
    boolean hasChanged();

    @Override
    void close();
  }
}
