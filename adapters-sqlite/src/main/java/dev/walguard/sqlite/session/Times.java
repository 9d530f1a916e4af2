package dev.walguard.sqlite.session;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Parses timestamps in the forms that people and other programs write. */
public final class Times {
  private static final Pattern EPOCH =
      Pattern.compile("-?\\d{1,20}(\\.\\d{1,40})?([eE][+-]?\\d{1,2})?");
  private static final DateTimeFormatter ISO =
      new java.time.format.DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .parseLenient()
          .appendOffset("+HH", "Z")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(java.time.format.ResolverStyle.STRICT);

  /**
   * A number this large is read in the next finer unit. As seconds it would be the year 5138, and
   * as milliseconds it is 1973.
   */
  private static final BigDecimal FINER_UNIT_THRESHOLD = new BigDecimal("1e11");

  private Times() {}

  /**
   * Parses ISO 8601, in UTC unless the text has an offset, or a number of seconds, milliseconds,
   * microseconds or nanoseconds since the epoch.
   */
  public static Optional<Instant> parse(String text) {
    return parse(text, ZoneOffset.UTC);
  }

  /** Like {@link #parse(String)}, for a time in this zone unless the text has an offset. */
  public static Optional<Instant> parse(String text, ZoneId zone) {
    try {
      return Optional.of(
          EPOCH.matcher(text.strip()).matches()
              ? epoch(new BigDecimal(text.strip()))
              : iso(text.strip(), zone));
    } catch (DateTimeException | ArithmeticException e) {
      return Optional.empty();
    }
  }

  /** Whether the digits could also be read as a year, or as a date without its dashes. */
  public static boolean couldBeADate(String text) {
    return text.strip().matches("\\d{1,8}|(19|20)(\\d{10}|\\d{12})");
  }

  private static Instant epoch(BigDecimal number) {
    BigDecimal seconds = number;
    for (int finer = 0; finer < 3 && seconds.abs().compareTo(FINER_UNIT_THRESHOLD) >= 0; finer++) {
      seconds = seconds.movePointLeft(3);
    }
    return Instant.EPOCH.plus(
        seconds.movePointRight(6).setScale(0, RoundingMode.HALF_UP).longValueExact(),
        ChronoUnit.MICROS);
  }

  private static Instant iso(String text, ZoneId zone) {
    java.time.temporal.TemporalAccessor time =
        ISO.parseBest(
            text.replaceFirst(" ", "T").replaceFirst(" UTC$", "Z").replaceFirst(" (?=[+-])", ""),
            OffsetDateTime::from,
            LocalDateTime::from,
            LocalDate::from);
    if (time instanceof LocalDate date) {
      return date.atStartOfDay(zone).toInstant();
    }
    return time instanceof LocalDateTime local
        ? local.atZone(zone).toInstant()
        : Instant.from(time);
  }
}
