package dev.walguard.domain.generation;

/**
 * What a connection is opened for.
 *
 * @param journalOnDisk whether SQLite may create a journal or WAL for it
 * @param needsSoleUse whether its settings leave WAL mode or lock everyone else out
 */
public record Intent(boolean writable, boolean journalOnDisk, boolean needsSoleUse) {
  public static final Intent READ = new Intent(false, true, false);
  public static final Intent WRITE = new Intent(true, true, false);
}
