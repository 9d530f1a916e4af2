package dev.walguard.domain;

import java.util.StringJoiner;
import java.util.regex.Pattern;

/** The shells for which messages print commands. On Windows, that is the Command Prompt. */
public enum Shell {
  POSIX,
  WINDOWS;

  /** The shell of the system that this process runs on. */
  public static final Shell CURRENT =
      System.getProperty("os.name", "").startsWith("Windows") ? WINDOWS : POSIX;

  private static final Pattern PLAIN_POSIX_WORD = Pattern.compile("[\\p{L}\\p{N}_@%+=:,./-]+");
  private static final Pattern PLAIN_WINDOWS_WORD = Pattern.compile("[\\p{L}\\p{N}_+:./\\\\-]+");

  /** Returns the text as one word that the shell passes on unchanged. */
  public String quote(String text) {
    return switch (this) {
      case POSIX ->
          PLAIN_POSIX_WORD.matcher(text).matches() ? text : "'" + text.replace("'", "'\\''") + "'";
      case WINDOWS -> PLAIN_WINDOWS_WORD.matcher(text).matches() ? text : quoteForWindows(text);
    };
  }

  /** Returns a command line that runs the command with an environment variable set. */
  public String withVariable(String name, String value, String command) {
    return switch (this) {
      case POSIX -> name + "=" + quote(value) + " " + command;
      case WINDOWS -> "set \"" + name + "=" + value + "\" && " + command;
    };
  }

  /** Completes "run this ...", for a command that has to see other users' processes. */
  public String asAdministrator() {
    return this == WINDOWS ? "as an administrator" : "as root";
  }

  /**
   * The Command Prompt expands variables even inside quotes, so each percent sign is put outside
   * them and escaped. A program reads a backslash before a quote as an escape, so those are
   * doubled.
   */
  private static String quoteForWindows(String text) {
    StringJoiner parts = new StringJoiner("^%");
    for (String part : text.split("%", -1)) {
      parts.add('"' + part.replaceAll("(\\\\+)(?=\"|$)", "$1$1").replace("\"", "\"\"") + '"');
    }
    return parts.toString();
  }
}
