package dev.walguard.domain.changes;

import dev.walguard.model.Finding;
import java.nio.file.Path;
import java.util.List;

/**
 * Two private files that have the same tables, with at least the rows that differ between two
 * states.
 *
 * @param tables the tables that may have changed
 * @param sameRowids whether the schema is unchanged, so that no VACUUM can have renumbered rows
 * @param findings a problem for each thing that cannot be compared
 */
record ComparedStates(
    Path before,
    Path after,
    ComparedSchemas schemas,
    List<String> tables,
    boolean sameRowids,
    List<Finding> findings) {
  static Finding opaque(String table) {
    return Finding.problem(
        Finding.Kind.UNCHECKED,
        "The rows of the virtual table %s cannot be compared or taken back, because it does not keep them in a form that can be read."
            .formatted(table));
  }

  static Finding anotherKey(String table) {
    return Finding.problem(
        Finding.Kind.UNCHECKED,
        "The rows of table %s cannot be compared or taken back, because its primary key is not the same any more."
            .formatted(table));
  }
}
