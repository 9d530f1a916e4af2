package dev.walguard.sqlite.engine;

import dev.walguard.ports.engine.ErrorFacts;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteException;

/**
 * Converts an exception and its causes into the {@link ErrorFacts} from which the domain classifies
 * an error.
 */
public final class ErrorChain {
  private static final int MAX_LINKS = 64;

  private ErrorChain() {}

  /** The error, then its causes. A chain that loops is cut short. */
  public static List<Throwable> links(Throwable error) {
    return Stream.iterate(error, Objects::nonNull, ErrorChain::next).limit(MAX_LINKS).toList();
  }

  public static List<ErrorFacts> of(Throwable error) {
    return links(error).stream()
        .map(link -> new ErrorFacts(type(link), code(link), String.valueOf(link.getMessage())))
        .toList();
  }

  /** SQLite's extended result code. The JDBC error code holds only the primary one. */
  static OptionalInt code(Throwable error) {
    if (!(error instanceof SQLiteException sqlite)) {
      return OptionalInt.empty();
    }
    // For a code that it does not know, sqlite-jdbc puts the number in the text.
    Matcher unknown =
        Pattern.compile("^\\[UNKNOWN_ERROR][^:]*:(\\d{1,9}) ")
            .matcher(String.valueOf(error.getMessage()));
    return OptionalInt.of(
        unknown.find() ? Integer.parseInt(unknown.group(1)) : sqlite.getResultCode().code);
  }

  private static @Nullable Throwable next(Throwable error) {
    return error.getCause() == null && error instanceof SQLException sql
        ? sql.getNextException()
        : error.getCause();
  }

  private static ErrorFacts.Type type(Throwable error) {
    if (error instanceof java.sql.SQLIntegrityConstraintViolationException) {
      return ErrorFacts.Type.CONSTRAINT;
    }
    if (error instanceof java.sql.SQLTimeoutException) {
      return ErrorFacts.Type.TIMEOUT;
    }
    if (error instanceof AccessDeniedException) {
      return ErrorFacts.Type.DENIED;
    }
    return error instanceof IOException ? ErrorFacts.Type.IO : ErrorFacts.Type.OTHER;
  }
}
