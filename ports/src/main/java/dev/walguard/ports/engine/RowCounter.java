package dev.walguard.ports.engine;

import dev.walguard.model.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Asks SQLite how much a database holds. It only reads. */
public interface RowCounter {
  /** Reads the header and the schema, in time that does not grow with the rows. */
  Outline outline(Path database, IntegrityChecker.Reading reading) throws IOException;

  /**
   * The number of rows in each of these tables. A table that needs an extension which is not loaded
   * is left out.
   */
  Map<String, Long> count(
      Path database, IntegrityChecker.Reading reading, List<String> tables, Progress progress)
      throws IOException;

  /** A database's schema, and the header fields that say whether its file can have shrunk. */
  record Outline(int schemaCookie, long bytes, boolean autoVacuum, List<SchemaRow> schema) {
    /** The outline of a file that is empty or missing. */
    public static final Outline NOTHING = new Outline(0, 0, /* autoVacuum= */ false, List.of());
  }
}
