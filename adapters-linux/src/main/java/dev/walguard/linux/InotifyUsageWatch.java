package dev.walguard.linux;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileChangeNotifier;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * Counts the opens and closes of a main file, and the deletions of its sidecars.
 *
 * <p>inotify merges an event with an identical one just before it in the queue. The folder is
 * therefore watched for opens and closes too, so that its events separate those of the main file.
 */
final class InotifyUsageWatch implements FileChangeNotifier.UsageWatch, InotifyQueue.Listener {
  /** These events are frequent, so they have another queue than the one that every commit polls. */
  private static final InotifyQueue QUEUE = new InotifyQueue(/* listenersExpire= */ true);

  private static final long IDLE_LIMIT_NANOS = Duration.ofSeconds(30).toNanos();
  private static final int CLOSES = LibC.IN_CLOSE_WRITE | LibC.IN_CLOSE_NOWRITE;
  private static final int RENAMES = LibC.IN_MOVED_FROM | LibC.IN_MOVED_TO;
  private static final int OWN_NAME_LOST = LibC.IN_MOVE_SELF | LibC.IN_DELETE_SELF;

  private final String mainName;
  private final Set<String> sidecarNames;
  private int mainWatch;
  private long opens;
  private long closes;
  private long sidecarDeletions;
  private boolean ended;
  private long lastAsked = System.nanoTime();

  private InotifyUsageWatch(DatabaseFiles database) {
    this.mainName = database.name();
    this.sidecarNames = Set.of(mainName + DatabaseFiles.WAL, mainName + DatabaseFiles.SHM);
  }

  static Optional<FileChangeNotifier.UsageWatch> start(DatabaseFiles database) {
    InotifyUsageWatch usage = new InotifyUsageWatch(database);
    int uses = LibC.IN_OPEN | CLOSES | OWN_NAME_LOST;
    synchronized (QUEUE) {
      // Events from before now belong only to the watches that exist already.
      QUEUE.deliver();
      int folderWatch = QUEUE.watch(database.folder(), uses | RENAMES | LibC.IN_DELETE, usage);
      usage.mainWatch = QUEUE.watch(database.main(), uses, usage);
      if (folderWatch < 0 || usage.mainWatch < 0) {
        usage.close();
        return Optional.empty();
      }
    }
    return Optional.of(usage);
  }

  @Override
  public void event(int watch, int mask, String name) {
    if ((mask & (OWN_NAME_LOST | LibC.IN_IGNORED | LibC.IN_Q_OVERFLOW)) != 0) {
      ended = true;
    } else if (watch == mainWatch) {
      opens += (mask & LibC.IN_OPEN) != 0 ? 1 : 0;
      closes += (mask & CLOSES) != 0 ? 1 : 0;
    } else if (sidecarNames.contains(name)) {
      sidecarDeletions += (mask & LibC.IN_DELETE) != 0 ? 1 : 0;
      ended |= (mask & RENAMES) != 0;
    } else if (name.equals(mainName)) {
      ended |= (mask & (RENAMES | LibC.IN_DELETE)) != 0;
    }
  }

  @Override
  public boolean hasExpired() {
    return System.nanoTime() - lastAsked > IDLE_LIMIT_NANOS;
  }

  @Override
  public Optional<FileChangeNotifier.Usage> usage() {
    synchronized (QUEUE) {
      lastAsked = System.nanoTime();
      QUEUE.deliver();
      return ended || !QUEUE.isWatching(this)
          ? Optional.empty()
          : Optional.of(new FileChangeNotifier.Usage(opens, closes, sidecarDeletions));
    }
  }

  @Override
  public void close() {
    synchronized (QUEUE) {
      QUEUE.remove(this);
    }
  }
}
