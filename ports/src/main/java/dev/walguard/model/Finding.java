package dev.walguard.model;

import java.util.Optional;

/**
 * A problem that a diagnosis found, or a note about something that it could not check.
 *
 * @param object the table or index that the finding is about
 */
public record Finding(
    Severity severity, Kind kind, Optional<String> object, String message, Remedy remedy) {

  /** How serious a finding is. Notes alone never make a database unhealthy. */
  public enum Severity {
    PROBLEM,
    NOTE
  }

  /** What a repair can do about a finding. */
  public enum Remedy {
    /** A repair cannot help: the finding is not damage, or the damage cannot be repaired. */
    NONE,
    /** A repair can fix it, and keep every row and schema object. */
    LOSSLESS,
    /** A repair can fix it only with loss or doubt, and so needs consent. */
    LOSSY,
    /** It could not be determined whether a repair can help. */
    UNKNOWN
  }

  /** The kinds of finding. Later releases may add more. */
  public enum Kind {
    DELETED_WAL("deleted_wal"),
    REPLACED("replaced"),
    CAPTURE_WAITING("capture_waiting"),
    STRANDED_SIDECAR("stranded_sidecar"),
    HARD_LINKED("hard_linked"),
    PERMISSIONS("permissions"),
    FILE_SYSTEM("file_system"),
    LARGE_WAL("large_wal"),
    LOW_SPACE("low_space"),
    MISSING("missing"),
    EMPTY("empty"),
    NOT_A_DATABASE("not_a_database"),
    ENCRYPTED("encrypted"),
    NEWER_SQLITE("newer_sqlite"),
    STALE_WAL("stale_wal"),
    STALE_JOURNAL("stale_journal"),
    DAMAGED_WAL("damaged_wal"),
    SUPERSEDED_HEADER("superseded_header"),
    HEADER("header"),
    TRUNCATED("truncated"),
    SCHEMA("schema"),
    DUPLICATE_SCHEMA_ROW("duplicate_schema_row"),
    INDEX_DEFINITION("index_definition"),
    TABLE("table"),
    INDEX("index"),
    ORPHANS("orphans"),
    FREELIST("freelist"),
    STRUCTURE("structure"),
    CONSTRAINT("constraint"),
    FTS_INDEX("fts_index"),
    RTREE("rtree"),
    UNCHECKED("unchecked"),
    EMPTIED("emptied"),
    OTHER_SQLITE("other_sqlite"),
    RESERVED_BYTES("reserved_bytes"),
    BACKUP("backup"),
    NO_EFFECT("no_effect"),
    HISTORY("history"),
    ROT("rot"),
    WOULD_LOSE("would_lose"),
    CONFLICTS("conflicts");

    private final String code;

    Kind(String code) {
      this.code = code;
    }

    /** The name in reports and JSON, such as {@code deleted_wal}. */
    public String code() {
      return code;
    }
  }

  /** A problem that repair cannot help with. */
  public static Finding problem(Kind kind, String message) {
    return new Finding(Severity.PROBLEM, kind, Optional.empty(), message, Remedy.NONE);
  }

  /**
   * Damage that a repair can fix. {@code object} is empty if the damage concerns the whole file.
   */
  public static Finding damage(Kind kind, String object, String message, boolean lossless) {
    return new Finding(
        Severity.PROBLEM,
        kind,
        Optional.of(object).filter(name -> !name.isEmpty()),
        message,
        lossless ? Remedy.LOSSLESS : Remedy.LOSSY);
  }

  /** A note, which does not make the database unhealthy. */
  public static Finding note(Kind kind, String message) {
    return new Finding(Severity.NOTE, kind, Optional.empty(), message, Remedy.NONE);
  }

  /** Whether this makes the database unhealthy. */
  public boolean isProblem() {
    return severity == Severity.PROBLEM;
  }
}
