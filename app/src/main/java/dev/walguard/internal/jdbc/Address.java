package dev.walguard.internal.jdbc;

import dev.walguard.WalGuardException;
import dev.walguard.domain.generation.Intent;
import dev.walguard.model.Cause;
import dev.walguard.sqlite.engine.SqlEffect;
import dev.walguard.sqlite.engine.SqliteName;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteOpenMode;

/**
 * A JDBC URL and its properties, read as sqlite-jdbc reads them.
 *
 * @param name what follows the URL's prefix, less walguard's own options
 * @param fileName the same, less sqlite-jdbc's options, which are among the properties
 * @param file the database's file, if it has one that is known before it is opened
 */
public record Address(
    String name, String fileName, Properties properties, Optional<Path> file, Intent intent) {
  public static final String ON_LOSS = "onLoss";
  static final String SQLITE = "jdbc:sqlite:";
  private static final String WALGUARD = "jdbc:walguard:";

  public static boolean isGuarded(String url) {
    return url.regionMatches(true, 0, WALGUARD, 0, WALGUARD.length());
  }

  public static Address parse(String url, Properties given) throws SQLException {
    if (!isGuarded(url) && !url.regionMatches(true, 0, SQLITE, 0, SQLITE.length())) {
      throw new SQLException("The URL must start with " + WALGUARD + ", but is: " + url);
    }
    Properties properties = new Properties();
    properties.putAll(given);
    String name =
        withoutOwnOptions(
            url.trim().substring((isGuarded(url) ? WALGUARD : SQLITE).length()), properties);

    Properties effective = new Properties();
    effective.putAll(properties);
    String fileName = GuardedConnection.withoutPragmas(url, name, effective);
    SqliteName parsed = SqliteName.parse(fileName);
    boolean known = !parsed.immutable() && !isResource(fileName);
    return new Address(
        name,
        fileName,
        effective,
        known ? path(parsed.file()) : Optional.empty(),
        intent(parsed, effective));
  }

  /** The address of a file, whatever its name holds. */
  public static Address of(Path file, Properties properties) throws SQLException {
    return parse(WALGUARD + SqliteName.uri(file), properties);
  }

  /** The same database and settings, for a connection that will not write. */
  public Address forReading() {
    return new Address(
        name, fileName, properties, file, new Intent(false, true, false, intent.heals()));
  }

  /** sqlite-jdbc finds the file of a class path resource only as it opens it. */
  boolean isResource() {
    return isResource(name);
  }

  private static boolean isResource(String name) {
    return name.startsWith(":resource:");
  }

  static Optional<Path> path(Optional<String> file) throws SQLException {
    try {
      return file.map(Path::of);
    } catch (InvalidPathException e) {
      throw new WalGuardException(
          Cause.IO,
          "Java cannot name the file "
              + e.getInput()
              + " ("
              + e.getReason()
              + "), so nothing was opened. If the name is right, run in a UTF-8 locale, such as LC_ALL=C.UTF-8.",
          e);
    }
  }

  private static Intent intent(SqliteName name, Properties properties) {
    String journal = properties.getProperty("journal_mode", "wal");
    int flags =
        properties.containsKey("open_mode")
            ? new SQLiteConfig((Properties) properties.clone()).getOpenModeFlags()
            : SQLiteOpenMode.READWRITE.flag;
    return new Intent(
        !name.readOnly() && (flags & SQLiteOpenMode.READWRITE.flag) != 0,
        !journal.equalsIgnoreCase("off") && !journal.equalsIgnoreCase("memory"),
        SqlEffect.leavesWal(journal)
            || properties.getProperty("locking_mode", "").equalsIgnoreCase("exclusive"),
        properties.getProperty(ON_LOSS, "").equalsIgnoreCase("heal"));
  }

  /** sqlite-jdbc would make an option that it does not know part of the file's name. */
  private static String withoutOwnOptions(String name, Properties properties) throws SQLException {
    checkOnLoss(properties.getProperty(ON_LOSS, "halt"));
    int question = name.indexOf('?');
    if (question < 0) {
      return name;
    }
    StringJoiner rest = new StringJoiner("&", "?", "").setEmptyValue("");
    for (String option : name.substring(question + 1).split("&", -1)) {
      String[] parts = option.split("=", 2);
      if (parts[0].strip().equalsIgnoreCase(ON_LOSS)) {
        String value = parts.length == 2 ? parts[1].strip() : "";
        checkOnLoss(value);
        properties.putIfAbsent(ON_LOSS, value);
      } else {
        rest.add(option);
      }
    }
    return name.substring(0, question) + rest;
  }

  private static void checkOnLoss(String value) throws SQLException {
    if (!value.equalsIgnoreCase("halt") && !value.equalsIgnoreCase("heal")) {
      throw new SQLException(ON_LOSS + "=" + value + " is not supported. It takes halt or heal.");
    }
  }
}
