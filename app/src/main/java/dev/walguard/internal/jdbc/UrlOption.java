package dev.walguard.internal.jdbc;

import dev.walguard.Check;
import dev.walguard.ImmutableOpenOptions;
import dev.walguard.domain.history.Destinations;
import dev.walguard.domain.refusal.Refusal;
import dev.walguard.internal.Quantities;
import dev.walguard.internal.error.SqlErrors;
import dev.walguard.model.JournalMode;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;

/**
 * The options of a JDBC URL that walguard reads and sqlite-jdbc does not know. Apart from {@code
 * onLoss}, each is the setting of {@link OpenOptions} with the same name.
 */
public enum UrlOption {
  ON_LOSS("onLoss", "What to do when the WAL is deleted.", "halt", "heal"),
  SAVE_DELETED(
      "saveDeleted",
      "Whether a database that is deleted while it is open is saved.",
      "true",
      "false"),
  HEAL_ON_LOSS("healOnLoss", "Whether a deleted WAL is linked back at once.", "false", "true"),
  READ_ONLY("readOnly", "Whether the database is opened read-only.", "false", "true"),
  JOURNAL_MODE(
      "journalMode", "Whether the database is switched to WAL mode.", "DELETE", "AUTOMATIC", "WAL"),
  CHECK("check", "When the database is checked for damage.", "NEVER", "AT_OPEN", "IN_BACKGROUND"),
  REPAIR_AT_OPEN(
      "repairAtOpen",
      "Whether damage is repaired at open, if that loses nothing.",
      "false",
      "true"),
  FULL_CHECK_LIMIT(
      "fullCheckLimit", "The largest file that is checked in full at open, such as 2G."),
  CHECK_INTERVAL("checkInterval", "The time between background checks, such as 30m."),
  DEADLINE("deadline", "How long a statement waits for a lock, such as 30s."),
  READERS("readers", "How many reads of an unwrapped GuardedDatabase can run at once, such as 4."),
  SHARED_TRANSACTIONS(
      "sharedTransactions",
      "Whether the writes of an unwrapped GuardedDatabase share transactions.",
      "false",
      "true"),
  HISTORY("history", "The folder or s3://bucket/prefix in which every commit is recorded."),
  HISTORY_RETENTION("historyRetention", "How long a commit stays in the history, such as 30d."),
  HISTORY_SPOOL_LIMIT(
      "historySpoolLimit", "How much may wait locally for the history's store, such as 2G.");

  private final String key;
  private final String description;

  @SuppressWarnings("ImmutableEnumChecker") // List.of returns an immutable list.
  private final List<String> choices;

  UrlOption(String key, String description, String... choices) {
    this.key = key;
    this.description = description;
    this.choices = List.of(choices);
  }

  /**
   * Finds the option with this name, in any letter case and with or without separators. {@code
   * journal_mode} is sqlite-jdbc's own option.
   */
  static Optional<UrlOption> named(String name) {
    String letters = withoutSeparators(name.strip());
    for (UrlOption option : values()) {
      if (option.key.equalsIgnoreCase(letters) && !name.strip().equalsIgnoreCase("journal_mode")) {
        return Optional.of(option);
      }
    }
    return Optional.empty();
  }

  public String key() {
    return key;
  }

  /** Describes the option to a tool. Its value is the default, if it has a list of choices. */
  public DriverPropertyInfo describe() {
    DriverPropertyInfo info =
        new DriverPropertyInfo(key, choices.isEmpty() ? null : choices.get(0));
    info.description = description;
    info.choices = choices.isEmpty() ? null : choices.toArray(String[]::new);
    return info;
  }

  /**
   * Whether a URL's parameter, such as {@code check=AT_OPEN}, is an option that the first release
   * took for a part of the file's name.
   */
  static boolean wasOncePartOfFileName(String parameter) {
    String name = parameter.split("=", 2)[0].strip();
    return named(name).isPresent()
        && !name.equalsIgnoreCase(ON_LOSS.key)
        && !name.equalsIgnoreCase(SAVE_DELETED.key);
  }

  /** Returns the options with this one set to the value, or throws if the value is wrong. */
  ImmutableOpenOptions apply(ImmutableOpenOptions options, String value) throws SQLException {
    return switch (this) {
      case ON_LOSS -> options.withHealOnLoss(choice(value).equals("heal"));
      case SAVE_DELETED -> options.withSaveDeleted(isTrue(value));
      case HEAL_ON_LOSS -> options.withHealOnLoss(isTrue(value));
      case READ_ONLY -> options.withReadOnly(isTrue(value));
      case JOURNAL_MODE -> options.withJournalMode(JournalMode.valueOf(choice(value)));
      case CHECK -> options.withCheck(Check.valueOf(choice(value)));
      case REPAIR_AT_OPEN -> options.withRepairAtOpen(isTrue(value));
      case FULL_CHECK_LIMIT ->
          options.withFullCheckLimit(
              Quantities.size(value)
                  .orElseThrow(() -> unsupported(value, "a size such as 500M or 2G")));
      case CHECK_INTERVAL ->
          options.withCheckInterval(
              duration(value)
                  .filter(interval -> !interval.isZero())
                  .orElseThrow(() -> unsupported(value, "a time such as 30m or 6h")));
      case DEADLINE ->
          options.withDeadline(
              duration(value).orElseThrow(() -> unsupported(value, "a time such as 500ms or 30s")));
      case READERS ->
          options.withReaders(
              Optional.of(value)
                  .filter(text -> text.matches("[1-9]\\d{0,5}"))
                  .map(Integer::parseInt)
                  .orElseThrow(() -> unsupported(value, "a number from 1 up")));
      case SHARED_TRANSACTIONS -> options.withSharedTransactions(isTrue(value));
      case HISTORY -> options.withHistory(destination(value));
      case HISTORY_RETENTION ->
          options.withHistoryRetention(
              duration(value)
                  .filter(span -> !span.isZero())
                  .orElseThrow(() -> unsupported(value, "a time such as 36h or 30d")));
      case HISTORY_SPOOL_LIMIT ->
          options.withHistorySpoolLimit(
              Quantities.size(value)
                  .filter(size -> size >= 1 << 20)
                  .orElseThrow(() -> unsupported(value, "a size from 1M up")));
    };
  }

  private static String destination(String value) throws SQLException {
    try {
      return Destinations.normalize(value);
    } catch (Refusal refusal) {
      throw SqlErrors.of(refusal);
    }
  }

  private boolean isTrue(String value) throws SQLException {
    return choice(value).equals("true");
  }

  /**
   * Returns the choice that the value spells, in any letter case and with or without separators.
   */
  private String choice(String value) throws SQLException {
    String letters = withoutSeparators(value);
    for (String choice : choices) {
      if (withoutSeparators(choice).equalsIgnoreCase(letters)) {
        return choice;
      }
    }
    throw unsupported(value, String.join(" or ", choices));
  }

  private static String withoutSeparators(String text) {
    return text.replace("_", "").replace("-", "");
  }

  /** Accepts milliseconds and the text of a {@link Duration} too. */
  private static Optional<Duration> duration(String value) {
    try {
      if (value.matches("(?i)\\d{1,9} ?ms")) {
        return Optional.of(Duration.ofMillis(Long.parseLong(value.replaceAll("\\D", ""))));
      }
      return Quantities.span(value)
          .or(() -> Optional.of(Duration.parse(value)))
          .filter(duration -> !duration.isNegative());
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }

  private SQLException unsupported(String value, String expected) {
    return new SQLException("%s=%s is not supported. It takes %s.".formatted(key, value, expected));
  }
}
