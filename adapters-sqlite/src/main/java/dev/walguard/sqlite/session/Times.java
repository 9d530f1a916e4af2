package dev.walguard.sqlite.session;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads times as people and programs write them. */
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

  /** As seconds this is the year 5138, and as the next finer unit 1973. */
  private static final BigDecimal TOO_LATE = new BigDecimal("1e11");

  private Times() {}

  /**
   * ISO 8601, in UTC unless it has an offset; or seconds, or finer thousandths of them, since the
   * epoch.
   */
  public static Optional<Instant> parse(String text) {
    try {
      return Optional.of(
          EPOCH.matcher(text.strip()).matches()
              ? epoch(new BigDecimal(text.strip()))
              : iso(text.strip()));
    } catch (DateTimeException | ArithmeticException e) {
      return Optional.empty();
    }
  }

  /** Whether digits might as well be a year, or a date without its dashes. */
  public static boolean couldBeADate(String text) {
    return text.strip().matches("\\d{1,8}|(19|20)(\\d{10}|\\d{12})");
  }

  private static Instant epoch(BigDecimal number) {
    BigDecimal seconds = number;
    for (int finer = 0; finer < 3 && seconds.abs().compareTo(TOO_LATE) >= 0; finer++) {
      seconds = seconds.movePointLeft(3);
    }
    return Instant.EPOCH.plus(
        seconds.movePointRight(6).setScale(0, RoundingMode.HALF_UP).longValueExact(),
        ChronoUnit.MICROS);
  }

  private static Instant iso(String text) {
    java.time.temporal.TemporalAccessor time =
        ISO.parseBest(
            text.replaceFirst(" ", "T").replaceFirst(" UTC$", "Z").replaceFirst(" (?=[+-])", ""),
            OffsetDateTime::from,
            LocalDateTime::from,
            LocalDate::from);
    if (time instanceof LocalDate date) {
      return date.atStartOfDay().toInstant(ZoneOffset.UTC);
    }
    return time instanceof LocalDateTime local
        ? local.toInstant(ZoneOffset.UTC)
        : Instant.from(time);
  }
}
