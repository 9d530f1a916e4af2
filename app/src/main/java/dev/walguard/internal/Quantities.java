package dev.walguard.internal;

import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the spans of time and the sizes that command-line flags and URL options take. */
public final class Quantities {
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
  private static final Pattern SIZE =
      Pattern.compile("(?i)(\\d{1,15}(?:\\.\\d+)?) ?(?:([KMGT])i?)?B?");

  private Quantities() {}

  /** Parses a span such as {@code 30m}, in seconds, minutes, hours, days or weeks. */
  public static Optional<Duration> span(String text) {
    Matcher span = SPAN.matcher(text.strip());
    return span.matches()
        ? Optional.of(
            Objects.requireNonNull(UNIT_DURATIONS.get(span.group(2).toLowerCase(Locale.ROOT)))
                .multipliedBy(Long.parseLong(span.group(1))))
        : Optional.empty();
  }

  /** Parses a number of bytes such as {@code 4096} or {@code 2G}. The units are powers of 1024. */
  public static Optional<Long> size(String text) {
    Matcher size = SIZE.matcher(text.strip());
    if (!size.matches()) {
      return Optional.empty();
    }
    int power =
        size.group(2) == null ? 0 : "KMGT".indexOf(size.group(2).toUpperCase(Locale.ROOT)) + 1;
    return Optional.of(
        (long) Math.min(1L << 60, Double.parseDouble(size.group(1)) * Math.pow(1024, power)));
  }
}
