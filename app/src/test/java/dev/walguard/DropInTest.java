package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.zaxxer.hikari.HikariDataSource;
import dev.walguard.jdbc.WalGuardDataSource;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.support.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

class DropInTest {
  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ":memory:",
        "file::memory:",
        "file:name?mode=memory&cache=shared",
        ":memory:?onLoss=halt&foreign_keys=true"
      })
  void databasesInMemoryWork(String name) throws Exception {
    try (Connection connection = DriverManager.getConnection("jdbc:walguard:" + name)) {
      run(connection, Rig.SCHEMA + ";" + insertion("one"));
      assertThat(query(connection, "SELECT key FROM notes")).containsExactly("one");
      assertThat(connection.isWrapperFor(GuardedDatabase.class)).isFalse();
    }
  }

  @ParameterizedTest
  @EnabledOnOs(OS.LINUX)
  @CsvSource({
    "a b.db,false",
    "100%20 #1.db,false",
    "данные 数据 🗄.db,false",
    "100%20 #1?.db,true",
    "données.db,true"
  })
  void anyNameIsGuardedUnderThatName(String name, boolean asUri) throws Exception {
    rig.db = rig.folder.resolve(name);
    String url =
        "jdbc:walguard:" + (asUri ? rig.db.toUri() : rig.db) + "?journal_mode=wal&onLoss=halt";
    Connection connection = rig.closeLater(DriverManager.getConnection(url));
    run(connection, Rig.SCHEMA + ";" + insertion("one"));
    rig.deleteSidecars();
    assertRefused(Cause.DELETED_WAL, () -> run(connection, insertion("late")));
    assertThat(rig.capturedKeys(rig.db)).containsExactly("one");
  }

  @Test
  void propertiesErrorsKeysAndTheJournalModeAreSqliteJdbcsOwn() throws Exception {
    WalGuardDataSource source =
        new WalGuardDataSource("jdbc:walguard:" + rig.db + "?cache_size=1234");
    source.setEnforceForeignKeys(true);
    try (Connection connection = source.getConnection();
        Statement statement = connection.createStatement()) {
      assertThat(query(connection, "PRAGMA cache_size")).containsExactly("1234");
      assertThat(query(connection, "PRAGMA journal_mode")).containsExactly("delete");
      assertThat(
              statement.executeUpdate(
                  "CREATE TABLE a(id INTEGER PRIMARY KEY); CREATE TABLE b(a REFERENCES a); INSERT INTO a VALUES (1), (2); INSERT INTO a VALUES (7)"))
          .isEqualTo(3);
      statement.executeUpdate("INSERT INTO a DEFAULT VALUES");
      assertThat(statement.getGeneratedKeys().getLong(1)).isEqualTo(8);
      SQLiteException error =
          catchThrowableOfType(
              SQLiteException.class, () -> statement.execute("INSERT INTO b VALUES (9)"));
      assertThat(error.getResultCode()).isEqualTo(SQLiteErrorCode.SQLITE_CONSTRAINT_FOREIGNKEY);
      assertThat(connection.unwrap(SQLiteConnection.class).libversion()).startsWith("3.");
    }
  }

  @Test
  void batchesReportTheirCountsAndTheEntryThatFailed() throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    PreparedStatement prepared = connection.prepareStatement("INSERT INTO notes VALUES (?, ?)");
    for (int round = 0; round < 2; round++) {
      for (String key : List.of("a", "b", "c")) {
        prepared.setString(1, key + round);
        prepared.setString(2, key);
        prepared.addBatch();
      }
      assertThat(prepared.executeBatch()).containsExactly(1, 1, 1);
    }
    Statement statement = connection.createStatement();
    statement.addBatch("DELETE FROM notes WHERE body = 'a'");
    statement.addBatch(insertion("base"));
    BatchUpdateException error =
        catchThrowableOfType(BatchUpdateException.class, statement::executeBatch);
    assertThat(error.getMessage()).startsWith("batch entry 1: [SQLITE_CONSTRAINT");
    assertThat(error.getUpdateCounts()).startsWith(2);
    assertThat(query(connection, "SELECT key FROM notes ORDER BY rowid"))
        .containsExactly("base", "b0", "c0", "b1", "c1");
  }

  @Test
  void returningCommitsHoweverItsRowsAreLeft() throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    assertThat(query(connection, insertion("read") + " RETURNING key")).containsExactly("read");
    connection.createStatement().executeQuery(insertion("closed") + " RETURNING key").close();
    connection.prepareStatement(insertion("abandoned") + " RETURNING key").execute();
    connection.close();
    assertThat(keys(rig.db)).containsExactly("base", "read", "closed", "abandoned");
  }

  @Test
  void leavingWalAndExclusiveLockingWork() throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    run(
        connection,
        "PRAGMA locking_mode = EXCLUSIVE;"
            + insertion("exclusive")
            + "; PRAGMA locking_mode = NORMAL;"
            + insertion("normal"));
    assertThat(query(connection, "PRAGMA journal_mode = DELETE")).containsExactly("delete");
    run(
        connection,
        insertion("journal") + "; PRAGMA journal_mode = WAL;" + insertion("wal") + "; VACUUM");
    connection.close();
    for (String option : List.of("locking_mode=exclusive", "journal_mode=truncate")) {
      try (Connection reopened = rig.guarded("?" + option)) {
        run(reopened, insertion(option));
      }
    }
    assertThat(keys(rig.db)).hasSize(7);
    assertThat(rig.events).isEmpty();
  }

  @Test
  void aLargeVacuumIsCheckpointedAsItIsWithoutTheGuard() throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    run(
        connection,
        "CREATE TABLE junk AS SELECT zeroblob(500000); DROP TABLE junk; PRAGMA wal_checkpoint; PRAGMA wal_autocheckpoint = 2; VACUUM");
    assertThat(Files.size(rig.db)).isLessThan(100_000);
    assertThat(query(connection, "PRAGMA wal_autocheckpoint")).containsExactly("2");
  }

  @Test
  void anOnLossThatIsNotSupportedIsNamed() {
    assertThatThrownBy(() -> rig.guarded("?onLoss=shrug")).hasMessageContaining("onLoss=shrug");
    assertThat(rig.folder).isEmptyDirectory();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void flywayMigratesAndJdbiWritesThroughHikariUntilTheWalIsLost() throws Exception {
    Path migrations = Files.createDirectory(rig.root.resolve("migrations"));
    Files.writeString(
        migrations.resolve("V1__notes.sql"),
        Rig.SCHEMA + "; CREATE TRIGGER t AFTER DELETE ON notes BEGIN SELECT 1; END;");
    HikariDataSource pool = rig.closeLater(new HikariDataSource());
    pool.setJdbcUrl("jdbc:walguard:" + rig.db + "?journal_mode=wal");
    pool.setMaximumPoolSize(3);
    assertThat(
            Flyway.configure()
                .dataSource(pool)
                .locations("filesystem:" + migrations)
                .load()
                .migrate()
                .migrationsExecuted)
        .isOne();
    Jdbi jdbi = Jdbi.create(pool);
    jdbi.useTransaction(
        handle ->
            handle.prepareBatch("INSERT INTO notes VALUES (?, '')").add("a").add("b").execute());
    GuardedDatabase guard;
    try (Connection connection = pool.getConnection()) {
      guard = rig.closeLater(connection.unwrap(GuardedDatabase.class));
    }
    guard.addListener(rig.events::add);
    guard.execute(tx -> run(tx, insertion("c")));
    assertThat(guard.state().writable()).isTrue();

    rig.deleteSidecars();

    Throwable error =
        catchThrowableOfType(
            RuntimeException.class,
            () -> jdbi.useTransaction(handle -> handle.execute(insertion("late"))));
    assertThat(WalGuard.classify(error).cause()).isEqualTo(Cause.DELETED_WAL);
    assertThat(guard.state().halt()).contains(Cause.DELETED_WAL);
    assertThat(rig.eventTypes()).contains(Event.Type.HALTED);
    pool.close();
    assertThat(rig.capturedKeys(rig.db)).containsExactly("a", "b", "c");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFileCanBeSwappedUnderReadersThatHaveNoWal() throws Exception {
    rig.create("DELETE");
    Path next = Files.copy(rig.db, rig.root.resolve("next"));
    Rig.script(next, insertion("new"));
    Connection old = rig.guarded("?open_mode=1");
    Files.move(next, rig.db, StandardCopyOption.REPLACE_EXISTING);
    assertThat(query(rig.guarded("?open_mode=1"), "SELECT count(*) FROM notes"))
        .containsExactly("2");
    assertThat(query(old, "SELECT count(*) FROM notes")).containsExactly("1");
  }

  @Test
  void generatedKeysAreThoseOfThePlainDriverEvenAfterAnotherInsert() throws Exception {
    List<List<Object>> answers = new ArrayList<>();
    for (Connection connection :
        List.of(rig.closeLater(Rig.plain(rig.root.resolve("plain.db"))), rig.guarded())) {
      run(connection, "CREATE TABLE t(id INTEGER PRIMARY KEY)");
      PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?)");
      List<Object> seen = new ArrayList<>(List.of(insert.getGeneratedKeys().next()));
      for (long id : new long[] {7, Long.MIN_VALUE, Long.MAX_VALUE - 1}) {
        insert.setLong(1, id);
        insert.executeUpdate();
        run(connection, "INSERT INTO t VALUES (" + (id + 1) + ")");
        ResultSet keys = insert.getGeneratedKeys();
        seen.addAll(
            List.of(
                keys.next(),
                keys.getObject(1),
                keys.getMetaData().getColumnLabel(1),
                keys == insert.getGeneratedKeys()));
      }
      ResultSet last = insert.getGeneratedKeys();
      insert.close();
      seen.add(last.isClosed());
      answers.add(seen);
    }
    assertThat(answers.get(1)).isEqualTo(answers.get(0)).contains(7);
  }
}
