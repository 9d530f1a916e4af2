package dev.walguard.sqlite.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** Small healthy databases that together have every feature which the page checker knows. */
final class CheckerSamples {
  private static final String ROWS =
      "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < %d) INSERT INTO %s SELECT %s FROM s;";

  /** Scripts whose tables the checker can prove without SQL. */
  static final List<String> PROVABLE =
      List.of(
          "PRAGMA page_size = 512;"
              + "CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT NOT NULL COLLATE NOCASE UNIQUE, n INT, r REAL, big BLOB);"
              + "CREATE INDEX by_r ON t(r DESC, name COLLATE RTRIM); CREATE INDEX by_n ON t(n, id);"
              + rows(
                  70,
                  "t",
                  "n * 97, iif(n % 2, 'Name ', 'name ') || (n * 7919 % 1000), nullif(n % 9, 0) << n, n / 4.0, iif(n % 20, NULL, zeroblob(1300))")
              + "DELETE FROM t WHERE id % 5 = 0 AND id < 4000;",
          "PRAGMA page_size = 512; PRAGMA auto_vacuum = INCREMENTAL;"
              + "CREATE TABLE w(v TEXT NOT NULL, k TEXT, j INT, x ANY, PRIMARY KEY (k DESC, j)) STRICT, WITHOUT ROWID;"
              + "CREATE UNIQUE INDEX by_x ON w(x); CREATE INDEX by_v ON w(v, j);"
              + rows(
                  60,
                  "w",
                  "printf('%.*c', iif(n % 11, 3, 400), 'v'), 'k' || n % 7, n, CASE n % 5 WHEN 0 THEN NULL WHEN 1 THEN n WHEN 2 THEN n + 0.5 WHEN 3 THEN 'x' || n ELSE CAST('x' || n AS BLOB) END")
              + "DELETE FROM w WHERE j BETWEEN 20 AND 35;",
          "PRAGMA page_size = 1024; PRAGMA encoding = 'UTF-16le'; PRAGMA auto_vacuum = FULL;"
              + "CREATE TABLE p(id INTEGER PRIMARY KEY AUTOINCREMENT, code TEXT UNIQUE, day DATE, twice INT AS (id * 2) STORED);"
              + rows(
                  80, "p(code, day)", "char(200 + n * 13) || n, date('2020-01-01', n || ' days')")
              + "ALTER TABLE p ADD COLUMN late TEXT NOT NULL DEFAULT 'late'; ALTER TABLE p ADD COLUMN none; CREATE INDEX by_none ON p(none);"
              + "UPDATE p SET none = id WHERE id % 9 = 0; CREATE VIEW v AS SELECT * FROM p; ANALYZE;",
          "PRAGMA page_size = 512; CREATE TABLE deep(key TEXT PRIMARY KEY, r REAL NOT NULL, b BLOB, i INTEGER) STRICT; CREATE TABLE empty(a UNIQUE);"
              + rows(90, "deep", "printf('%0*d', 60 + n, n * 31 % 97), n, CAST(n AS BLOB), -n"));

  /** A script whose first table needs SQL, beside one that does not. */
  static final String MIXED =
      "PRAGMA page_size = 512; CREATE TABLE c(id INTEGER PRIMARY KEY, n INT CHECK (n % 2 = 0), twice AS (n * 2));"
          + "CREATE INDEX partial ON c(n) WHERE n > 30; CREATE INDEX computed ON c(-twice); CREATE TABLE plain(a NOT NULL, b, UNIQUE (a, b));"
          + rows(60, "c", "n, n * 2")
          + rows(60, "plain", "n % 8, nullif(n, 9)");

  private CheckerSamples() {}

  /** Returns an INSERT whose expressions are evaluated for each {@code n} from 1 to the count. */
  static String rows(int count, String table, String expressions) {
    return ROWS.formatted(count, table, expressions);
  }

  /** Runs each script on a connection of its own, and returns the file's bytes. */
  static byte[] create(Path file, String... scripts) throws SQLException, IOException {
    for (String script : scripts) {
      try (Connection connection =
              DriverManager.getConnection("jdbc:sqlite:" + file.toUri() + "?synchronous=OFF");
          Statement statement = connection.createStatement()) {
        statement.executeUpdate(script);
      }
    }
    return Files.readAllBytes(file);
  }
}
