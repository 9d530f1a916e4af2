package dev.walguard.domain.merge;

import dev.walguard.model.TableMerge;
import java.util.List;

/**
 * Builds the warnings in a merge's report, about changes that were not applied or may have been
 * merged wrongly.
 */
final class MergeMessages {
  static final String MAY_HAVE_BEEN_APPLIED =
      "The database may already have had some of the deleted WAL's commits. A restored row may be one that was deleted on purpose since, so check the restored rows.";

  static final String EQUAL_CHANGES =
      "The database already had some rows exactly as the deleted WAL wrote them, and they were left as they are. If two programs made the same change, such as adding 1 to a counter, it now counts only once.";

  static final String COMMITS_NOT_CHECKED =
      "Not every commit could be examined, so a row that looks updated may really be a new row that reuses the id of a deleted one. Nothing was dropped. Check the merged rows that refer to other rows.";

  static final String INSTALLED_EARLIER =
      "An earlier rescue merged these commits, and was stopped before it could report. Any conflicts are in the tables whose names start with walguard_conflicts_.";

  static final String APPLIED_TO_OVERWRITTEN_FILE =
      "The database file was truncated or overwritten, which damaged it. With the saved WAL added, it passes SQLite's checks again. If another file was copied over the database file, some rows may come from that other file, so check the data.";

  private MergeMessages() {}

  static String withoutAncestor(List<TableMerge> tables) {
    List<String> conflictTables =
        tables.stream().flatMap(table -> table.sideTable().stream()).toList();
    return (tables.stream().anyMatch(table -> table.inserted() > 0)
            ? "New rows were restored. Check them: one may have been deleted on purpose since, or refer to an id that a different row now uses. "
            : "No rows were restored. ")
        + "Updates and deletes from the deleted WAL were NOT applied, because the database has changed since."
        + (conflictTables.isEmpty()
            ? ""
            : " The rows that were not applied are kept. Review them in: "
                + String.join(", ", conflictTables));
  }

  static String uncertainIdentity(String table) {
    return "A row of table %s was changed in either the deleted WAL or the database, and new rows in the other one refer to it. It was merged as an update, but it may really be a new row that reuses the id of a deleted one. Nothing was dropped. Check the new rows that refer to %1$s."
        .formatted(table);
  }

  static String deletedTwice(String table) {
    return "The deleted WAL and the database each deleted the same row of table %s, so its triggers ran twice for one row. Nothing was dropped. Check the counters and totals that those triggers keep."
        .formatted(table);
  }

  static String virtualTableLeftOut(String table) {
    return "The deleted WAL's changes to virtual table %s were NOT applied, because that kind of table cannot be merged row by row. They stay in the saved copy of that WAL."
        .formatted(table);
  }

  static String userVersionLeftOut(int retired, int current) {
    return "The deleted WAL has user_version %d, which was NOT applied. The database keeps user_version %d."
        .formatted(retired, current);
  }

  /**
   * Reports a schema change that was not applied.
   *
   * @param object a type and a name, such as "table notes"
   */
  static String definitionLeftOut(String object, boolean inCurrent, String sql) {
    return "The deleted WAL has %s %s. The database's schema was NOT changed. The WAL's definition is: %s"
        .formatted(inCurrent ? "another" : "the", object, sql);
  }

  static String deletesLeftOut(String object) {
    return "Any rows that the deleted WAL deleted from %s were NOT deleted, because it also changed that table's definition."
        .formatted(object);
  }

  static String dropLeftOut(String object) {
    return "The deleted WAL dropped %s. It was NOT dropped from the database.".formatted(object);
  }

  static String indexMayBeRejected(String index) {
    return "Full-text index %s was rebuilt by another version of SQLite than the application's, which may index some of its texts differently. The rows are safe. If the application reports the index as damaged, have the application rebuild it."
        .formatted(index);
  }

  static String sameShape(String table) {
    return "Another table has the same kinds of columns as %s, and the deleted WAL does not say which of them a row is from. Check that the restored rows belong in %1$s."
        .formatted(table);
  }
}
