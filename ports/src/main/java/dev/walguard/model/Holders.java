package dev.walguard.model;

import java.nio.file.Path;
import java.util.List;
import org.immutables.value.Value;

/** Who holds which generation of a database. */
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

  /** Whether those locks show that its {@code -wal} or {@code -shm} is no longer at the path. */
  boolean unseenSplit();

  /** What could not be looked at, in sentences. */
  List<String> notes();

  /** The descriptors on a {@code -wal} or {@code -shm} that has lost its path. */
  default List<Holder> retiredSidecars() {
    return holders().stream().filter(h -> h.retired() && h.role() != Holder.Role.MAIN).toList();
  }
}
