package dev.walguard.internal.jdbc;

import dev.walguard.ImmutableOpenOptions;
import dev.walguard.OpenOptions;
import dev.walguard.WalGuardException;
import dev.walguard.domain.guard.OpenMode;
import dev.walguard.model.Cause;
import dev.walguard.model.JournalMode;
import dev.walguard.sqlite.engine.SqlEffect;
import dev.walguard.sqlite.engine.SqliteName;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteOpenMode;

/**
 * A JDBC URL and its properties, parsed as sqlite-jdbc parses them.
 *
 * @param name the text after the URL's prefix, without walguard's own options
 * @param fileName {@code name} without sqlite-jdbc's options, which are moved to {@code properties}
 * @param file the database file, unless the database is in memory, immutable or a class path
 *     resource
 * @param options walguard's own options
 */
public record JdbcUrl(
    String name,
    String fileName,
    Properties properties,
    Optional<Path> file,
    OpenMode openMode,
    OpenOptions options) {
  static final String SQLITE = "jdbc:sqlite:";
  public static final String WALGUARD = "jdbc:walguard:";
  public static final String DRIVER_CLASS = "dev.walguard.jdbc.WalGuardDriver";

  /**
   * Means the same as {@link #WALGUARD}. A tool that chooses its dialect by the start of the URL
   * takes it for SQLite's, but sqlite-jdbc does not accept it.
   */
  private static final String SQLITE_WALGUARD = "jdbc:sqlite-walguard:";

  /** {@link JournalMode#DELETE} leaves every database's journal mode as SQLite would. */
  private static final ImmutableOpenOptions DEFAULTS =
      OpenOptions.builder().journalMode(JournalMode.DELETE).build();

  /** Whether the URL has one of walguard's own prefixes. */
  public static boolean isGuarded(String url) {
    return hasPrefix(url, WALGUARD) || hasPrefix(url, SQLITE_WALGUARD);
  }

  /** Whether the URL has one of walguard's prefixes, or sqlite-jdbc's. */
  public static boolean canParse(String url) {
    return isGuarded(url) || hasPrefix(url, SQLITE);
  }

  public static JdbcUrl parse(String url, Properties given) throws SQLException {
    if (!canParse(url)) {
      throw new SQLException("The URL must start with " + WALGUARD + ", but is: " + url);
    }
    Map<UrlOption, String> own = new EnumMap<>(UrlOption.class);
    String name =
        withoutOwnOptions(url.trim().substring(url.indexOf(':', "jdbc:".length()) + 1), own);
    boolean nameHasChangedMeaning =
        !own.isEmpty()
            && Stream.of(url.split("\\?", 2)[1].split("&"))
                .anyMatch(UrlOption::wasOncePartOfFileName);

    Properties effective = new Properties();
    effective.putAll(given);
    OpenOptions options = readOptions(own, effective);
    String fileName = GuardedConnection.withoutPragmas(url, name, effective);
    addEquivalentProperties(options, own.keySet(), effective);
    SqliteName parsed = SqliteName.parse(fileName);
    Optional<Path> file =
        parsed.immutable() || isResource(fileName) ? Optional.empty() : path(parsed.file());
    if (nameHasChangedMeaning && file.isPresent() && !fileName.startsWith("file:")) {
      MisnamedDatabases.requireNoneBeside(file.get());
    }
    return new JdbcUrl(
        name, fileName, effective, file, parseOpenMode(parsed, effective, options), options);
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
            openMode.savesDeleted()),
        options);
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

  private static OpenMode parseOpenMode(
      SqliteName name, Properties properties, OpenOptions options) {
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
        options.healOnLoss(),
        options.saveDeleted());
  }

  private static boolean hasPrefix(String url, String prefix) {
    return url.regionMatches(true, 0, prefix, 0, prefix.length());
  }

  /**
   * Moves walguard's own options from the name into {@code own}. sqlite-jdbc would treat an option
   * that it does not know as part of the file name.
   */
  private static String withoutOwnOptions(String name, Map<UrlOption, String> own) {
    int question = name.indexOf('?');
    if (question < 0) {
      return name;
    }
    StringJoiner rest = new StringJoiner("&", "?", "").setEmptyValue("");
    for (String parameter : name.substring(question + 1).split("&", -1)) {
      String[] parts = parameter.split("=", 2);
      Optional<UrlOption> option = UrlOption.named(parts[0]);
      if (option.isPresent()) {
        own.putIfAbsent(option.get(), parts.length == 2 ? parts[1].strip() : "");
      } else {
        rest.add(parameter);
      }
    }
    return name.substring(0, question) + rest;
  }

  /**
   * Adds the options among the properties to {@code own}, where they override the URL's, and reads
   * all.
   */
  private static OpenOptions readOptions(Map<UrlOption, String> own, Properties properties)
      throws SQLException {
    ImmutableOpenOptions options = DEFAULTS;
    for (UrlOption option : UrlOption.values()) {
      if (own.containsKey(option) && properties.get(option.key()) == null) {
        options = option.apply(options, own.get(option));
      }
    }
    for (UrlOption option : UrlOption.values()) {
      Object property = properties.get(option.key());
      if (property != null) {
        own.put(option, property.toString().strip());
        options = option.apply(options, property.toString().strip());
      }
    }
    return options;
  }

  /** Sets the properties of sqlite-jdbc that carry out walguard's options. */
  private static void addEquivalentProperties(
      OpenOptions options, Set<UrlOption> given, Properties properties) throws SQLException {
    if (given.contains(UrlOption.JOURNAL_MODE) && properties.containsKey("journal_mode")) {
      throw new SQLException("Set either journalMode or journal_mode, but not both.");
    }
    if (!options.history().isEmpty()
        && properties.getProperty("locking_mode", "").equalsIgnoreCase("exclusive")) {
      throw new SQLException(
          "A history cannot be recorded with locking_mode=EXCLUSIVE. Remove one of the two.");
    }
    if (given.contains(UrlOption.DEADLINE)) {
      properties.putIfAbsent(
          "busy_timeout",
          String.valueOf(
              Math.min(TimeUnit.MILLISECONDS.convert(options.deadline()), Integer.MAX_VALUE)));
    }
    if (options.readOnly()) {
      SQLiteConfig config = new SQLiteConfig((Properties) properties.clone());
      config.setReadOnly(true);
      properties.setProperty("open_mode", String.valueOf(config.getOpenModeFlags()));
    }
  }
}
