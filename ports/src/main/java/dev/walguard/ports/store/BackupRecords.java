package dev.walguard.ports.store;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps the side folder's records of what each backup holds, and of a database that came back
 * empty. After a crash, a record is the old one or the new one, whole.
 */
public interface BackupRecords {
  /** Empty if there is no index, or it cannot be read. */
  List<Entry> index(DatabaseFiles database);

  void setIndex(DatabaseFiles database, Ownership ownership, List<Entry> entries)
      throws IOException;

  /** Empty if there is no such record. One that cannot be read is an error. */
  Optional<Emptied> emptied(DatabaseFiles database) throws IOException;

  /** Writes the record, or removes it. */
  void setEmptied(DatabaseFiles database, Ownership ownership, Optional<Emptied> record)
      throws IOException;

  /** Whether a backup is kept beyond the number that rotation keeps. */
  enum Hold {
    NONE,
    /** It is the last backup from before a collapse in the number of rows. */
    HELD,
    /** It is held, and its rows have been restored. The next backup shows whether they stayed. */
    RESTORED,
    /** The user has said that the loss of its rows was deliberate. */
    RELEASED
  }

  /**
   * What is known about one backup.
   *
   * @param name the name of its folder
   * @param rows the rows of each table; empty if they could not be counted
   * @param rowsLost how many rows the collapse after it took, if there was one
   * @param reason that collapse in words
   */
  record Entry(
      String name, Optional<Map<String, Long>> rows, Hold hold, long rowsLost, String reason) {
    public Entry with(Hold other) {
      return new Entry(name, rows, other, rowsLost, reason);
    }

    public boolean isHeld() {
      return hold == Hold.HELD || hold == Hold.RESTORED;
    }
  }

  /**
   * A database was found without the data that it had.
   *
   * @param tables the tables that it had
   * @param backup the name of the last backup that has them
   */
  record Emptied(Instant noticed, List<String> tables, Optional<String> backup) {}
}
