package dev.walguard.sqlite.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file name or {@code file:} URI, parsed as SQLite parses it.
 *
 * @param file the file's path; empty for an in-memory or temporary database
 * @param immutable whether SQLite was told to ignore locks, WAL and journal
 */
public record SqliteName(Optional<String> file, boolean readOnly, boolean immutable) {
  private static final Pattern URI =
      Pattern.compile("file:(?://[^/]*)?([^?#]*)(?:\\?([^#]*))?.*", Pattern.DOTALL);
  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");
  private static final Pattern DRIVE = Pattern.compile("^/(?=[A-Za-z]:)");
  private static final Pattern TRUE = Pattern.compile("(?i)yes|true|on|0*[1-9].*");

  public static SqliteName parse(String name) {
    Matcher uri = URI.matcher(name);
    if (!uri.matches()) {
      return new SqliteName(
          onDisk(withoutLongPathPrefix(name)), /* readOnly= */ false, /* immutable= */ false);
    }
    Map<String, String> options = new HashMap<>();
    for (String option : Objects.requireNonNullElse(uri.group(2), "").split("&", -1)) {
      String[] parts = option.split("=", 2);
      String key = decode(parts[0]);
      // SQLite goes by the last mode and the last vfs, but by the first of any other parameter.
      if (key.equals("mode") || key.equals("vfs") || !options.containsKey(key)) {
        options.put(key, parts.length == 2 ? decode(parts[1]) : "");
      }
    }
    String mode = options.getOrDefault("mode", "");
    boolean inMemory = mode.equals("memory") || "memdb".equals(options.get("vfs"));
    boolean immutable = TRUE.matcher(options.getOrDefault("immutable", "")).matches();
    String path = decode(uri.group(1));
    if (File.separatorChar == '\\') {
      path = DRIVE.matcher(path).replaceFirst("");
    }
    return new SqliteName(
        inMemory ? Optional.empty() : onDisk(path), immutable || mode.equals("ro"), immutable);
  }

  /** Returns a {@code file:} URI for the file, with every special character escaped. */
  public static String uri(Path file) {
    String path = file.toAbsolutePath().toString().replace(File.separatorChar, '/');
    // The server of a UNC path must not be read as the URI's authority, so an empty one precedes
    // it.
    StringBuilder uri = new StringBuilder(path.startsWith("//") ? "file://" : "file:");
    for (byte b : path.getBytes(UTF_8)) {
      boolean plain = b > 0 && (Character.isLetterOrDigit(b) || "/.:_-".indexOf(b) >= 0);
      uri.append(plain ? String.valueOf((char) b) : "%" + HexFormat.of().toHexDigits(b));
    }
    return uri.toString();
  }

  private static Optional<String> onDisk(String name) {
    return name.isEmpty() || name.equals(":memory:") ? Optional.empty() : Optional.of(name);
  }

  /** SQLite ignores what follows an escaped NUL in a path, a key or a value. */
  private static String decode(String text) {
    return ESCAPES
        .matcher(text.split("%00", 2)[0])
        .replaceAll(
            run ->
                Matcher.quoteReplacement(
                    new String(HexFormat.of().parseHex(run.group().replace("%", "")), UTF_8)));
  }

  /** SQLite accepts the prefixes with which Windows marks a long path, but Java 17 does not. */
  private static String withoutLongPathPrefix(String name) {
    if (File.separatorChar != '\\' || !name.startsWith("\\\\?\\")) {
      return name;
    }
    String rest = name.substring("\\\\?\\".length());
    return rest.startsWith("UNC\\") ? "\\" + rest.substring("UNC".length()) : rest;
  }
}
