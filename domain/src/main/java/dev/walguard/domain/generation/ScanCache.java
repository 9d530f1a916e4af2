package dev.walguard.domain.generation;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.FileChangeNotifier;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Mounts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Remembers that a scan of all processes found no holder of a lost file, for as long as nothing
 * happens that could make one. The next open then needs no scan.
 *
 * <p>A process becomes such a holder only if a file is deleted or renamed while it has the database
 * open. The last close of any connection deletes the sidecars too, so a deletion is harmless if
 * nobody has the main file open afterwards.
 */
public final class ScanCache {
  private static final int MAX_DATABASES = 64;

  /** On other file systems, another machine may change the files without any notification. */
  private static final Set<String> LOCAL_FILE_SYSTEMS =
      Set.of("ext2", "ext3", "ext4", "xfs", "btrfs", "bcachefs", "f2fs", "zfs", "tmpfs", "overlay");

  /** What is known about one database. */
  private static final class Entry {
    Optional<FileChangeNotifier.UsageWatch> watch = Optional.empty();
    Optional<FileId> main = Optional.empty();

    /** The usage at the last moment when no process held a lost file. */
    Optional<FileChangeNotifier.Usage> whenClean = Optional.empty();

    /** The usage at a moment when nobody had the main file open. */
    Optional<FileChangeNotifier.Usage> whenUnused = Optional.empty();

    Optional<FileChangeNotifier.Usage> usage() {
      return watch.flatMap(FileChangeNotifier.UsageWatch::usage);
    }
  }

  /** A scan that is about to run. */
  interface PendingScan {
    /**
     * Records that the scan has found no holder of a lost file, and whether it found none at all.
     */
    void wasClean(boolean unused);
  }

  private final FileChangeNotifier changeNotifier;
  private final FileLookup lookup;
  private final Mounts mounts;
  private final Map<Path, Entry> entries = new LinkedHashMap<>();

  public ScanCache(FileChangeNotifier changeNotifier, FileLookup lookup, Mounts mounts) {
    this.changeNotifier = changeNotifier;
    this.lookup = lookup;
    this.mounts = mounts;
  }

  /** Whether it is certain that no process holds a lost file of the database. */
  synchronized boolean isClean(DatabaseFiles db) throws IOException {
    Entry entry = entries.get(db.main());
    if (entry == null
        || entry.whenClean.isEmpty()
        || !lookup.identity(db.main()).equals(entry.main)) {
      return false;
    }
    Optional<FileChangeNotifier.Usage> now = entry.usage();
    if (now.isPresent()
        && entry.whenUnused.map(ScanCache::stillOpen).equals(now.map(ScanCache::stillOpen))) {
      entry.whenClean = now;
    }
    return now.isPresent()
        && now.get().sidecarDeletions() == entry.whenClean.get().sidecarDeletions();
  }

  /**
   * Called before a scan. A database is watched only from its second scan on, so that a program
   * which opens it once pays nothing.
   */
  synchronized PendingScan beforeScan(DatabaseFiles db) throws IOException {
    Entry previous = entries.remove(db.main());
    Entry entry = new Entry();
    if (previous != null) {
      entry.main = lookup.identity(db.main());
      if (previous.main.equals(entry.main) && previous.usage().isPresent()) {
        entry.watch = previous.watch;
      } else {
        previous.watch.ifPresent(FileChangeNotifier.UsageWatch::close);
        entry.watch = isLocal(db) ? changeNotifier.watchUsage(db) : Optional.empty();
      }
    }
    entries.put(db.main(), entry);
    if (entries.size() > MAX_DATABASES) {
      Iterator<Entry> oldest = entries.values().iterator();
      oldest.next().watch.ifPresent(FileChangeNotifier.UsageWatch::close);
      oldest.remove();
    }
    Optional<FileChangeNotifier.Usage> before = entry.usage();
    return unused -> record(entry, before, unused);
  }

  /** A descriptor that was opened or closed during the scan may or may not have been seen. */
  private synchronized void record(
      Entry entry, Optional<FileChangeNotifier.Usage> before, boolean unused) {
    entry.whenClean = before;
    entry.whenUnused = unused && entry.usage().equals(before) ? before : Optional.empty();
  }

  private boolean isLocal(DatabaseFiles db) {
    return mounts
        .of(db.main())
        .filter(mount -> !mount.mountPoint() && LOCAL_FILE_SYSTEMS.contains(mount.type()))
        .isPresent();
  }

  private static long stillOpen(FileChangeNotifier.Usage usage) {
    return usage.opens() - usage.closes();
  }
}
