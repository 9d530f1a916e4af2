package dev.walguard.domain.retired;

import dev.walguard.domain.CaptureLocator;
import dev.walguard.domain.MessageText;
import dev.walguard.ports.fs.DatabaseFiles;

/** Builds the messages that describe a saved generation and tell the user what to do with it. */
record GenerationMessages(
    CaptureLocator captures, DatabaseFiles db, RetiredGeneration retired, Situation situation) {
  /** How a saved generation relates to the file that is now at the database's path. */
  enum Situation {
    /** The database lacks the generation's commits, and a rescue without options restores them. */
    DUE,
    /** The generation is a whole database, and the path has no file or an empty one. */
    DELETED_DATABASE,
    /** The generation is only a WAL, and the path has no file or an empty one. */
    WITHOUT_MAIN_FILE,
    /**
     * The holder stopped while walguard was not following it, and may have checkpointed the WAL.
     */
    POSSIBLY_APPLIED,
    /** The database has been replaced since, or no walguard process saw the WAL being lost. */
    POSSIBLY_UNWANTED
  }

  String describe() {
    String location =
        retired
                .main()
                .map(saved -> saved.file().resolveSibling(".").normalize())
                .orElse(retired.folder())
            + captures.describeExpiry(db, retired.folder());
    if (situation == Situation.DELETED_DATABASE) {
      return "%s was deleted or emptied. The whole database is saved in %s."
          .formatted(db.main(), location);
    }
    if (retired.main().isPresent() && retired.manifest().lostFrames() > 0) {
      return "What %s held before its WAL was damaged is saved in %s, under the name %s. The present file may lack some of those rows."
          .formatted(db.main(), location, retired.name());
    }
    if (situation != Situation.DUE && retired.main().isPresent()) {
      return "What %s held earlier is saved in %s, under the name %s. The present file may lack those rows, or someone may have replaced the database on purpose."
          .formatted(db.main(), location, retired.name());
    }
    String subject =
        "walguard has saved %3$s of %2$s under the name %1$s."
            .formatted(
                retired.name(),
                db.main(),
                MessageText.count(retired.manifest().commits(), "commit"));
    if (retired.replayStatus().blocksUse()) {
      return subject
          + " The database lost its WAL before a checkpoint had finished, so the file is incomplete until the saved data is put back.";
    }
    return subject
        + " The saved copy is in "
        + location
        + (situation == Situation.DUE
            ? ". The database lacks that data."
            : ". The database may lack that data, or may have been replaced on purpose.");
  }

  String advice(String rescueCommand) {
    String discard =
        captures.rescueCommand(db, retired.folder(), "--discard", "--generation", retired.name());
    return switch (situation) {
      case DUE -> "To bring the data back, run: " + rescueCommand;
      case DELETED_DATABASE -> "To put it back, run: " + rescueCommand;
      case WITHOUT_MAIN_FILE ->
          "Only the latest changes were saved, and this WAL is of no use without its database file. Put that file back if you have it. Only if you no longer want the database, delete the saved changes for good with: "
              + discard;
      case POSSIBLY_APPLIED ->
          "If the program that wrote these commits stopped cleanly, the database already has them. Once you have checked that, adding --discard to the command below deletes the saved copy for good. If that program was killed, or recent data is missing, bring the commits back with: "
              + rescueCommand;
      case POSSIBLY_UNWANTED ->
          (retired.main().isPresent()
                  ? "To have the earlier database back exactly as it was, first move the present file, with any -wal and -shm beside it, into a new empty folder while no program is using it. "
                  : "")
              + "Adding --discard to the command below would delete the saved rows for good. To add them to the database, run: "
              + rescueCommand;
    };
  }
}
