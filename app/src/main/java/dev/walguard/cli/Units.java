package dev.walguard.cli;

import dev.walguard.internal.Quantities;
import dev.walguard.sqlite.session.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import picocli.CommandLine;

/** Parses the durations and times that command-line options take. */
final class Units {
  private Units() {}

  /** Parses an interval such as {@code 30m}. The word {@code off} gives a duration of zero. */
  static final class Every implements CommandLine.ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      return text.equalsIgnoreCase("off")
          ? Duration.ZERO
          : Quantities.span(text)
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
      return time(text, ZoneOffset.UTC);
    }
  }

  /**
   * Does the same as {@link TimeConverter}, but in the local zone unless the text has an offset.
   */
  static final class LocalTime implements CommandLine.ITypeConverter<Instant> {
    @Override
    public Instant convert(String text) {
      return time(text, ZoneId.systemDefault());
    }
  }

  /** Parses a span such as {@code 30d}. */
  static final class Span implements CommandLine.ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      return Quantities.span(text)
          .filter(span -> !span.isZero())
          .orElseThrow(
              () ->
                  new CommandLine.TypeConversionException(
                      "'" + text + "' is not a span such as 36h or 30d"));
    }
  }

  private static Instant time(String text, ZoneId zone) {
    return Quantities.span(text)
        .map(Instant.now()::minus)
        .or(() -> Times.couldBeADate(text) ? Optional.empty() : Times.parse(text, zone))
        .orElseThrow(
            () ->
                new CommandLine.TypeConversionException(
                    "'"
                        + text
                        + "' is neither an age such as 30d, nor a time such as 2026-03-01 or 2026-03-01T09:00Z"));
  }
}
