package dev.walguard.model;

import java.util.Locale;
import java.util.Optional;

/**
 * One thing that a diagnosis found, or could not find out.
 *
 * @param object the table or index that it is about
 */
public record Finding(
    Severity severity, Kind kind, Optional<String> object, String message, Remedy remedy) {

  /** A note alone never makes a database unhealthy. */
  public enum Severity {
    PROBLEM,
    NOTE
  }

  /** What a repair can do about it. */
  public enum Remedy {
    /** Nothing: it is not damage, or not damage that can be repaired. */
    NONE,
    /** Mend it, and keep every row and schema object. */
    LOSSLESS,
    /** Mend it with loss or doubt, given consent. */
    LOSSY,
    /** That could not be found out. */
    UNKNOWN
  }

  /** The kinds of finding. Later releases may add more. */
  public enum Kind {
    DELETED_WAL,
    REPLACED,
    CAPTURE_WAITING,
    STRANDED_SIDECAR,
    HARD_LINKED,
    PERMISSIONS,
    FILE_SYSTEM,
    LARGE_WAL,
    LOW_SPACE,
    MISSING,
    EMPTY,
    NOT_A_DATABASE,
    ENCRYPTED,
    NEWER_SQLITE,
    STALE_WAL,
    STALE_JOURNAL,
    DAMAGED_WAL,
    SUPERSEDED_HEADER,
    HEADER,
    TRUNCATED,
    SCHEMA,
    DUPLICATE_SCHEMA_ROW,
    INDEX_DEFINITION,
    TABLE,
    INDEX,
    ORPHANS,
    FREELIST,
    STRUCTURE,
    CONSTRAINT,
    FTS_INDEX,
    RTREE,
    UNCHECKED;

    /** The name in reports and JSON, such as {@code deleted_wal}. */
    public String code() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A problem that repair cannot help with. */
  public static Finding problem(Kind kind, String message) {
    return new Finding(Severity.PROBLEM, kind, Optional.empty(), message, Remedy.NONE);
  }

  /** Damage that repair can mend. {@code object} is empty if it is the file's as a whole. */
  public static Finding damage(Kind kind, String object, String message, boolean lossless) {
    return new Finding(
        Severity.PROBLEM,
        kind,
        Optional.of(object).filter(name -> !name.isEmpty()),
        message,
        lossless ? Remedy.LOSSLESS : Remedy.LOSSY);
  }

  /** Something worth knowing. */
  public static Finding note(Kind kind, String message) {
    return new Finding(Severity.NOTE, kind, Optional.empty(), message, Remedy.NONE);
  }

  /** Whether this makes the database unhealthy. */
  public boolean isProblem() {
    return severity == Severity.PROBLEM;
  }
}
