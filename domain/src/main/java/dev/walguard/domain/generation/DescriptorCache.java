package dev.walguard.domain.generation;

import dev.walguard.domain.Ports;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.process.OpenFileScanner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * Keeps walguard's descriptors on main files and {@code -shm} files. Closing any descriptor on one
 * drops every lock that this process's SQLite holds on it, so a descriptor that is no longer needed
 * stays parked here until nothing else in the process has that file open. A process needs exactly
 * one keeper.
 */
public final class DescriptorCache {
  private record CachedDescriptor(OpenFile file, boolean writable) {}

  private static final class FileEntry {
    final OpenFileScanner descriptors;
    final List<CachedDescriptor> cached = new ArrayList<>();
    int leases;

    FileEntry(OpenFileScanner descriptors) {
      this.descriptors = descriptors;
    }
  }

  private final Map<FileId, FileEntry> entries = new HashMap<>();

  /** Until it is known which file one is on, it is not known whose locks closing it would drop. */
  private final Map<CachedDescriptor, OpenFileScanner> unidentified = new HashMap<>();

  private final Runnable onSweepNeeded;

  /** {@code onSweepNeeded} is told when a later {@link #sweep} has something to do. */
  public DescriptorCache(Runnable onSweepNeeded) {
    this.onSweepNeeded = onSweepNeeded;
  }

  /** Borrows a descriptor on the file that the path names now, for the caller's use alone. */
  public synchronized Lease lease(Ports ports, Path path, boolean writable) throws IOException {
    FileId idAtPath = ports.lookup().identity(path).orElse(null);
    FileEntry known = entries.get(idAtPath);
    if (idAtPath != null && known != null) {
      for (CachedDescriptor cached : known.cached) {
        if (cached.writable || !writable) {
          known.cached.remove(cached);
          return new Lease(idAtPath, known, cached);
        }
      }
    }
    OpenFile opened = ports.files().open(path, writable);
    FileId id;
    try {
      id = opened.facts().id();
    } catch (IOException e) {
      unidentified.put(new CachedDescriptor(opened, writable), ports.descriptors());
      onSweepNeeded.run();
      throw e;
    }
    return new Lease(
        id,
        entries.computeIfAbsent(id, unused -> new FileEntry(ports.descriptors())),
        new CachedDescriptor(opened, writable));
  }

  /** Closes the parked descriptors that can be closed, and says whether to try again later. */
  public synchronized boolean sweep() {
    unidentified.entrySet().removeIf(entry -> identifyAndCache(entry.getKey(), entry.getValue()));
    boolean retryLater = !unidentified.isEmpty();
    for (FileId id : List.copyOf(entries.keySet())) {
      retryLater |= closeOrRetryLater(id);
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

  private boolean closeOrRetryLater(FileId id) {
    FileEntry entry = entries.get(id);
    if (entry == null || entry.leases > 0) {
      return false;
    }
    OptionalInt open = entry.descriptors.countOwn(id);
    if (open.isEmpty() || open.getAsInt() > entry.cached.size()) {
      return open.isPresent();
    }
    entry.cached.forEach(cached -> cached.file.close());
    entries.remove(id);
    return false;
  }

  /** The use of a kept descriptor. Whoever takes a lock through it releases that lock too. */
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
        if (returned) {
          return;
        }
        returned = true;
        entry.leases--;
        entry.cached.add(descriptor);
        if (closeOrRetryLater(id)) {
          onSweepNeeded.run();
        }
      }
    }
  }
}
