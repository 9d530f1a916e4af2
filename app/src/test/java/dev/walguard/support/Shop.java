package dev.walguard.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.ports.fs.DatabaseFiles;
import dev.walguard.sqlite.engine.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A database with a real schema, and its whole content as something to compare. */
public final class Shop {
  public static final int ORDERS = 900;
  public static final String SCHEMA =
      """
      CREATE TABLE customers(code TEXT PRIMARY KEY COLLATE NOCASE, name TEXT NOT NULL) WITHOUT ROWID;
      CREATE TABLE orders(id INTEGER PRIMARY KEY AUTOINCREMENT, customer TEXT REFERENCES customers, total REAL, note TEXT);
      CREATE INDEX by_customer ON orders(customer, total);
      CREATE TABLE "odd ""name""; --"(line, "order" REFERENCES orders);
      CREATE VIRTUAL TABLE search USING fts5(note, content = orders, content_rowid = id);
      CREATE TRIGGER indexed AFTER INSERT ON orders BEGIN INSERT INTO search(rowid, note) VALUES (new.id, new.note); END;
      CREATE VIEW large AS SELECT * FROM orders WHERE total > 100;
      """;

  private Shop() {}

  /** {@code pragmas} come before the first table. */
  public static void create(Path file, String pragmas) throws SQLException {
    Rig.script(
        file,
        pragmas
            + "; PRAGMA synchronous = OFF; PRAGMA user_version = 7; PRAGMA application_id = 99;"
            + SCHEMA
            + "INSERT INTO customers SELECT 'c' || i, printf('%050d', i)"
            + Damage.series(300)
            + "; INSERT INTO orders(customer, total, note) SELECT 'c' || (i % 300 + 1), i / 4.0, 'word' || i || printf('%*d', iif(i % 100 = 0, 15000, 90), i)"
            + Damage.series(ORDERS + 5)
            + "; DELETE FROM orders WHERE id > "
            + ORDERS
            + "; INSERT INTO search(search) VALUES ('rebuild')"
            + "; INSERT INTO \"odd \"\"name\"\"; --\"(rowid, line, \"order\") SELECT i * 3, CAST(x'ff41' AS TEXT), i"
            + Damage.series(ORDERS));
  }

  /** Every row of every ordinary table, with its rowid, bytes and storage classes. */
  public static Set<String> rows(Path file) throws SQLException {
    Set<String> rows = new TreeSet<>();
    try (Connection connection = Rig.plain(file)) {
      for (String table :
          Rig.query(
              connection,
              "SELECT wr || name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'walguard_*' AND name <> 'sqlite_schema'")) {
        String name = table.substring(1);
        String values =
            Rig.query(connection, "SELECT name FROM pragma_table_xinfo('" + name + "')").stream()
                .map(
                    column ->
                        " || ' ' || typeof(%1$s) || iif(typeof(%1$s) = 'real', quote(%1$s), hex(%1$s))"
                            .formatted(Sql.name(column)))
                .collect(Collectors.joining());
        List<String> found =
            Rig.query(
                connection,
                "SELECT "
                    + (table.startsWith("1") ? "''" : "_rowid_")
                    + values
                    + " FROM "
                    + Sql.name(name)
                    + " NOT INDEXED");
        assertThat(new HashSet<>(found)).as("distinct rows of " + name).hasSize(found.size());
        found.forEach(row -> rows.add(name + " " + row));
      }
    }
    return rows;
  }

  /** The rows, the schema and the header's settings of a database that must be sound. */
  public static Set<String> content(Path file) throws SQLException {
    Set<String> content = rows(file);
    try (Connection connection = Rig.plain(file)) {
      assertThat(Rig.query(connection, "PRAGMA integrity_check")).containsExactly("ok");
      content.addAll(
          Rig.query(
              connection,
              "SELECT 'schema ' || name || coalesce(sql, '') FROM sqlite_master WHERE name NOT GLOB 'walguard_*'"));
      for (String pragma :
          List.of(
              "journal_mode",
              "page_size",
              "encoding",
              "auto_vacuum",
              "user_version",
              "application_id")) {
        content.add(pragma + Rig.query(connection, "PRAGMA " + pragma));
      }
    }
    return content;
  }

  public static void editSchema(Path file, String sql) throws SQLException {
    Rig.script(file, "PRAGMA writable_schema = ON;" + sql);
  }

  /** Lossless damage that takes a rebuild. */
  public static void zeroAnIndexLeaf(Path file) throws SQLException, IOException {
    Damage.zero(file, Damage.pages(file, "by_customer", "leaf").get(1));
  }

  /** Runs SQL, and leaves the files as a crash right after it would. */
  public static void crashAfter(Path file, String sql) throws SQLException, IOException {
    DatabaseFiles db = new DatabaseFiles(file);
    Map<Path, byte[]> images = new HashMap<>();
    try (Connection connection = Rig.plain(file)) {
      Rig.run(connection, "PRAGMA wal_autocheckpoint = 0;" + sql);
      for (Path part : Stream.of(file, db.wal(), db.journal()).filter(Files::exists).toList()) {
        images.put(part, Files.readAllBytes(part));
      }
    }
    for (Map.Entry<Path, byte[]> image : images.entrySet()) {
      Files.write(image.getKey(), image.getValue());
    }
  }
}
