package dev.walguard.model;

import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** What became of the rows of one table that damage reached. */
@Value.Immutable
public interface TableAccount {
  /** The most keys that are listed. */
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

  /** The rows that are in the table, those rebuilt and those from a backup included. */
  long rowsBack();

  /** The rows whose page is gone, and whose every column was found in indexes. */
  long rowsRebuilt();

  /** The rows that were taken from a backup, and so may be older than what was lost. */
  long rowsFromBackup();

  /** The first {@link #MOST_KEYS} of their keys. */
  List<String> keysFromBackup();

  /** The rows that are doubtful, partial or against the table's rules, and are in a side table. */
  long rowsSetAside();

  /** Holds the rows set aside, and what indexes still knew of lost rows. */
  Optional<String> sideTable();

  /** The rows that are known to be gone. More may be, if {@link #lostRanges} is not empty. */
  long rowsLost();

  /** The first {@link #MOST_KEYS} of their keys. */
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
