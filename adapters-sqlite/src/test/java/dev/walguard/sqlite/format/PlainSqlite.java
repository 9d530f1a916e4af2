package dev.walguard.sqlite.format;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * Makes and reads database files with the plain SQLite driver, as the oracle of the format tests.
 */
final class PlainSqlite {
  private PlainSqlite() {}

  static Path run(Path file, String script) throws SQLException {
    try (Connection connection = connect(file);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(script);
    }
    return file;
  }

  /** Returns each row as its values joined by bars. */
  static List<String> query(Path file, String sql) throws SQLException {
    try (Connection connection = connect(file);
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      List<String> rows = new ArrayList<>();
      while (row.next()) {
        StringJoiner values = new StringJoiner("|");
        for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
          values.add(row.getString(column));
        }
        rows.add(values.toString());
      }
      return rows;
    }
  }

  /** Returns an INSERT whose expressions are evaluated for each {@code n} from 1 to the count. */
  static String insert(String table, int count, String expressions) {
    return "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < %d) INSERT INTO %s SELECT %s FROM s WHERE n <= %d;"
        .formatted(count, table, expressions, count);
  }

  private static Connection connect(Path file) throws SQLException {
    return DriverManager.getConnection("jdbc:sqlite:" + file.toUri() + "?synchronous=OFF");
  }
}
