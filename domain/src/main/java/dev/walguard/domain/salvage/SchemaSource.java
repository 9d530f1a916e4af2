package dev.walguard.domain.salvage;

import dev.walguard.ports.engine.SchemaRow;
import java.util.List;

/**
 * A schema from elsewhere, for rows that a file has lost.
 *
 * @param source where it is from, in words
 */
public record SchemaSource(String source, List<SchemaRow> rows, Origin origin) {
  /** How far its root page numbers and its SQL can be believed. */
  public enum Origin {
    /** Walguard's own record or backup of this database. */
    KEPT,
    /** A copy that the user named. */
    NAMED,
    /** SQL that the user named. Its root pages are only where a new file would have them. */
    SCRIPT
  }
}
