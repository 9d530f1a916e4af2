package dev.walguard.linux;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileChangeNotifier;
import java.nio.file.Path;
import java.util.Optional;

/** Watches database files through inotify. */
public final class Inotify implements FileChangeNotifier {
  private static final int NAME_EVENTS = LibC.IN_ATTRIB | LibC.IN_MOVE_SELF | LibC.IN_DELETE_SELF;
  private static final InotifyQueue QUEUE = new InotifyQueue(/* listenersExpire= */ false);

  @Override
  public Optional<Subscription> watch(DatabaseFiles database) {
    synchronized (QUEUE) {
      InotifySubscription subscription = new InotifySubscription();
      // Every commit writes to the sidecars, so their writes are not watched. A program that
      // overwrites one is noticed when it closes the file.
      if (QUEUE.watch(database.main(), NAME_EVENTS | LibC.IN_MODIFY, subscription) < 0
          || QUEUE.watch(database.wal(), NAME_EVENTS | LibC.IN_CLOSE_WRITE, subscription) < 0
          || QUEUE.watch(database.shm(), NAME_EVENTS | LibC.IN_CLOSE_WRITE, subscription) < 0) {
        subscription.close();
        return Optional.empty();
      }
      for (Path folder = database.folder(); folder != null; folder = folder.getParent()) {
        // A folder that may not be read cannot be watched. That is tolerable, because the files
        // stay together when it moves.
        QUEUE.watch(folder, LibC.IN_MOVE_SELF, subscription);
      }
      return Optional.of(subscription);
    }
  }

  @Override
  public Optional<UsageWatch> watchUsage(DatabaseFiles database) {
    return InotifyUsageWatch.start(database);
  }

  private static final class InotifySubscription implements Subscription, InotifyQueue.Listener {
    private boolean changed;

    @Override
    public void event(int watch, int mask, String name) {
      changed = true;
    }

    @Override
    public boolean hasChanged() {
      synchronized (QUEUE) {
        QUEUE.deliverUnlessJustDone();
        boolean was = changed;
        changed = false;
        return was;
      }
    }

    @Override
    public void close() {
      synchronized (QUEUE) {
        QUEUE.remove(this);
      }
    }
  }
}
