package dev.walguard.ports;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Lists who has which database files open. */
public interface Descriptors {
  /**
   * Every process's descriptors on files that are called {@code name}, that end in {@code -wal} or
   * {@code -shm}, or that such a file is named after. What vanishes during the scan is left out.
   */
  Scan scan(String name);

  /** The same for this process alone. */
  Scan scanOwn(String name);

  /** How many descriptors this process has on the file; empty if that cannot be known. */
  OptionalInt countOwn(FileId file);

  /**
   * What a scan saw, and what it could not.
   *
   * @param uninspected processes whose descriptors may not be read
   * @param failure why no process at all could be looked at
   */
  record Scan(List<Descriptor> descriptors, List<Long> uninspected, Optional<String> failure) {
    public static Scan failed(String reason) {
      return new Scan(List.of(), List.of(), Optional.of(reason));
    }
  }
}
