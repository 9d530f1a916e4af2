package dev.walguard.ports;

/** One look at a file. Times are nanoseconds since the epoch. */
public record FileFacts(
    FileId id, Kind kind, long size, long modified, long changed, int links, Ownership ownership) {

  /** What a path can name. */
  public enum Kind {
    FILE,
    FOLDER,
    OTHER
  }
}
