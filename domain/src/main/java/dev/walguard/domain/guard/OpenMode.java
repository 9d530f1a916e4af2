package dev.walguard.domain.guard;

/**
 * What a connection is opened for.
 *
 * @param journalOnDisk whether SQLite may create a journal or WAL for it
 * @param needsSoleUse whether its settings leave WAL mode or lock everyone else out
 * @param heals whether it puts a lost WAL back by itself
 * @param savesDeleted whether the database is saved if it is deleted while this connection is open
 */
public record OpenMode(
    boolean writable,
    boolean journalOnDisk,
    boolean needsSoleUse,
    boolean heals,
    boolean savesDeleted) {
  public static final OpenMode READ = new OpenMode(false, true, false, false);
  public static final OpenMode WRITE = new OpenMode(true, true, false, false);

  /** An intent with the default of saving a deleted database. */
  public OpenMode(boolean writable, boolean journalOnDisk, boolean needsSoleUse, boolean heals) {
    this(writable, journalOnDisk, needsSoleUse, heals, true);
  }
}
