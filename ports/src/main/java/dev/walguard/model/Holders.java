package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import org.immutables.value.Value;

/**
 * The processes that have a database's files open, including files that were deleted or replaced.
 */
@Value.Immutable
public interface Holders {
  /** The database, with links resolved. */
  Path database();

  /** Every descriptor that was seen. */
  List<Holder> holders();

  /** The processes that could not be inspected, and so may be holders too. */
  List<Long> uninspected();

  /** Whether SQLite's locks show a holder that is not among {@link #holders}. */
  boolean unseenHolder();

  /**
   * Whether SQLite's locks show that the unseen holder's {@code -wal} or {@code -shm} is no longer
   * at its path.
   */
  boolean unseenSplit();

  /** One sentence for each thing that could not be inspected. */
  List<String> notes();

  /** The descriptors on a {@code -wal} or {@code -shm} that was deleted, renamed or replaced. */
  default List<Holder> retiredSidecars() {
    return holders().stream().filter(h -> h.retired() && h.role() != Holder.Role.MAIN).toList();
  }
}
