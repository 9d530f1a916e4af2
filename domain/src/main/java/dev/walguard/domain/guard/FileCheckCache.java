package dev.walguard.domain.guard;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileChangeNotifier;
import java.util.Optional;

/**
 * Tracks whether the last check of a database's files is still valid, so that the guard can skip
 * calling {@code stat} while the change notifier (inotify on Linux) reports nothing.
 */
final class FileCheckCache implements AutoCloseable {
  private final FileChangeNotifier changeNotifier;
  private final DatabaseFiles db;
  private Optional<FileChangeNotifier.Subscription> subscription = Optional.empty();
  private boolean subscribeAttempted;
  private boolean valid;

  FileCheckCache(FileChangeNotifier changeNotifier, DatabaseFiles db) {
    this.changeNotifier = changeNotifier;
    this.db = db;
  }

  /**
   * Called before a file check. It invalidates the cache and discards the pending notifications,
   * because the check will see those changes itself.
   */
  void end() {
    valid = false;
    hasChanged();
  }

  /**
   * Called after a file check that needs no follow-up. The result is cached only if the
   * subscription already existed, because a later one would miss changes made since the check.
   */
  void begin() {
    valid = subscription.isPresent();
  }

  /**
   * Whether no change was reported since the cached check. The first call subscribes to the
   * notifier, so the many databases that never need the cache have no subscription.
   */
  boolean isValid() {
    if (!subscribeAttempted) {
      subscribeAttempted = true;
      subscription = changeNotifier.watch(db);
    }
    valid = valid && !hasChanged();
    return valid;
  }

  /** Ends the subscription. The cache can be used again afterwards, for other sidecars. */
  @Override
  public void close() {
    subscription.ifPresent(FileChangeNotifier.Subscription::close);
    subscription = Optional.empty();
    subscribeAttempted = false;
    valid = false;
  }

  private boolean hasChanged() {
    return subscription.filter(FileChangeNotifier.Subscription::hasChanged).isPresent();
  }
}
