package dev.walguard.windows;

import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.process.OpenFileScanner;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Reports that no process holds a deleted database file. Windows cannot delete a file that SQLite
 * has open, so there is nothing to search for.
 */
public final class WindowsOpenFileScanner implements OpenFileScanner {
  @Override
  public Scan scan(String name, Set<FileId> known) {
    return new Scan(List.of(), List.of(), Optional.empty());
  }

  @Override
  public Scan scanOwn(String name, Set<FileId> known) {
    return scan(name, known);
  }

  @Override
  public Optional<Set<Long>> lockers(FileId file) {
    return Optional.empty();
  }

  /** A Windows lock belongs to one handle, so closing another handle never drops SQLite's locks. */
  @Override
  public OptionalInt countOwn(FileId file) {
    return OptionalInt.of(0);
  }
}
