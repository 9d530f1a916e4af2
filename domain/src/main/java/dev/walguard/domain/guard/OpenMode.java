package dev.walguard.domain.guard;

/**
 * The settings of a connection that determine how the guard checks and protects it.
 *
 * @param journalOnDisk whether SQLite may create a journal or WAL for it
 * @param needsExclusiveAccess whether its settings leave WAL mode or lock all other connections out
 * @param heals whether it links a lost WAL back automatically
 * @param savesDeleted whether the database is saved if it is deleted while this connection is open
 */
public record OpenMode(
    boolean writable,
    boolean journalOnDisk,
    boolean needsExclusiveAccess,
    boolean heals,
    boolean savesDeleted) {
  public static final OpenMode READ =
      new OpenMode(
          /* writable= */ false,
          /* journalOnDisk= */ true,
          /* needsExclusiveAccess= */ false,
          /* heals= */ false);
  public static final OpenMode WRITE =
      new OpenMode(
          /* writable= */ true,
          /* journalOnDisk= */ true,
          /* needsExclusiveAccess= */ false,
          /* heals= */ false);

  /** Creates a mode that saves a deleted database, which is the default. */
  public OpenMode(
      boolean writable, boolean journalOnDisk, boolean needsExclusiveAccess, boolean heals) {
    this(writable, journalOnDisk, needsExclusiveAccess, heals, /* savesDeleted= */ true);
  }
}
