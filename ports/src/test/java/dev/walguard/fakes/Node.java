package dev.walguard.fakes;

import dev.walguard.ports.fs.FileFacts;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.fs.OpenFile;
import dev.walguard.ports.fs.Ownership;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** A file or folder, whatever its names. */
final class Node {
  /** A lock, and who has it: a descriptor, or a program for its SQLite. */
  record Held(Object owner, LockRange range, OpenFile.Lock lock) {}

  private static final int SECTOR = 512;

  final FileId id;
  final long born;
  final List<Held> locks = new ArrayList<>();
  FileFacts.Kind kind;
  Ownership ownership;
  byte[] bytes = new byte[0];

  /** What a power cut would leave for certain. */
  byte[] synced = bytes;

  /** What a side folder's fakes keep in it, in place of JSON. */
  Object record;

  long modified;
  long changed;
  int links;
  int timesEmptied;
  boolean readable = true;
  boolean writable = true;

  Node(FileId id, FileFacts.Kind kind, Ownership ownership, long now) {
    this.id = id;
    this.kind = kind;
    this.ownership = ownership;
    this.born = now;
    this.modified = now;
    this.changed = now;
  }

  FileFacts facts() {
    return new FileFacts(id, kind, bytes.length, modified, changed, links, ownership);
  }

  /** The array is never changed afterwards. */
  void set(byte[] content, long now) {
    timesEmptied += content.length == 0 ? 1 : 0;
    bytes = content;
    modified = now;
    changed = now;
  }

  /** Each sector that was not synced is the old one or the new one. */
  void losePower(Random random) {
    byte[] left = Arrays.copyOf(bytes, random.nextBoolean() ? bytes.length : synced.length);
    for (int at = 0; at < Math.min(left.length, synced.length); at += SECTOR) {
      if (random.nextBoolean() || at >= bytes.length) {
        System.arraycopy(
            synced, at, left, at, Math.min(SECTOR, Math.min(left.length, synced.length) - at));
      }
    }
    bytes = left;
    synced = left;
  }

  /** The strongest lock of anyone else's in the range. */
  Optional<Held> obstacle(Object asker, LockRange range) {
    return locks.stream()
        .filter(held -> !held.owner.equals(asker) && overlap(held.range, range))
        .max(Comparator.comparing(Held::lock));
  }

  boolean tryLock(Object owner, LockRange range, OpenFile.Lock lock) {
    if (obstacle(owner, range)
        .filter(held -> lock == OpenFile.Lock.WRITE || held.lock == OpenFile.Lock.WRITE)
        .isPresent()) {
      return false;
    }
    unlock(owner, range);
    return locks.add(new Held(owner, range, lock));
  }

  void unlock(Object owner, LockRange range) {
    locks.removeIf(held -> held.owner.equals(owner) && overlap(held.range, range));
  }

  private static boolean overlap(LockRange one, LockRange other) {
    return one.start() < other.start() + other.length()
        && other.start() < one.start() + one.length();
  }
}
