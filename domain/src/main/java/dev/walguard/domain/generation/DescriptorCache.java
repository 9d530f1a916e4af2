package dev.walguard.domain.generation;

import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.ports.process.OpenFileScanner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Lends out descriptors on main files and {@code -shm} files, and delays closing them until that is
 * safe. Closing any descriptor on a file drops every POSIX lock that this process's SQLite holds on
 * it. A returned descriptor therefore stays cached here until nothing else in the process has that
 * file open. A process must have exactly one instance.
 */
public final class DescriptorCache {
  private static final List<LockRange> SQLITE_LOCKS =
      List.of(LockRange.IN_USE, LockRange.WRITER, LockRange.SHARED, LockRange.RESERVED);

  private record CachedDescriptor(OpenFile file, boolean writable) {}

  /** One file's idle descriptors, and the number that are lent out. */
  private static final class FileEntry {
    final OpenFileScanner descriptors;
    final List<CachedDescriptor> cached = new ArrayList<>();
    int leases;

    FileEntry(OpenFileScanner descriptors) {
      this.descriptors = descriptors;
    }
  }

  private final Map<FileId, FileEntry> entries = new HashMap<>();

  /**
   * The descriptors whose file could not be identified. They stay open, because closing one could
   * drop the locks on any file.
   */
  private final Map<CachedDescriptor, OpenFileScanner> unidentified = new HashMap<>();

  private final Runnable onSweepNeeded;

  /** {@code onSweepNeeded} is called when a descriptor has to wait for a later {@link #sweep}. */
  public DescriptorCache(Runnable onSweepNeeded) {
    this.onSweepNeeded = onSweepNeeded;
  }

  /** Borrows a descriptor on the file that the path names now, for the caller's use alone. */
  synchronized Lease lease(
      FileLookup lookup,
      OpenFiles openFiles,
      OpenFileScanner openFileScanner,
      Path path,
      boolean writable)
      throws IOException {
    FileId idAtPath = lookup.identity(path).orElse(null);
    FileEntry known = entries.get(idAtPath);
    if (idAtPath != null && known != null) {
      for (CachedDescriptor cached : known.cached) {
        if (cached.writable || !writable) {
          known.cached.remove(cached);
          return new Lease(idAtPath, known, cached);
        }
      }
    }
    OpenFile opened = openFiles.open(path, writable);
    FileId id;
    try {
      id = opened.facts().id();
    } catch (IOException e) {
      unidentified.put(new CachedDescriptor(opened, writable), openFileScanner);
      onSweepNeeded.run();
      throw e;
    }
    return new Lease(
        id,
        entries.computeIfAbsent(id, unused -> new FileEntry(openFileScanner)),
        new CachedDescriptor(opened, writable));
  }

  /**
   * Closes the cached descriptors that can safely be closed, and returns whether to sweep again
   * later.
   */
  public synchronized boolean sweep() {
    unidentified.entrySet().removeIf(entry -> identifyAndCache(entry.getKey(), entry.getValue()));
    // Counting lists all of the process's descriptors, so it is done once for all files.
    Map<OpenFileScanner, Set<FileId>> idleFiles = new HashMap<>();
    entries.forEach(
        (id, entry) -> {
          if (entry.leases == 0) {
            idleFiles.computeIfAbsent(entry.descriptors, unused -> new HashSet<>()).add(id);
          }
        });
    boolean retryLater = !unidentified.isEmpty();
    for (Map.Entry<OpenFileScanner, Set<FileId>> idle : idleFiles.entrySet()) {
      for (Map.Entry<FileId, Integer> open :
          idle.getKey().countOwnOfEach(idle.getValue()).entrySet()) {
        retryLater |= !closeIfAlone(open.getKey(), open.getValue());
      }
    }
    return retryLater;
  }

  private boolean identifyAndCache(CachedDescriptor descriptor, OpenFileScanner descriptors) {
    try {
      return entries
          .computeIfAbsent(descriptor.file.facts().id(), unused -> new FileEntry(descriptors))
          .cached
          .add(descriptor);
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Closes a file's cached descriptors if they are the only ones that this process has on it.
   * Returns true if others are open, so that a later sweep has to try again.
   */
  private boolean closeOrRetryLater(FileId id) {
    FileEntry entry = entries.get(id);
    if (entry == null || entry.leases > 0) {
      return false;
    }
    OptionalInt open = entry.descriptors.countOwn(id);
    return open.isPresent() && !closeIfAlone(id, open.getAsInt());
  }

  /**
   * Closes a file's cached descriptors unless the process has others on it, and returns whether it
   * did.
   *
   * @param open the number of descriptors that the process had on the file a moment ago
   */
  private boolean closeIfAlone(FileId id, int open) {
    FileEntry entry = Objects.requireNonNull(entries.get(id));
    if (open > entry.cached.size() || isLockedByThisProcess(entry.cached.get(0).file)) {
      return false;
    }
    entry.cached.forEach(cached -> cached.file.close());
    entries.remove(id);
    return true;
  }

  /**
   * Counting thousands of descriptors takes milliseconds, in which a plain connection on another
   * thread can open and lock the file. Each range is tested alone, because the system reports only
   * one of the locks on a range.
   */
  private static boolean isLockedByThisProcess(OpenFile file) {
    try {
      for (LockRange range : SQLITE_LOCKS) {
        if (file.lockedByThisProcess(range)) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      // A file system that cannot report locks must not keep descriptors open for good.
      return false;
    }
  }

  /**
   * A borrowed descriptor. Closing the lease returns the descriptor to the cache and releases no
   * lock, so the borrower must release the locks that it took.
   */
  public final class Lease implements AutoCloseable {
    private final FileId id;
    private final FileEntry entry;
    private final CachedDescriptor descriptor;
    private boolean returned;

    private Lease(FileId id, FileEntry entry, CachedDescriptor descriptor) {
      this.id = id;
      this.entry = entry;
      this.descriptor = descriptor;
      entry.leases++;
    }

    public FileId id() {
      return id;
    }

    public OpenFile file() {
      return descriptor.file;
    }

    @Override
    public void close() {
      synchronized (DescriptorCache.this) {
        if (giveBack() && closeOrRetryLater(id)) {
          onSweepNeeded.run();
        }
      }
    }

    /**
     * Returns the descriptor, and leaves it to the next sweep. That saves counting the process's
     * descriptors where SQLite is known to have the file open still, or is about to open it.
     */
    public void closeAtNextSweep() {
      synchronized (DescriptorCache.this) {
        if (giveBack()) {
          onSweepNeeded.run();
        }
      }
    }

    private boolean giveBack() {
      if (returned) {
        return false;
      }
      returned = true;
      entry.leases--;
      entry.cached.add(descriptor);
      return true;
    }
  }
}
