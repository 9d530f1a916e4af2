package dev.walguard.internal.jdbc;

import dev.walguard.WalGuardException;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.model.Cause;
import dev.walguard.sqlite.engine.SqlEffect;
import dev.walguard.sqlite.engine.SqliteName;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteOpenMode;

/**
 * A JDBC URL and its properties, parsed as sqlite-jdbc parses them.
 *
 * @param name the text after the URL's prefix, without walguard's own options
 * @param fileName {@code name} without sqlite-jdbc's options, which are moved to {@code properties}
 * @param file the database file, unless the database is in memory, immutable or a class path
 *     resource
 */
public record JdbcUrl(
    String name, String fileName, Properties properties, Optional<Path> file, OpenMode openMode) {
  public static final String ON_LOSS = "onLoss";
  public static final String SAVE_DELETED = "saveDeleted";
  static final String SQLITE = "jdbc:sqlite:";
  private static final String WALGUARD = "jdbc:walguard:";

  /**
   * An option that walguard reads and sqlite-jdbc does not know. The first choice is the default.
   */
  public record OwnOption(String name, List<String> choices, String description) {
    private void check(String value) throws SQLException {
      if (choices.stream().noneMatch(value::equalsIgnoreCase)) {
        throw new SQLException(
            "%s=%s is not supported. It takes %s."
                .formatted(name, value, String.join(" or ", choices)));
      }
    }
  }

  public static final List<OwnOption> OWN_OPTIONS =
      List.of(
          new OwnOption(ON_LOSS, List.of("halt", "heal"), "What to do when the WAL is deleted."),
          new OwnOption(
              SAVE_DELETED,
              List.of("true", "false"),
              "Whether a database that is deleted while it is open is saved."));

  public static boolean isGuarded(String url) {
    return url.regionMatches(true, 0, WALGUARD, 0, WALGUARD.length());
  }

  public static JdbcUrl parse(String url, Properties given) throws SQLException {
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
    return new JdbcUrl(
        name,
        fileName,
        effective,
        known ? path(parsed.file()) : Optional.empty(),
        parseOpenMode(parsed, effective));
  }

  /** Returns the URL of a file. Characters in its name that are special in a URL are escaped. */
  public static JdbcUrl of(Path file, Properties properties) throws SQLException {
    return parse(WALGUARD + SqliteName.uri(file), properties);
  }

  /** The same database and settings, for a connection that will not write. */
  public JdbcUrl forReading() {
    return new JdbcUrl(
        name,
        fileName,
        properties,
        file,
        new OpenMode(
            /* writable= */ false,
            /* journalOnDisk= */ true,
            /* needsExclusiveAccess= */ false,
            openMode.heals(),
            openMode.savesDeleted()));
  }

  /**
   * Returns the name to pass to sqlite-jdbc's constructor so that it opens {@link #fileName}. The
   * name has none of sqlite-jdbc's options, so only the properties set those. Each time sqlite-jdbc
   * parses a name, it reverses the order of the parameters that it does not know. Parsing the name
   * once more here cancels the reversal that the constructor will make.
   */
  String nameToOpen() throws SQLException {
    return GuardedConnection.withoutPragmas(name, fileName, new Properties());
  }

  /**
   * Returns whether the URL names a class path resource, whose file is known only after sqlite-jdbc
   * has opened it.
   */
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

  private static OpenMode parseOpenMode(SqliteName name, Properties properties) {
    String journal = properties.getProperty("journal_mode", "wal");
    int flags =
        properties.containsKey("open_mode")
            ? new SQLiteConfig((Properties) properties.clone()).getOpenModeFlags()
            : SQLiteOpenMode.READWRITE.flag;
    return new OpenMode(
        !name.readOnly() && (flags & SQLiteOpenMode.READWRITE.flag) != 0,
        !journal.equalsIgnoreCase("off") && !journal.equalsIgnoreCase("memory"),
        SqlEffect.leavesWal(journal)
            || properties.getProperty("locking_mode", "").equalsIgnoreCase("exclusive"),
        properties.getProperty(ON_LOSS, "").equalsIgnoreCase("heal"),
        !properties.getProperty(SAVE_DELETED, "").equalsIgnoreCase("false"));
  }

  /**
   * Moves walguard's own options from the name into the properties. sqlite-jdbc would treat an
   * option that it does not know as part of the file name.
   */
  private static String withoutOwnOptions(String name, Properties properties) throws SQLException {
    for (OwnOption own : OWN_OPTIONS) {
      own.check(properties.getProperty(own.name(), own.choices().get(0)));
    }
    int question = name.indexOf('?');
    if (question < 0) {
      return name;
    }
    StringJoiner rest = new StringJoiner("&", "?", "").setEmptyValue("");
    for (String option : name.substring(question + 1).split("&", -1)) {
      String[] parts = option.split("=", 2);
      Optional<OwnOption> own =
          OWN_OPTIONS.stream()
              .filter(each -> each.name().equalsIgnoreCase(parts[0].strip()))
              .findFirst();
      if (own.isPresent()) {
        String value = parts.length == 2 ? parts[1].strip() : "";
        own.get().check(value);
        properties.putIfAbsent(own.get().name(), value);
      } else {
        rest.add(option);
      }
    }
    return name.substring(0, question) + rest;
  }
}
