package dev.walguard.torture;

/** What the judge has against one play. A play that is right gets none. */
record Judgement(Kind kind, String detail) {
  enum Kind {
    /** Plain SQLite ended with an acknowledged effect that walguard lacks. */
    WORSE_ROWS,
    /** The database is unsound, and the plain one is sound. */
    WORSE_UNSOUND,
    /** The application could not start, or saw older data, where the plain one did not. */
    WORSE_START,
    /** Walguard reported no loss, although it could know of one. */
    WRONG_EXIT_0,
    /** Acknowledged effects that walguard could reach are gone, whatever it reported. */
    NOT_SAVED,
    /** A write that was refused is in the database. */
    REFUSED_BUT_COMMITTED,
    /** A command or a program hung or crashed, or the advice never ended. */
    STUCK,
    /** The history does not end with the rows that the database has. */
    WRONG_HISTORY,

    /** Exception: plain SQLite kept, by luck, commits whose WAL frames had been destroyed. */
    EXCUSED_DESTROYED_FRAMES,
    /**
     * Exception: plain SQLite wrote truncated pages again from its cache, where the guard had
     * halted.
     */
    EXCUSED_DESTROYED_PAGES,
    /** Exception: data was destroyed, and the plain result is unsound, with other rows readable. */
    EXCUSED_BOTH_DAMAGED,
    /** Exception: the user restored a backup over an emptied database that had new rows. */
    EXCUSED_CHOSEN_RESTORE,
    /**
     * Exception: commits across a restore wait in a capture, and the database was moved away from
     * it.
     */
    EXCUSED_MOVED_AFTER_RESTORE,
    /**
     * Exception: a later fault hit a WAL that only walguard's lock had kept from being
     * checkpointed.
     */
    EXCUSED_DEFERRED_CHECKPOINT,
    /** Exception: a merge without the common ancestor could not repeat a deletion, and said so. */
    EXCUSED_UNKNOWN_DELETES,
    /** Exception: a merge kept the current schema, and said so. */
    EXCUSED_SCHEMA_CHANGE;

    boolean isFailure() {
      return !name().startsWith("EXCUSED");
    }
  }
}
