package dev.walguard.domain.classify;

import dev.walguard.model.Cause;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Maps SQLite's result codes to causes. The message is consulted only where one code covers several
 * causes.
 */
final class ResultCodes {
  private static final int ERROR = 1;
  private static final int CORRUPT = 11;
  private static final int MISSING_COLLSEQ = 257;
  private static final int CORRUPT_VTAB = 267;
  private static final int READONLY_DBMOVED = 1032;
  private static final int IOERR_NOMEM = 3082;

  /** SQLite could not enlarge the -shm file. A full disk gives this code when a WAL is opened. */
  private static final int IOERR_SHMSIZE = 4874;

  /** The names of the primary result codes, indexed by code. */
  private static final List<String> PRIMARY_NAMES =
      List.of(
          ("OK ERROR INTERNAL PERM ABORT BUSY LOCKED NOMEM READONLY INTERRUPT IOERR CORRUPT NOTFOUND FULL"
                  + " CANTOPEN PROTOCOL EMPTY SCHEMA TOOBIG CONSTRAINT MISMATCH MISUSE NOLFS AUTH FORMAT"
                  + " RANGE NOTADB NOTICE WARNING")
              .split(" ", -1));

  private static final Map<String, Integer> EXTENDED_BY_NAME =
      Map.of(
          "ERROR_MISSING_COLLSEQ",
          MISSING_COLLSEQ,
          "CORRUPT_VTAB",
          CORRUPT_VTAB,
          "READONLY_DBMOVED",
          READONLY_DBMOVED,
          "IOERR_NOMEM",
          IOERR_NOMEM,
          "IOERR_SHMSIZE",
          IOERR_SHMSIZE);

  private static final Pattern NAME = Pattern.compile("\\bSQLITE_(([A-Z]++)[A-Z_]*+)");

  private ResultCodes() {}

  /**
   * Returns the first result code that the text names, such as SQLITE_BUSY. The Java and Node
   * drivers put these names into their messages.
   */
  static OptionalInt namedIn(String text) {
    Matcher name = NAME.matcher(text);
    while (name.find()) {
      int code = EXTENDED_BY_NAME.getOrDefault(name.group(1), PRIMARY_NAMES.indexOf(name.group(2)));
      if (code >= 0) {
        return OptionalInt.of(code);
      }
    }
    return OptionalInt.empty();
  }

  static Cause cause(int code, String text) {
    return switch (code) {
      case MISSING_COLLSEQ -> Cause.MISSING_EXTENSION;
      case CORRUPT_VTAB -> ErrorPatterns.mentionsRtree(text) ? Cause.CORRUPT : Cause.FTS_INDEX;
      case READONLY_DBMOVED -> Cause.REPLACED;
      case IOERR_NOMEM -> Cause.UNKNOWN;
      case IOERR_SHMSIZE -> Cause.DISK_FULL;
      default -> causeOfPrimary(code & 0xff, text);
    };
  }

  private static Cause causeOfPrimary(int code, String text) {
    if (code == ERROR || code == CORRUPT) {
      return ErrorPatterns.causeOverridingCode(text)
          .orElse(code == CORRUPT ? Cause.CORRUPT : Cause.UNKNOWN);
    }
    return switch (code < PRIMARY_NAMES.size() ? PRIMARY_NAMES.get(code) : "") {
      case "BUSY", "LOCKED", "PROTOCOL" -> Cause.LOCKED;
      case "PERM", "READONLY" -> Cause.READ_ONLY;
      case "IOERR", "CANTOPEN", "NOLFS" ->
          ErrorPatterns.mentionsFullDisk(text) ? Cause.DISK_FULL : Cause.IO;
      case "FULL" -> Cause.DISK_FULL;
      case "CONSTRAINT", "MISMATCH" -> Cause.CONSTRAINT;
      case "NOTADB" -> Cause.CORRUPT;
      default -> Cause.UNKNOWN;
    };
  }
}
