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
  private record Parked(OpenFile file, boolean writable) {}

  private static final class Kept {
    final OpenFileScanner descriptors;
    final List<Parked> parked = new ArrayList<>();
    int leases;

    Kept(OpenFileScanner descriptors) {
      this.descriptors = descriptors;
    }
  }

  private final Map<FileId, Kept> kept = new HashMap<>();

  /** Until it is known which file one is on, it is not known whose locks closing it would drop. */
  private final Map<Parked, OpenFileScanner> unidentified = new HashMap<>();

  private final Runnable onParked;

  /** {@code onParked} is told when a later {@link #sweep} has something to do. */
  public DescriptorCache(Runnable onParked) {
    this.onParked = onParked;
  }

  /** Borrows a descriptor on the file that the path names now, for the caller's use alone. */
  public synchronized Lease lease(Ports ports, Path path, boolean writable) throws IOException {
    FileId named = ports.lookup().identity(path).orElse(null);
    Kept known = kept.get(named);
    if (named != null && known != null) {
      for (Parked parked : known.parked) {
        if (parked.writable || !writable) {
          known.parked.remove(parked);
          return new Lease(named, known, parked);
        }
      }
    }
    OpenFile opened = ports.files().open(path, writable);
    FileId id;
    try {
      id = opened.facts().id();
    } catch (IOException e) {
      unidentified.put(new Parked(opened, writable), ports.descriptors());
      onParked.run();
      throw e;
    }
    return new Lease(
        id,
        kept.computeIfAbsent(id, unused -> new Kept(ports.descriptors())),
        new Parked(opened, writable));
  }

  /** Closes the parked descriptors that can be closed, and says whether to try again later. */
  public synchronized boolean sweep() {
    unidentified.entrySet().removeIf(entry -> park(entry.getKey(), entry.getValue()));
    boolean again = !unidentified.isEmpty();
    for (FileId id : List.copyOf(kept.keySet())) {
      again |= staysParked(id);
    }
    return again;
  }

  private boolean park(Parked descriptor, OpenFileScanner descriptors) {
    try {
      return kept.computeIfAbsent(descriptor.file.facts().id(), unused -> new Kept(descriptors))
          .parked
          .add(descriptor);
    } catch (IOException e) {
      return false;
    }
  }

  private boolean staysParked(FileId id) {
    Kept entry = kept.get(id);
    if (entry == null || entry.leases > 0) {
      return false;
    }
    OptionalInt open = entry.descriptors.countOwn(id);
    if (open.isEmpty() || open.getAsInt() > entry.parked.size()) {
      return open.isPresent();
    }
    entry.parked.forEach(parked -> parked.file.close());
    kept.remove(id);
    return false;
  }

  /** The use of a kept descriptor. Whoever takes a lock through it releases that lock too. */
  public final class Lease implements AutoCloseable {
    private final FileId id;
    private final Kept entry;
    private final Parked descriptor;
    private boolean returned;

    private Lease(FileId id, Kept entry, Parked descriptor) {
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
        entry.parked.add(descriptor);
        if (staysParked(id)) {
          onParked.run();
        }
      }
    }
  }
}
