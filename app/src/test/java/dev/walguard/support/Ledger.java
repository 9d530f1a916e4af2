package dev.walguard.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/**
 * A seeded workload with cascades, triggers, overflow pages and a full-text index, together with
 * its oracle. Every transaction advances the one row of the table {@code clock}, so a file says
 * which state of the replay it must equal.
 */
public final class Ledger {
  /** Runs one statement. */
  public interface Client {
    void run(String sql) throws SQLException, IOException;
  }

  private static final String SCHEMA =
      """
      CREATE TABLE clock(n INTEGER); INSERT INTO clock VALUES (0);
      CREATE TABLE accounts(name TEXT PRIMARY KEY, balance INT) WITHOUT ROWID;
      CREATE TABLE entries(
        id INTEGER PRIMARY KEY AUTOINCREMENT, account TEXT REFERENCES accounts ON DELETE CASCADE, note TEXT);
      CREATE INDEX by_account ON entries(account);
      CREATE TABLE audit(what TEXT);
      CREATE TRIGGER audited AFTER DELETE ON accounts BEGIN INSERT INTO audit VALUES (old.name); END;
      CREATE TABLE contacts(id INTEGER PRIMARY KEY, name TEXT UNIQUE);
      CREATE VIRTUAL TABLE search USING fts5(name, content=contacts, content_rowid=id);
      CREATE TRIGGER indexed AFTER INSERT ON contacts BEGIN
        INSERT INTO search(rowid, name) VALUES (new.id, new.name); END;
      CREATE TRIGGER unindexed AFTER DELETE ON contacts BEGIN
        INSERT INTO search(search, rowid, name) VALUES ('delete', old.id, old.name); END;
      INSERT INTO contacts SELECT i, 'contact number ' || i || ' of the ledger' %s;
      INSERT INTO accounts SELECT 'a' || id, 1000 FROM contacts WHERE id <= 20;
      """
          .formatted(Damage.series(600));

  private final Random random;
  private final List<List<String>> transactions = new ArrayList<>();

  public Ledger(long seed) {
    random = new Random(seed);
  }

  /** Creates the database in WAL mode, after running these pragmas. */
  public static void create(Path file, String pragmas) throws SQLException {
    Rig.script(file, pragmas + "; PRAGMA journal_mode = WAL;" + SCHEMA);
  }

  public static Client on(Connection connection) throws SQLException {
    Rig.run(connection, "PRAGMA foreign_keys = ON; PRAGMA synchronous = OFF");
    return sql -> Rig.run(connection, sql);
  }

  public static Client on(SqlClientProcess process) throws IOException {
    process.must("PRAGMA foreign_keys = ON");
    process.must("PRAGMA synchronous = OFF");
    return process::must;
  }

  /** How many transactions have been committed. */
  public int clock() {
    return transactions.size();
  }

  /** The statements of each transaction. A test may change them, to say what it now expects. */
  public List<List<String>> transactions() {
    return transactions;
  }

  public void commit(Client client, String... statements) throws SQLException, IOException {
    List<String> transaction = new ArrayList<>(List.of(statements));
    transaction.add("UPDATE clock SET n = n + 1");
    client.run("BEGIN IMMEDIATE");
    for (String sql : transaction) {
      client.run(sql);
    }
    client.run("COMMIT");
    transactions.add(transaction);
  }

  /** Commits random transactions. None of them touches {@code contacts}. */
  public void work(Client client, int count) throws SQLException, IOException {
    for (int i = 0; i < count; i++) {
      String account = "'a" + (1 + random.nextInt(20)) + "'";
      byte[] note = new byte[List.of(10, 10, 100, 3000).get(random.nextInt(4))];
      random.nextBytes(note);
      commit(
          client,
          "DELETE FROM accounts WHERE name = %s AND %d = 0".formatted(account, random.nextInt(12)),
          "INSERT INTO accounts VALUES (%s, 0) ON CONFLICT DO UPDATE SET balance = balance + %d"
              .formatted(account, 1 + random.nextInt(9)),
          "INSERT INTO entries(account, note) VALUES (%s, '%s')"
              .formatted(account, HexFormat.of().formatHex(note)),
          "DELETE FROM entries WHERE id = " + (1 + random.nextInt(3 * clock() + 1)));
    }
  }

  /**
   * Asserts that a closed file is sound and equals the replay up to its clock, and returns that.
   */
  public int verifiedClock(Path file) throws SQLException {
    try (Connection found = Rig.plain(file);
        Connection replay = DriverManager.getConnection("jdbc:sqlite::memory:")) {
      assertThat(Rig.query(found, "PRAGMA integrity_check")).containsExactly("ok");
      Rig.run(
          found, "BEGIN; INSERT INTO search(search, rank) VALUES ('integrity-check', 1); ROLLBACK");
      int clock = Integer.parseInt(Rig.query(found, "SELECT n FROM clock").get(0));
      Rig.run(replay, "PRAGMA foreign_keys = ON;" + SCHEMA);
      for (List<String> transaction : transactions.subList(0, clock)) {
        Rig.run(replay, String.join(";", transaction));
      }
      assertThat(Dump.of(found)).as("the rows at clock " + clock).isEqualTo(Dump.of(replay));
      return clock;
    }
  }

  public void assertLatest(Path file) throws SQLException {
    assertThat(verifiedClock(file)).as("the clock of " + file).isEqualTo(clock());
  }
}
