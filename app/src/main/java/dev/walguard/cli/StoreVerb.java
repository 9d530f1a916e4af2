package dev.walguard.cli;

import dev.walguard.WalGuard;
import dev.walguard.WalGuardException;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.domain.refusal.Refusals;
import dev.walguard.internal.Refused;
import dev.walguard.sessions.SessionStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** What the verbs of {@code walguard sessions} share. */
abstract class StoreVerb extends Verb {
  private static final DateTimeFormatter LOCAL =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm", Locale.ROOT).withZone(ZoneId.systemDefault());

  @Option(
      names = "--db",
      paramLabel = "FILE",
      description = "The store. Default: state.db in WALGUARD_HOME.")
  private @Nullable Path file;

  /** A read creates nothing. */
  SessionStore reading() throws SQLException {
    return WalGuard.create().sessions(path(), SessionStore.options().readOnly(true).build());
  }

  SessionStore writing() throws SQLException {
    return WalGuard.create().sessions(path());
  }

  /** For a change that is no reason to create a store. */
  SessionStore changing() throws SQLException {
    if (!Files.exists(path())) {
      throw Refused.of(Refusals.noSuchFile(path()));
    }
    return writing();
  }

  /** The default store is simply empty until something is written to it. */
  boolean notCreatedYet() {
    return file == null && !Files.exists(path());
  }

  Path path() {
    return file == null ? SessionStore.defaultPath() : file;
  }

  static String local(Instant time) {
    return LOCAL.format(time);
  }

  static String oneLine(String text, int most) {
    String line = text.replaceAll("\\s+", " ").strip();
    return line.codePointCount(0, line.length()) <= most
        ? line
        : line.substring(0, line.offsetByCodePoints(0, most - 1)) + "…";
  }

  static WalGuardException badInput(String message) {
    return Refused.of(Refusal.badInput(message));
  }

  /** A count that is not negative. */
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
