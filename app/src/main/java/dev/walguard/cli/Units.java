package dev.walguard.cli;

import dev.walguard.sqlite.session.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Parses the durations and times that command-line options take. */
final class Units {
  private static final Pattern SPAN = Pattern.compile("(?i)(\\d{1,4}) ?([smhdw])");
  private static final Map<String, Duration> UNIT_DURATIONS =
      Map.of(
          "s",
          Duration.ofSeconds(1),
          "m",
          Duration.ofMinutes(1),
          "h",
          Duration.ofHours(1),
          "d",
          Duration.ofDays(1),
          "w",
          Duration.ofDays(7));

  private Units() {}

  private static Optional<Duration> parseSpan(String text) {
    Matcher span = SPAN.matcher(text.strip());
    return span.matches()
        ? Optional.of(
            Objects.requireNonNull(UNIT_DURATIONS.get(span.group(2).toLowerCase(Locale.ROOT)))
                .multipliedBy(Long.parseLong(span.group(1))))
        : Optional.empty();
  }

  /** Parses an interval such as {@code 30m}. The word {@code off} gives a duration of zero. */
  static final class Every implements CommandLine.ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      return text.equalsIgnoreCase("off")
          ? Duration.ZERO
          : parseSpan(text)
              .filter(span -> !span.isZero())
              .orElseThrow(
                  () ->
                      new CommandLine.TypeConversionException(
                          "'" + text + "' is neither a span such as 30m, 6h or 1d, nor off"));
    }
  }

  /**
   * Parses a time, or an age such as {@code 30d}. Digits that could be an age without its unit, a
   * year, or a date without dashes are rejected, and are not read as seconds since 1970.
   */
  static final class TimeConverter implements CommandLine.ITypeConverter<Instant> {
    @Override
    public Instant convert(String text) {
      return parseSpan(text)
          .map(Instant.now()::minus)
          .or(() -> Times.couldBeADate(text) ? Optional.empty() : Times.parse(text))
          .orElseThrow(
              () ->
                  new CommandLine.TypeConversionException(
                      "'"
                          + text
                          + "' is neither an age such as 30d, nor a time such as 2026-03-01 or 2026-03-01T09:00Z"));
    }
  }
}
