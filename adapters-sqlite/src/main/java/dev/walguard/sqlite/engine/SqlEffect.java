package dev.walguard.sqlite.engine;

import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * What a SQL statement can do to the database's files. It is derived from the statement's text,
 * because sqlite-jdbc cannot ask SQLite. A statement that is not known to be harmless counts as a
 * write.
 */
public enum SqlEffect {
  READ,
  /** A read that also involves another file. Errors in that file are not this database's errors. */
  EXPORT,
  WRITE,
  /** A write that changes the schema. */
  DEFINE,
  /** A pragma that writes, with or without a commit. */
  MAINTAIN,
  /** {@code PRAGMA wal_checkpoint}. */
  CHECKPOINT,
  /**
   * VACUUM, or sqlite-jdbc's restore: rewrites the whole file in one commit, for which SQLite calls
   * no commit hook.
   */
  REWRITE,
  BEGIN,
  /** BEGIN IMMEDIATE or EXCLUSIVE, which takes the write lock. */
  BEGIN_WRITE,
  /** Begins a transaction if none is open. */
  SAVEPOINT,
  COMMIT,
  /** Commits if it releases the outermost savepoint. */
  RELEASE,
  ROLLBACK,
  /** Neither reads nor commits, as a rollback to a savepoint does. */
  NONE,
  ENTER_WAL,
  LEAVE_WAL,
  SET_LOCKING_MODE,
  ATTACH,
  DETACH;

  private static final Set<String> ALWAYS_WRITE =
      Set.of("wal_checkpoint", "incremental_vacuum", "optimize");
  private static final Set<String> WRITE_IF_SET =
      Set.of(
          "user_version", "application_id", "schema_version", "auto_vacuum", "default_cache_size");

  /** The effect of the first statement in the text. */
  public static SqlEffect of(String sql) {
    SqlTokens tokens = first(sql);
    String verb = tokens.lowerCase();
    tokens.next();
    return switch (verb) {
      case "", "explain" -> READ;
      case "savepoint" -> SAVEPOINT;
      case "select", "values", "with" -> query(tokens);
      case "create", "drop", "alter", "analyze" -> DEFINE;
      case "begin" -> tokens.is("immediate") || tokens.is("exclusive") ? BEGIN_WRITE : BEGIN;
      case "commit", "end" -> COMMIT;
      case "release" -> RELEASE;
      case "rollback" -> contains(tokens, "to") ? NONE : ROLLBACK;
      case "vacuum" -> contains(tokens, "into") ? EXPORT : REWRITE;
      case "backup" -> EXPORT;
      case "restore" -> REWRITE;
      case "attach" -> ATTACH;
      case "detach" -> DETACH;
      case "pragma" -> pragma(tokens);
      default -> WRITE;
    };
  }

  /** The file of an ATTACH or the schema of a DETACH, unless that is a longer expression. */
  public static Optional<String> operand(String sql, Optional<String> firstParameter) {
    SqlTokens tokens = first(sql);
    tokens.next();
    tokens.skip("database");
    boolean parameter = tokens.is("?");
    String value = tokens.value();
    tokens.next();
    if (!tokens.atEnd() && !tokens.is("as")) {
      return Optional.empty();
    }
    return parameter ? firstParameter : Optional.of(value);
  }

  /** Whether the statement is a CREATE. */
  static boolean creates(String sql) {
    return first(sql).is("create");
  }

  /** Whether setting this journal mode takes a database out of WAL. SQLite accepts prefixes. */
  public static boolean leavesWal(String mode) {
    return !"wal".startsWith(mode.strip().toLowerCase(Locale.ROOT));
  }

  private static SqlTokens first(String sql) {
    SqlTokens tokens = new SqlTokens(sql);
    tokens.next();
    while (tokens.is(";")) {
      tokens.next();
    }
    return tokens;
  }

  private static SqlEffect query(SqlTokens tokens) {
    while (!tokens.atEnd()) {
      if (tokens.is("insert")
          || tokens.is("update")
          || tokens.is("delete")
          || tokens.is("pragma_optimize")) {
        return WRITE;
      }
      boolean replace = tokens.is("replace");
      boolean optimize = tokens.is("optimize");
      tokens.next();
      if ((replace && tokens.is("into")) || (optimize && tokens.is("("))) {
        return WRITE;
      }
    }
    return READ;
  }

  private static SqlEffect pragma(SqlTokens tokens) {
    String name = tokens.lowerCase();
    tokens.next();
    if (tokens.skip(".")) {
      name = tokens.lowerCase();
      tokens.next();
    }
    boolean set = tokens.skip("=") || tokens.skip("(");
    if (ALWAYS_WRITE.contains(name) || (set && WRITE_IF_SET.contains(name))) {
      return name.equals("wal_checkpoint") ? CHECKPOINT : MAINTAIN;
    }
    tokens.skip("=");
    if (set && name.equals("journal_mode")) {
      return leavesWal(tokens.value()) ? LEAVE_WAL : ENTER_WAL;
    }
    return set && name.equals("locking_mode") ? SET_LOCKING_MODE : READ;
  }

  private static boolean contains(SqlTokens tokens, String word) {
    while (!tokens.atEnd() && !tokens.is(word)) {
      tokens.next();
    }
    return !tokens.atEnd();
  }
}
