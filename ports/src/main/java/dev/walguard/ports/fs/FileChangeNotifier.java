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
   * Counts what any process on this machine does with the database's files from now on. Empty if
   * that cannot be done.
   */
  default Optional<UsageWatch> watchUsage(DatabaseFiles database) {
    return Optional.empty();
  }

  /**
   * What has happened to a database since its {@link UsageWatch} began.
   *
   * @param opens how often the main file was opened
   * @param closes how often the last descriptor or mapping from one such open was closed
   * @param sidecarDeletions how often the {@code -wal} or the {@code -shm} was deleted
   */
  record Usage(long opens, long closes, long sidecarDeletions) {}

  /** A watch that counts the uses of one database. */
  interface UsageWatch extends AutoCloseable {
    /**
     * Returns the counts. From the moment that they may be incomplete, or that the main file was
     * deleted or any of the three files was renamed, it returns empty. A watch that is not asked
     * for some time may end by itself.
     */
    Optional<Usage> usage();

    @Override
    void close();
  }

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
