package dev.walguard.domain.generation;

/**
 * What a connection is opened for.
 *
 * @param journalOnDisk whether SQLite may create a journal or WAL for it
 * @param needsSoleUse whether its settings leave WAL mode or lock everyone else out
 * @param heals whether it puts a lost WAL back by itself
 */
public record Intent(boolean writable, boolean journalOnDisk, boolean needsSoleUse, boolean heals) {
  public static final Intent READ = new Intent(false, true, false, false);
  public static final Intent WRITE = new Intent(true, true, false, false);
}
