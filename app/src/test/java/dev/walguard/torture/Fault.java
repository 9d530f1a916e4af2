package dev.walguard.torture;

import java.util.List;

/**
 * Something that is done to a database's files from outside.
 *
 * @param keptPercent how much of a file a truncation leaves
 * @param deliberate whether the user is restoring an older copy on purpose, and so wants its rows
 */
record Fault(Action action, Target target, int keptPercent, boolean deliberate) implements Step {
  enum Action {
    DELETE,
    /** Truncating the folder empties it. */
    TRUNCATE,
    RENAME,
    /** An older copy is renamed to the target's name. */
    RENAME_OVER,
    /** An older copy is written into the target, which keeps its inode. */
    COPY_OVER
  }

  enum Target {
    MAIN(""),
    WAL("-wal"),
    SHM("-shm"),
    JOURNAL("-journal"),
    WAL_AND_SHM("-wal", "-shm"),
    ALL_FILES("", "-wal", "-shm", "-journal"),
    FOLDER("", "-wal", "-shm", "-journal");

    /** What follows the database's name in the names of the files. */
    final List<String> suffixes;

    Target(String... suffixes) {
      this.suffixes = List.of(suffixes);
    }
  }

  boolean hits(Target file) {
    return target.suffixes.containsAll(file.suffixes);
  }

  /** Whether bytes are destroyed, so that not even an open descriptor still reaches them. */
  boolean isInPlace() {
    return action == Action.COPY_OVER || (action == Action.TRUNCATE && target != Target.FOLDER);
  }

  boolean isReplacement() {
    return action == Action.RENAME_OVER || action == Action.COPY_OVER;
  }

  String kind() {
    return action + " " + target;
  }

  @Override
  public String toString() {
    return "FAULT "
        + kind()
        + (action == Action.TRUNCATE && isInPlace() ? " to " + keptPercent + "%" : "")
        + (deliberate ? ", on purpose" : "");
  }
}
