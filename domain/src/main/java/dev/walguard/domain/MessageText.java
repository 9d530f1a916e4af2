package dev.walguard.domain;

import dev.walguard.model.TableAccount;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;

/** Formats the counts, sizes, shell commands and phrases that several messages share. */
public final class MessageText {
  private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB");

  private MessageText() {}

  /**
   * A walguard command that can be pasted into a shell. Messages build every such command here,
   * with the verb and the flags as string literals, so that {@code PrintedCommandsTest} finds them.
   *
   * @param arguments flags and their values, each of which becomes one shell word
   */
  public static String command(String verb, Path database, Object... arguments) {
    StringJoiner line = new StringJoiner(" ").add("walguard").add(verb).add(quoted(database));
    for (Object argument : arguments) {
      line.add(quoted(argument));
    }
    return line.toString();
  }

  /**
   * Quotes the value as one shell word. A path that starts with "-" or "@" gets "./" in front, so
   * that it is not read as a flag or an argument file.
   */
  public static String quoted(Object value) {
    String text = value.toString();
    if (value instanceof Path && (text.startsWith("-") || text.startsWith("@"))) {
      text = "./" + text;
    }
    return Shell.CURRENT.quote(text);
  }

  /** A number with its noun, such as "1 row" or "2 rows". */
  public static String count(long count, String noun) {
    String plural = noun.endsWith("s") || noun.endsWith("x") ? "es" : "s";
    return count + " " + noun + (count == 1 ? "" : plural);
  }

  /** Summarizes what a repair kept and lost of a table, such as "8 rows back, 2 lost". */
  public static String account(TableAccount table) {
    StringJoiner words = new StringJoiner(", ").add(count(table.rowsBack(), "row") + " back");
    Map<String, Long> parts = new LinkedHashMap<>();
    parts.put(" of them rebuilt from indexes", table.rowsRebuilt());
    parts.put(" of them older copies from the backup", table.rowsFromBackup());
    parts.put(" set aside", table.rowsSetAside());
    parts.put(" lost", table.rowsLost());
    parts.forEach(
        (what, rows) -> {
          if (rows > 0) {
            words.add(rows + what);
          }
        });
    if (!table.lostRanges().isEmpty()) {
      words.add(
          (table.rowsLost() > 0 ? "perhaps more in " : "an unknown number lost in ")
              + count(table.lostRanges().size(), "range")
              + " of keys");
    }
    return words.toString();
  }

  public static String bytes(long count) {
    if (count < 1024) {
      return count(count, "byte");
    }
    double size = count / 1024.0;
    int unit = 0;
    // A size of 1023.95 or more would be printed as 1024.0, so it takes the next unit.
    for (; size >= 1023.95 && unit < UNITS.size() - 1; unit++) {
      size /= 1024;
    }
    return String.format(Locale.ROOT, "%.1f %s", size, UNITS.get(unit));
  }

  public static String largeWal(long size) {
    return "The WAL is "
        + bytes(size)
        + ". A program may be keeping a read open, which stops the -wal file from being emptied. Do not delete that file: it can hold your newest data. Restarting the programs that use the database usually shrinks it.";
  }

  public static String lowSpace(long free) {
    return "Only " + bytes(free) + " are free on the database's volume.";
  }

  /**
   * Describes an I/O failure. It adds the reason for those Java exceptions whose message is only a
   * path.
   */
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
