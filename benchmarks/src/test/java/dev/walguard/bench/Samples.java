package dev.walguard.bench;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * The databases that are measured. The usual one has one table, one index, and rows of about 290
 * bytes.
 */
final class Samples {
  private static final int ROWS_A_MEGABYTE = 3400;

  private Samples() {}

  static Path create(Path file, int megabytes) throws SQLException, IOException {
    return create(
        file,
        "CREATE TABLE events(id INTEGER PRIMARY KEY, source TEXT, at REAL, body TEXT);"
            + "INSERT INTO events SELECT i, 'sensor-' || (i * 7919 % 5000), i / 7.0, hex(randomblob(20 + i * 31 % 181))"
            + series(megabytes * ROWS_A_MEGABYTE)
            + "; CREATE INDEX by_source ON events(source, at); PRAGMA journal_mode = WAL");
  }

  static Path withRandomIndexes(Path file) throws SQLException, IOException {
    return create(
        file,
        "CREATE TABLE events(id TEXT, owner, tag, at, body);"
            + "INSERT INTO events SELECT hex(randomblob(16)), hex(randomblob(4)), hex(randomblob(8)), random(), hex(randomblob(60))"
            + series(1_000_000)
            + "; CREATE UNIQUE INDEX by_id ON events(id); CREATE INDEX by_owner ON events(owner, at);"
            + "CREATE INDEX by_tag ON events(tag); CREATE INDEX by_time ON events(at)");
  }

  static Path withoutIndex(Path file) throws SQLException, IOException {
    return create(
        file,
        "CREATE TABLE events(id INTEGER PRIMARY KEY, n, body); INSERT INTO events SELECT i, random(), hex(randomblob(100))"
            + series(2_000_000));
  }

  private static Path create(Path file, String script) throws SQLException, IOException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate("PRAGMA synchronous = OFF; PRAGMA cache_size = -500000;" + script);
    }
    // Otherwise the system would be writing it while it is measured.
    try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
      open.getFD().sync();
    }
    return file;
  }

  /** Damage that takes a salvage, and loses nothing: an interior page of the table is zeroed. */
  static void zeroInteriorPage(Path file) throws SQLException, IOException {
    zero(file, "pagetype = 'internal' AND length(path) > 1 AND ncell > 300 LIMIT 1 OFFSET 1");
  }

  static void zeroLeaf(Path file) throws SQLException, IOException {
    zero(file, "pagetype = 'leaf' LIMIT 1 OFFSET 1000");
  }

  /** Every other page of the table is then an orphan. */
  static void zeroRoot(Path file) throws SQLException, IOException {
    zero(file, "path = '/' LIMIT 1");
  }

  private static void zero(Path file, String which) throws SQLException, IOException {
    long offset;
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
        Statement statement = connection.createStatement();
        ResultSet page =
            statement.executeQuery(
                "SELECT pgoffset FROM dbstat WHERE name = 'events' AND " + which)) {
      offset = page.getLong(1);
    }
    try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
      open.seek(offset);
      open.write(new byte[4096]);
    }
  }

  /** A FROM clause whose column {@code i} counts from 1. */
  static String series(int count) {
    return " FROM (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < "
        + count
        + ") SELECT i FROM n)";
  }
}
