package dev.walguard.domain.salvage;

import dev.walguard.ports.engine.SchemaRow;
import java.util.List;

/**
 * A schema from outside the damaged file, which can replace the schema rows that the file has lost.
 *
 * @param source where the schema comes from, as it is named in messages
 */
public record SchemaSource(String source, List<SchemaRow> rows, Origin origin) {
  /**
   * Where the schema comes from, which decides how far its root page numbers and its SQL are
   * trusted.
   */
  public enum Origin {
    /** The schema map or a backup that walguard saved for this database. */
    KEPT,
    /** A copy of the database that the user named. */
    NAMED,
    /**
     * An SQL script that the user named. Its root page numbers are only those that a new file would
     * get.
     */
    SCRIPT
  }
}
