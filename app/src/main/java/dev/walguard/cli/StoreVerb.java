package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.WalGuardException;
import dev.walguard.domain.MessageText;
import dev.walguard.domain.refusal.GuardErrors;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.model.Event;
import dev.walguard.model.StoreHealth;
import dev.walguard.sessions.SessionStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/**
 * The base class of the {@code walguard sessions} subcommands. It declares {@code --db} and opens
 * the session store.
 */
abstract class StoreVerb extends Verb {
  private static final DateTimeFormatter LOCAL =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm", Locale.ROOT).withZone(ZoneId.systemDefault());

  @Option(
      names = "--db",
      paramLabel = "FILE",
      description = "The store. Default: state.db in WALGUARD_HOME.")
  private @Nullable Path file;

  @CommandLine.ParentCommand private @Nullable SessionsVerb parent;

  /** Opens the store read-only, which creates no file. */
  SessionStore openReadOnly() throws SQLException {
    return WalGuard.create().sessions(path(), SessionStore.options().readOnly(true).build());
  }

  /**
   * Opens the store for writing, and creates it if it is missing. If a saved WAL still waits for a
   * rescue, a note says so once.
   */
  SessionStore openOrCreate(Output output) throws SQLException {
    Set<String> printed = ConcurrentHashMap.newKeySet();
    return WalGuard.builder()
        .listener(
            event -> {
              if (event.type() == Event.Type.CAPTURE_WAITING && printed.add(event.message())) {
                output.note(event.message());
              }
            })
        .build()
        .sessions(path());
  }

  /**
   * Prints a note if some messages are not in the store yet, because they wait in the spool or in a
   * deleted WAL. Returns whether there are any.
   */
  static boolean warnOfMissingMessages(SessionStore store, Output output) {
    StoreHealth health = store.health();
    if (health.spooled() > 0) {
      output.note(
          "This lacks "
              + MessageText.count(health.spooled(), "append")
              + " in "
              + store.path()
              + ".walguard/spool. The next write adds those that can be read.");
    }
    if (health.rescueDue()) {
      output.note(
          "This lacks the messages of a deleted WAL. Run: "
              + MessageText.command("rescue", store.path()));
    }
    return health.spooled() > 0 || health.rescueDue();
  }

  /**
   * Opens the store for writing, and fails if it is missing. Renaming or deleting a session must
   * not create a store.
   */
  SessionStore openExisting(Output output) throws SQLException {
    if (!Files.exists(path())) {
      throw SqlErrors.of(GuardErrors.noSuchFile(path()));
    }
    return openOrCreate(output);
  }

  /**
   * Returns whether the default store is meant and does not exist yet. Listing, searching and
   * exporting then treat it as empty instead of failing.
   */
  boolean notCreatedYet() throws SQLException {
    return namedStore().isEmpty() && !Files.exists(path());
  }

  Path path() throws SQLException {
    return namedStore().orElseGet(SessionStore::defaultPath);
  }

  /** Returns the value of {@code --db}, which may come before or after the subcommand. */
  private Optional<Path> namedStore() throws SQLException {
    Optional<Path> before = Optional.ofNullable(parent).flatMap(SessionsVerb::file);
    if (before.isPresent() && file != null) {
      throw badInput("--db was given twice. Nothing was changed. Name one store.");
    }
    return before.or(() -> Optional.ofNullable(file));
  }

  static String formatLocalTime(Instant time) {
    return LOCAL.format(time);
  }

  static String oneLine(String text, int maxLength) {
    String line = text.replaceAll("\\s+", " ").strip();
    return line.codePointCount(0, line.length()) <= maxLength
        ? line
        : line.substring(0, line.offsetByCodePoints(0, maxLength - 1)) + "…";
  }

  static WalGuardException badInput(String message) {
    return SqlErrors.of(Refusal.badInput(message));
  }

  /** Parses an option's value as a whole number of zero or more. */
  static final class Count implements CommandLine.ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches("\\d{1,9}")) {
        throw new CommandLine.TypeConversionException(
            "'" + text + "' is not a whole number of zero or more");
      }
      return Integer.valueOf(text);
    }
  }
}
