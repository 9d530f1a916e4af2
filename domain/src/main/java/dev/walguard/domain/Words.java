package dev.walguard.domain;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;

/** Small pieces of wording that messages share. */
public final class Words {
  private static final Pattern NEEDS_NO_QUOTES = Pattern.compile("[\\p{L}\\p{N}_@%+=:,./-]+");
  private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB");

  private Words() {}

  /** A command that can be pasted into a shell. */
  public static String command(String verb, Path database) {
    return "walguard " + verb + " " + quoted(database);
  }

  /** The value as one shell word. */
  public static String quoted(Object value) {
    String text = value.toString();
    return NEEDS_NO_QUOTES.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  /** "1 row", "2 rows". */
  public static String count(long count, String noun) {
    String plural = noun.endsWith("s") || noun.endsWith("x") ? "es" : "s";
    return count + " " + noun + (count == 1 ? "" : plural);
  }

  public static String bytes(long count) {
    if (count < 1024) {
      return count(count, "byte");
    }
    double size = count / 1024.0;
    int unit = 0;
    for (; size >= 1024 && unit < UNITS.size() - 1; unit++) {
      size /= 1024;
    }
    return String.format(Locale.ROOT, "%.1f %s", size, UNITS.get(unit));
  }

  /** An I/O failure in words. Some of Java's say nothing but the path. */
  public static String reason(IOException failure) {
    String text = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    return switch (failure.getClass().getSimpleName()) {
      case "AccessDeniedException" -> text + ": permission denied";
      case "NoSuchFileException" -> text + ": no such file";
      case "FileAlreadyExistsException" -> text + ": already exists";
      default -> text;
    };
  }
}
