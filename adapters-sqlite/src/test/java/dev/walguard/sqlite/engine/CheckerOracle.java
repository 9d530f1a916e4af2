package dev.walguard.sqlite.engine;

import dev.walguard.fakes.ArrayBytes;
import dev.walguard.model.Progress;
import dev.walguard.ports.runtime.Workers;
import dev.walguard.sqlite.check.FileCheck;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.sqlite.SQLiteConnection;

/** Holds the page checker against SQLite's {@code integrity_check}, on databases in memory. */
public final class CheckerOracle {
  /** Runs each task at once, on the caller's thread. */
  static final Workers SAME_THREAD =
      new Workers() {
        @Override
        public <T> Pending<T> start(Task<T> task) {
          try {
            T result = task.call();
            return new Pending<>() {
              @Override
              public T join() {
                return result;
              }

              @Override
              public void close() {}
            };
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        }
      };

  /** How a file was judged. */
  enum Verdict {
    /** The checker left the whole file to SQLite. */
    UNPROVEN,
    /** SQLite rejects one of the tables that the checker left to it. */
    TABLE_REJECTED,
    /** The file passes, and SQLite agrees. */
    PASSED,
    /** The file passes, although SQLite rejects it. This must never happen. */
    WRONGLY_PASSED
  }

  private CheckerOracle() {}

  /** Jazzer's target. The input is a database file. */
  public static void fuzzerTestOneInput(byte[] file) throws SQLException, IOException {
    if (file.length > 0 && judge(file) == Verdict.WRONGLY_PASSED) {
      throw new IllegalStateException("The checker passes a file that SQLite rejects.");
    }
  }

  static SchemaRules rulesOf(byte[] file) throws SQLException {
    try (SQLiteConnection connection = open(file)) {
      return SchemaRules.read(new Sql(connection));
    }
  }

  static Verdict judge(byte[] file) throws IOException, SQLException {
    SchemaRules rules;
    try {
      rules = rulesOf(file);
    } catch (SQLException e) {
      return Verdict.UNPROVEN;
    }
    return judge(file, rules);
  }

  /** The rules must be those of the file's schema. */
  static Verdict judge(byte[] file, SchemaRules rules) throws IOException {
    Optional<Set<String>> inDoubt = tablesInDoubt(file, rules);
    if (inDoubt.isEmpty()) {
      return Verdict.UNPROVEN;
    }
    Set<String> tables = new HashSet<>(rules.needingSql);
    tables.addAll(inDoubt.get());
    try (SQLiteConnection connection = open(file)) {
      Sql sql = new Sql(connection);
      if (!new IntegrityCheck(sql, "main").checkOnly(tables, rules.hasVirtualTables).isClean()) {
        return Verdict.TABLE_REJECTED;
      }
      return sql.list("PRAGMA integrity_check", row -> row.getString(1)).equals(List.of("ok"))
          ? Verdict.PASSED
          : Verdict.WRONGLY_PASSED;
    } catch (SQLException e) {
      return Verdict.WRONGLY_PASSED;
    }
  }

  static Optional<Set<String>> tablesInDoubt(byte[] file, SchemaRules rules) throws IOException {
    int cookie = file.length < 100 ? 0 : ByteBuffer.wrap(file).getInt(40);
    return new FileCheck(SAME_THREAD, 2, 1 << 26)
        .run(new ArrayBytes(file), cookie, rules.trees, Progress.NONE);
  }

  /** The pages that hold the schema. */
  static Set<Integer> schemaPages(byte[] file) throws SQLException {
    try (SQLiteConnection connection = open(file)) {
      return Set.copyOf(
          new Sql(connection)
              .list(
                  "SELECT pageno FROM dbstat WHERE name = 'sqlite_schema'", row -> row.getInt(1)));
    }
  }

  private static SQLiteConnection open(byte[] file) throws SQLException {
    SQLiteConnection connection =
        (SQLiteConnection) DriverManager.getConnection("jdbc:sqlite::memory:");
    connection.deserialize("main", file);
    return connection;
  }
}
