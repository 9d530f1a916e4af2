package dev.walguard.darwin;

import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.LockRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Coordinates this process's POSIX locks before macOS 14, where a lock belongs to the whole
 * process. It makes the locks exclude other threads too, and defers closing a descriptor while that
 * would drop another thread's lock.
 */
final class ProcessLocks {
  private record Place(FileId file, LockRange range) {}

  private final Map<Place, Object> owners = new HashMap<>();
  private final Map<FileId, List<Runnable>> closings = new HashMap<>();
  private final Map<FileId, Integer> descriptors = new HashMap<>();

  synchronized void opened(FileId file) {
    descriptors.merge(file, 1, Integer::sum);
  }

  /** How many of this process's descriptors on the file are walguard's. */
  synchronized int descriptors(FileId file) {
    return descriptors.getOrDefault(file, 0);
  }

  synchronized boolean claim(FileId file, LockRange range, Object owner) {
    return owners.computeIfAbsent(new Place(file, range), unused -> owner).equals(owner);
  }

  synchronized boolean holds(FileId file, LockRange range, Object owner) {
    return owner.equals(owners.get(new Place(file, range)));
  }

  synchronized void release(FileId file, LockRange range, Object owner) {
    owners.remove(new Place(file, range), owner);
    closeIfUnlocked(file);
  }

  synchronized void close(FileId file, Runnable closing) {
    closings.computeIfAbsent(file, unused -> new ArrayList<>()).add(closing);
    closeIfUnlocked(file);
  }

  private void closeIfUnlocked(FileId file) {
    if (owners.keySet().stream().noneMatch(place -> place.file.equals(file))) {
      for (Runnable closing :
          Objects.requireNonNullElse(closings.remove(file), List.<Runnable>of())) {
        closing.run();
        descriptors.computeIfPresent(file, (unused, count) -> count == 1 ? null : count - 1);
      }
    }
  }
}
