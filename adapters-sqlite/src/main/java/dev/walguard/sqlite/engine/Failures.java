package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.EngineFailure;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.sqlite.SQLiteErrorCode;

/** Interprets sqlite-jdbc's exceptions, and converts them to {@link EngineFailure}. */
final class Failures {
  private static final Pattern WRAPPED =
      Pattern.compile("^\\[\\w+] [^(]*\\((.*)\\)$", Pattern.DOTALL);

  private Failures() {}

  /** Returns SQLite's own message, without the text that the driver puts around it. */
  static String text(SQLException error) {
    String message = String.valueOf(error.getMessage());
    Matcher wrapped = WRAPPED.matcher(message);
    return wrapped.matches() ? wrapped.group(1) : message;
  }

  static EngineFailure of(SQLException error) {
    return new EngineFailure(
        ErrorChain.code(error).orElse(SQLiteErrorCode.SQLITE_ERROR.code), text(error), error);
  }

  static boolean isDamage(SQLException error) {
    return error.getErrorCode() == SQLiteErrorCode.SQLITE_CORRUPT.code
        || error.getErrorCode() == SQLiteErrorCode.SQLITE_NOTADB.code;
  }
}
