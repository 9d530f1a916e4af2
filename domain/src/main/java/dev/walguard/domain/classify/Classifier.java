package dev.walguard.domain.classify;

import dev.walguard.domain.MessageText;
import dev.walguard.model.Cause;
import dev.walguard.model.Classification;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.ErrorFacts;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Finds the cause of a database error, and the remedy to suggest. It decides by the exception's
 * type first, then by SQLite's result code, then by the message.
 */
public final class Classifier {
  /**
   * Ends the message of a temporary refusal, so that the message alone shows that it can be
   * retried.
   */
  public static final String RETRY_HINT = "A retry can succeed.";

  /**
   * The causes by severity: those that may lose data, then those that stop all writes, then those
   * that fail one statement.
   */
  private static final List<Cause> MOST_SEVERE_FIRST =
      List.of(
          Cause.DELETED_WAL,
          Cause.REPLACED,
          Cause.CORRUPT,
          Cause.FTS_INDEX,
          Cause.DISK_FULL,
          Cause.IO,
          Cause.READ_ONLY,
          Cause.MISSING_EXTENSION,
          Cause.LOCKED,
          Cause.CONSTRAINT,
          Cause.UNKNOWN);

  private Classifier() {}

  /** Classifies a chain of errors, outermost first. */
  public static Classification classify(List<ErrorFacts> chain) {
    Cause cause =
        firstMatch(chain, Classifier::byType)
            .or(() -> firstMatch(chain, error -> byCode(error.code(), error.text())))
            .or(() -> firstMatch(chain, error -> byText(error.text())))
            .or(
                () ->
                    firstMatch(
                        chain,
                        error ->
                            error.type() == ErrorFacts.Type.IO
                                ? Optional.of(Cause.IO)
                                : Optional.empty()))
            .orElse(Cause.UNKNOWN);
    return of(cause, chain.stream().map(ErrorFacts::text).collect(Collectors.joining(" ")));
  }

  /**
   * Classifies a message, or a log with several errors. The last line that has the most severe
   * cause decides.
   */
  public static Classification classify(String text) {
    Classification mostSevere = null;
    for (String line : text.lines().toList()) {
      Optional<Cause> cause = byMessage(line);
      if (cause.isPresent()
          && (mostSevere == null
              || MOST_SEVERE_FIRST.indexOf(cause.get())
                  <= MOST_SEVERE_FIRST.indexOf(mostSevere.cause()))) {
        mostSevere = of(cause.get(), line);
      }
    }
    return mostSevere == null || mostSevere.cause() == Cause.UNKNOWN
        ? classify(List.of(ErrorFacts.ofText(text)))
        : mostSevere;
  }

  /** Returns the cause of a failed file operation or call to SQLite. */
  public static Cause ofSystemFailure(IOException failure) {
    if (failure instanceof EngineFailure engine) {
      return classify(List.of(engine.facts())).cause();
    }
    return classify(
            List.of(
                new ErrorFacts(
                    ErrorFacts.Type.IO, OptionalInt.empty(), MessageText.reason(failure))))
        .cause();
  }

  public static Classification of(Cause cause, String message) {
    return new Classification(
        cause,
        cause == Cause.LOCKED || (cause == Cause.DELETED_WAL && message.contains(RETRY_HINT)),
        remedy(cause));
  }

  private static Optional<Cause> firstMatch(
      List<ErrorFacts> chain, Function<ErrorFacts, Optional<Cause>> rule) {
    return chain.stream().map(rule).flatMap(Optional::stream).findFirst();
  }

  private static Optional<Cause> byType(ErrorFacts error) {
    return switch (error.type()) {
      case CONSTRAINT -> Optional.of(Cause.CONSTRAINT);
      case TIMEOUT -> Optional.of(Cause.LOCKED);
      case DENIED -> Optional.of(Cause.READ_ONLY);
      case IO, OTHER -> Optional.empty();
    };
  }

  private static Optional<Cause> byCode(OptionalInt code, String text) {
    return code.isPresent()
        ? Optional.of(ResultCodes.cause(code.getAsInt(), text))
        : Optional.empty();
  }

  /**
   * Classifies by the message alone. An error that came from another process has no type or code,
   * but its text may still name walguard's cause or SQLite's result code.
   */
  private static Optional<Cause> byText(String text) {
    return byMessage(text).or(() -> ErrorPatterns.taggedCause(text));
  }

  /**
   * Like {@link #byText}, but ignores the tags "[io]" and "[unknown]". A log may add such a tag of
   * its own, which must not hide what SQLite said.
   */
  private static Optional<Cause> byMessage(String text) {
    return ErrorPatterns.taggedCause(text)
        .filter(cause -> cause != Cause.IO && cause != Cause.UNKNOWN)
        .or(() -> byCode(ResultCodes.namedIn(text), text).filter(cause -> cause != Cause.UNKNOWN))
        .or(() -> ErrorPatterns.cause(text));
  }

  private static String remedy(Cause cause) {
    return switch (cause) {
      case DELETED_WAL ->
          "A process still uses a WAL that was deleted, and its commits may exist nowhere else. Do not stop it, and do not open the database with another program. Run walguard rescue on the database file.";
      case REPLACED ->
          "The database file was swapped while it was open. Close every connection (or stop the application), and run walguard doctor on the database file.";
      case CORRUPT ->
          "Stop writing. Do not delete the -wal or -journal file, and do not run VACUUM or REINDEX. Run walguard doctor on the database file.";
      case FTS_INDEX ->
          "A full-text index is damaged, not the rows that it indexes. Run walguard doctor on the database file.";
      case LOCKED ->
          "Another connection is in the way. Roll back and retry, start writes with BEGIN IMMEDIATE, and keep transactions short. To see who it is, run walguard holders on the database file.";
      case DISK_FULL ->
          "Free some space on the database's volume and in the temporary folder, then retry. Do not delete the -wal file: it holds committed rows.";
      case READ_ONLY ->
          "The connection, the database, its -wal or -shm, or their folder may not be written. To see which, run walguard doctor on the database file.";
      case IO ->
          "The operating system could not open, read or write a file. Check the path, the mount and the system log, and run walguard doctor on the database file.";
      case CONSTRAINT ->
          "The statement breaks a rule of the schema. The database is fine; change the data or the statement.";
      case MISSING_EXTENSION ->
          "The database needs a collation, function, tokenizer or module that this program has not loaded. It is not damaged; load that extension.";
      case UNKNOWN ->
          "This does not look like a fault in the database's files. Check the statement and the calling code; to be sure, run walguard doctor on the database file.";
    };
  }
}
