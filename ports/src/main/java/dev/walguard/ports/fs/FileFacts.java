package dev.walguard.ports.fs;

/** The result of one {@code stat} of a file. Times are nanoseconds since the epoch. */
public record FileFacts(
    FileId id, Kind kind, long size, long modified, long changed, int links, Ownership ownership) {

  /** What a path can name. */
  public enum Kind {
    FILE,
    FOLDER,
    OTHER;

    /** From the mode bits that Unix systems share. */
    public static Kind ofMode(int mode) {
      return switch (mode & 0170000) {
        case 0100000 -> FILE;
        case 0040000 -> FOLDER;
        default -> OTHER;
      };
    }
  }
}
