package dev.walguard.ports.store;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.ports.fs.Ownership;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps two records in the side folder: the index of what each backup holds, and the record that a
 * database was found emptied. After a crash, each record is either the old one or the new one,
 * complete.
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

  /** The other folders that hold the database's backups. New ones go to the last. */
  default List<Path> folders(DatabaseFiles database) {
    return List.of();
  }

  default void setFolders(DatabaseFiles database, Ownership ownership, List<Path> folders)
      throws IOException {
    throw new IOException("backups cannot be kept in another folder here");
  }

  /** Whether a backup is kept beyond the number that rotation keeps. */
  enum Hold {
    NONE,
    /**
     * The backup is kept because it is the last one from before a sharp drop in the number of rows.
     */
    HELD,
    /**
     * The backup is kept, and its rows have been restored. The next backup shows whether they
     * stayed.
     */
    RESTORED,
    /** The user has confirmed that the loss of the backup's rows was deliberate. */
    RELEASED
  }

  /**
   * What is known about one backup.
   *
   * @param name the name of the backup's folder
   * @param rows the number of rows in each table; empty if they could not be counted
   * @param rowsLost how many rows disappeared in a sharp drop after this backup, if there was one
   * @param reason a description of that drop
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
   * The record that a database was found without the data that it had.
   *
   * @param tables the tables that it had
   * @param backup the name of the last backup that has those tables
   */
  record Emptied(Instant noticed, List<String> tables, Optional<String> backup) {}
}
