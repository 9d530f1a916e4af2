package dev.walguard.ports.engine;

import dev.walguard.model.Progress;
import dev.walguard.ports.fs.Bytes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/**
 * Proves that a database is sound by reading its pages directly, which is much faster than SQLite's
 * {@code integrity_check}. It never says what is wrong. Whatever it cannot prove is left to SQLite.
 */
public interface PageChecker {
  /**
   * Has SQLite begin a read transaction and read the schema, and then runs the work. Throws if
   * SQLite cannot read the schema.
   */
  <T> T inReadTransaction(
      Path database, IntegrityChecker.Reading reading, Progress progress, Work<T> work)
      throws IOException;

  /** Work inside a read transaction. */
  interface Work<T> {
    T run(ReadTransaction transaction) throws IOException;
  }

  /** An open read transaction, which keeps writers and checkpoints from changing what it reads. */
  interface ReadTransaction {
    /**
     * The tables whose rows only SQL can check: virtual tables, and tables with a CHECK constraint,
     * a virtual column, a partial index, an index on an expression, or an unknown collation.
     */
    Set<String> tablesNeedingSql();

    /**
     * Checks the pages of the whole file, and the rows and indexes of all other tables. It may run
     * on another thread, at the same time as {@link #inspect}.
     *
     * @param content the database's pages, which several threads will read at once
     * @return the other tables whose rows could not be proven sound; empty if the pages could not
     */
    Optional<Set<String>> checkPages(Bytes content) throws IOException;

    /** Runs SQLite's {@code integrity_check} on each of these tables. */
    IntegrityChecker.Inspection inspect(Set<String> tables);
  }
}
