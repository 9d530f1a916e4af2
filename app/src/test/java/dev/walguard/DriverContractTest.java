package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.jdbc.WalGuardDriver;
import dev.walguard.jdbc.WalGuardSqliteDriver;
import dev.walguard.model.Cause;
import dev.walguard.sqlite.engine.SqliteName;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** What programs and tools that were written for sqlite-jdbc rely on. */
class DriverContractTest {
  @RegisterExtension final Rig rig = new Rig();

  @ParameterizedTest
  @ValueSource(strings = {"a folder", "not a database", "read-only and missing", "damaged"})
  void whereThePlainDriverThrowsItsExceptionTheGuardedOneDoesToo(String fault) throws Exception {
    switch (fault) {
      case "a folder" -> Files.createDirectory(rig.db);
      case "not a database" -> Files.writeString(rig.db, "text ".repeat(300));
      case "damaged" -> {
        rig.create("DELETE");
        Damage.zero(rig.db, 2);
      }
      default -> {}
    }
    String options = fault.startsWith("read-only") ? "?open_mode=1" : "";
    // The second guarded attempt meets the halt that the first has left.
    for (String prefix : List.of("jdbc:sqlite:", "jdbc:walguard:", "jdbc:walguard:")) {
      assertThatThrownBy(
              () -> {
                try (Connection connection =
                    DriverManager.getConnection(prefix + rig.db + options)) {
                  run(connection, insertion("one"));
                }
              })
          .as(prefix)
          .isInstanceOf(SQLiteException.class);
    }
  }

  @Test
  void aHaltHasAResultCodeAndAStateOfItsOwn() throws Exception {
    rig.create("DELETE");
    Damage.zero(rig.db, 2);
    Connection connection = rig.guarded("?check=AT_OPEN");

    WalGuardException halt = assertRefused(Cause.CORRUPT, () -> run(connection, insertion("one")));

    assertThat(halt.getResultCode()).isEqualTo(SQLiteErrorCode.SQLITE_CORRUPT);
    assertThat(halt.getErrorCode()).isEqualTo(SQLiteErrorCode.SQLITE_CORRUPT.code);
    assertThat(halt.getSQLState()).isEqualTo(WalGuardException.HALTED);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void unwrappedRowsStillCannotCommitToADeletedWal() throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded();
    ResultSet rows =
        connection
            .createStatement()
            .executeQuery(insertion("late") + " RETURNING key")
            .unwrap(ResultSet.class);
    rig.deleteSidecars();

    assertThat(assertRefused(Cause.DELETED_WAL, rows::close).getSQLState())
        .isEqualTo(WalGuardException.HALTED);
    connection.close();
    assertThat(query(rig.guarded(), "SELECT key FROM notes")).containsExactly("base");
  }

  @Test
  void aReadOnlyAttachCreatesNoSideFolderAndALaterWritableOneIsGuarded() throws Exception {
    rig.create("DELETE");
    Connection connection =
        rig.closeLater(rig.walGuard().dataSource("jdbc:walguard:").getConnection());
    run(connection, "ATTACH '" + SqliteName.uri(rig.db) + "?mode=ro' AS other");
    assertThat(query(connection, "SELECT key FROM other.notes")).containsExactly("base");
    run(connection, "CREATE TABLE main.copy AS SELECT * FROM other.notes; DETACH other");
    assertThat(rig.files().sideFolder()).doesNotExist();

    run(connection, "ATTACH '" + SqliteName.uri(rig.db) + "' AS other");
    assertThat(rig.files().sideFolder()).exists();
  }

  @Test
  void theNamedDriverGuardsSqliteUrlsAndIsNeverRegistered() throws Exception {
    String url = "jdbc:sqlite:" + rig.db;
    try (Connection named = new WalGuardSqliteDriver().connect(url, null);
        Connection found = DriverManager.getConnection(url)) {
      assertThat(named.isWrapperFor(GuardedDatabase.class)).isTrue();
      assertThat(found.isWrapperFor(GuardedDatabase.class)).isFalse();
    }
    assertThat(DriverManager.drivers().filter(WalGuardSqliteDriver.class::isInstance)).isEmpty();
    assertThat(new WalGuardDriver().acceptsURL(url)).isFalse();
    assertThat(new WalGuardSqliteDriver().connect("jdbc:h2:mem:", null)).isNull();
  }

  @Test
  void thePrefixForToolsThatGoByTheUrlOpensTheSameFile() throws Exception {
    rig.create("WAL");
    try (Connection connection =
        DriverManager.getConnection("jdbc:sqlite-walguard:" + rig.db + "?onLoss=heal")) {
      assertThat(connection.unwrap(GuardedDatabase.class).path()).isEqualTo(rig.db);
      assertThat(connection.getMetaData().getURL()).isEqualTo("jdbc:sqlite:" + rig.db);
    }
  }

  @ParameterizedTest
  @EnabledOnOs(OS.LINUX)
  @ValueSource(
      strings = {
        "ATTACH '%s' AS w",
        "DETACH r; ATTACH '%s' || '' AS w",
        "ATTACH '%s' AS w; DETACH r"
      })
  void aFileThatWasAttachedReadOnlyKeepsTheCommitsOfALaterWritableAttach(String attach)
      throws Exception {
    rig.create("WAL");
    try (Connection connection = rig.walGuard().dataSource("jdbc:walguard:").getConnection()) {
      run(connection, "ATTACH '" + SqliteName.uri(rig.db) + "?mode=ro' AS r");
      run(connection, attach.formatted(rig.db));
      run(connection, "INSERT INTO w.notes(key) VALUES ('kept')");
      rig.deleteSidecars();
    }
    assertThat(query(rig.guarded(), "SELECT key FROM notes"))
        .containsExactlyInAnyOrder("base", "kept");
  }
}
