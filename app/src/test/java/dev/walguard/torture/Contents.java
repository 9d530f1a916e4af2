package dev.walguard.torture;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What plain SQLite reads in a database, as facts that do not depend on ids.
 *
 * @param facts the value of each key; a key that is absent has no entry
 * @param setAside the values of each row in walguard's own tables, such as its conflict tables
 * @param damage why the database is unsound, if it is
 */
record Contents(Map<Key, String> facts, Set<Set<String>> setAside, Optional<String> damage) {
  /** A column of the row with this tag. The column {@link #ROW} counts the rows with the tag. */
  record Key(String table, String tag, String column) {
    static final String ROW = "(row)";
    static final String SCHEMA = "(schema)";

    Key row() {
      return new Key(table, tag, ROW);
    }

    @Override
    public String toString() {
      return table + " " + tag + " " + column;
    }
  }

  /** Opening a database can change it, so this reads a copy that it makes in {@code scratch}. */
  static Contents ofCopy(Path database, Path scratch) throws IOException {
    Path folder = Files.createTempDirectory(scratch, "inspection");
    for (String suffix : List.of("", "-wal", "-journal")) {
      try {
        Files.copy(Path.of(database + suffix), folder.resolve("copy" + suffix));
      } catch (NoSuchFileException e) {
        // A missing database reads as an empty one.
      }
    }
    try (Connection connection =
        DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("copy"))) {
      Contents contents = of(connection);
      String check = query(connection, "PRAGMA integrity_check(1)").get(0).get("integrity_check");
      return check.equals("ok") ? contents : contents.damaged(check);
    } catch (SQLException e) {
      return new Contents(Map.of(), Set.of(), Optional.of(e.getMessage()));
    } finally {
      StoryFiles.deleteTree(folder);
    }
  }

  /** A table that cannot be read to its end gives no facts, as it gives a program no result. */
  static Contents of(Connection connection) throws SQLException {
    Contents contents = new Contents(new HashMap<>(), new HashSet<>(), Optional.empty());
    Map<String, String> customerTags = new HashMap<>();
    for (Map<String, String> object :
        query(connection, "SELECT type, name FROM sqlite_schema ORDER BY name <> 'customer'")) {
      String name = object.get("name");
      boolean isWalguards = name.startsWith("walguard_");
      if (!isWalguards && !name.startsWith("sqlite_")) {
        contents.facts.put(new Key(Key.SCHEMA, name, Key.ROW), object.get("type"));
      }
      try {
        if (object.get("type").equals("table")) {
          for (Map<String, String> row : query(connection, "SELECT * FROM \"" + name + "\"")) {
            if (isWalguards) {
              if (name.equals("walguard_conflicts_customer")
                  && customerTags.containsKey(row.get("id"))) {
                row.put("(replaces)", replacementOf(customerTags.get(row.get("id"))));
              }
              contents.setAside.add(Set.copyOf(row.values()));
            } else {
              contents.addRow(name, row, customerTags);
            }
          }
        }
      } catch (SQLException e) {
        contents = contents.damaged(e.getMessage());
      }
    }
    return contents;
  }

  /** An extra value of a set-aside customer whose id belongs to the customer with this tag. */
  static String replacementOf(String tag) {
    return "replaces " + tag;
  }

  boolean hasReceipt(String tag) {
    return facts.containsKey(new Key("receipt", tag, Key.ROW));
  }

  private Contents damaged(String why) {
    return new Contents(facts, setAside, Optional.of(why));
  }

  private void addRow(String table, Map<String, String> row, Map<String, String> customerTags) {
    String tag = String.valueOf(row.remove("tag"));
    String id = row.remove("id");
    if (table.equals("customer")) {
      customerTags.put(id, tag);
    }
    row.computeIfPresent("customer", (column, buyer) -> customerTags.getOrDefault(buyer, "nobody"));
    facts.merge(new Key(table, tag, Key.ROW), "once", (first, second) -> "more than once");
    row.forEach((column, value) -> facts.put(new Key(table, tag, column), value));
  }

  /** Each row's values by column, without the nulls. */
  private static List<Map<String, String>> query(Connection connection, String sql)
      throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<String> columns = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        columns.add(result.getMetaData().getColumnName(i));
      }
      List<Map<String, String>> rows = new ArrayList<>();
      while (result.next()) {
        Map<String, String> row = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
          String value = result.getString(i + 1);
          if (value != null) {
            row.put(columns.get(i), value);
          }
        }
        rows.add(row);
      }
      return rows;
    }
  }
}
