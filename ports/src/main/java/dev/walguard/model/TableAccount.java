package dev.walguard.model;

import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** The loss report of one damaged table: how many of its rows a repair kept, set aside and lost. */
@Value.Immutable
public interface TableAccount {
  /** The maximum number of keys in a list of keys. */
  int MOST_KEYS = 1000;

  /** Starts the account of a table that has lost nothing. */
  static ImmutableTableAccount.Builder untouched(String table, long rows) {
    return ImmutableTableAccount.builder()
        .table(table)
        .rowsBack(rows)
        .rowsRebuilt(0)
        .rowsFromBackup(0)
        .rowsSetAside(0)
        .rowsLost(0)
        .rowsInBackup(0);
  }

  /** The table's name; for rows whose table is not known, the side table's. */
  String table();

  /** The number of rows in the repaired table, including rebuilt rows and rows from a backup. */
  long rowsBack();

  /** The number of rows whose page was lost, but whose every column was found in indexes. */
  long rowsRebuilt();

  /** The number of rows that were taken from a backup, and so may be older than the lost rows. */
  long rowsFromBackup();

  /** The first {@link #MOST_KEYS} keys of the rows that were taken from a backup. */
  List<String> keysFromBackup();

  /**
   * The number of rows that were moved to a side table because they are doubtful or partial, or
   * violate a constraint.
   */
  long rowsSetAside();

  /**
   * The name of the table that holds the rows set aside, and the values that indexes still had for
   * lost rows.
   */
  Optional<String> sideTable();

  /**
   * The number of rows that are known to be lost. More may be lost if {@link #lostRanges} is not
   * empty.
   */
  long rowsLost();

  /** The first {@link #MOST_KEYS} keys of the lost rows. */
  List<String> lostKeys();

  /** The ranges of keys in which an unknown number of rows is gone. */
  List<String> lostRanges();

  /** How many of the missing rows a verified backup has, in an older copy. */
  long rowsInBackup();

  /** Whether the table is certain to hold exactly what it held. */
  default boolean whole() {
    return rowsSetAside() == 0
        && rowsLost() == 0
        && rowsFromBackup() == 0
        && lostRanges().isEmpty();
  }
}
