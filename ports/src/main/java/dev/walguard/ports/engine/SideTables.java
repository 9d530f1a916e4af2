package dev.walguard.ports.engine;

import dev.walguard.model.Progress;
import dev.walguard.model.SetAsideRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Reads the tables in which merges, repairs and reverts have set rows aside, and moves rows out of
 * them.
 */
public interface SideTables {
  /**
   * A side table.
   *
   * @param table the table that its rows belong to, if the database has that
   */
  record SideTable(String name, Optional<String> table) {}

  /**
   * What to do with some rows of a side table.
   *
   * @param row empty for all of them
   * @param apply whether they take the place of the current rows. Otherwise they are only removed
   */
  record Resolution(SideTable side, OptionalLong row, boolean apply) {}

  /**
   * Thrown if the set-aside rows would break a constraint or a foreign key. Nothing is changed
   * then.
   */
  final class Rejected extends IOException {
    private static final long serialVersionUID = 1;

    public Rejected(String why) {
      super(why);
    }
  }

  /** How many rows were resolved, and how many are still in these side tables. */
  record Result(long resolved, long remaining) {}

  /**
   * Passes on each row of a side table in one of walguard's private files. {@code isDeletion} tests
   * its reason.
   */
  void rows(Path copy, SideTable side, Predicate<String> isDeletion, Consumer<SetAsideRow> sink)
      throws IOException;

  /**
   * Resolves the rows in one transaction, in which no trigger fires, on a database that may be in
   * use. It rebuilds the full-text indexes of changed tables, and drops each side table that is
   * left empty.
   */
  Result resolve(
      Path database, List<Resolution> resolutions, Predicate<String> isDeletion, Progress progress)
      throws IOException;
}
