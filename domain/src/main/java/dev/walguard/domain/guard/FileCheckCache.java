package dev.walguard.domain.guard;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileChangeNotifier;
import java.util.Optional;

/**
 * The time after a look in which nothing has happened to the files, so that another would see the
 * same.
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

  /** Before a look, which will see whatever has rung the alarm so far. */
  void end() {
    valid = false;
    hasChanged();
  }

  /**
   * After a look that left nothing to follow up. An alarm that is new has not covered that look.
   */
  void begin() {
    valid = subscription.isPresent();
  }

  /** The alarm is set when it is first wanted, which for most databases is never. */
  boolean isValid() {
    if (!subscribeAttempted) {
      subscribeAttempted = true;
      subscription = changeNotifier.watch(db);
    }
    valid = valid && !hasChanged();
    return valid;
  }

  /** It can be used again, for other sidecars. */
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
