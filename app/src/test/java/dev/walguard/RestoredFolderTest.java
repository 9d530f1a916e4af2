package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.support.Accounts;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A backup of the files is copied back in place while a guarded process has the database open. */
@EnabledOnOs(OS.LINUX)
class RestoredFolderTest {
  @RegisterExtension final Rig rig = new Rig();

  private Path backup;

  @BeforeEach
  void create() throws Exception {
    Accounts.create(rig.db, "WAL");
    backup = Files.createDirectory(rig.root.resolve("backup"));
  }

  private static void copy(Path from, String names, Path to) throws IOException {
    Rig.shell(
        "sh", "-c", "cd \"$0\" && cp -p " + names + " \"$1\"", from.toString(), to.toString());
  }

  private void assertRestoredAfterClosing(Connection connection, List<String> rows)
      throws Exception {
    assertRefused(Cause.REPLACED, () -> run(connection, Accounts.LATE_CHANGE));
    connection.close();
    assertThat(Accounts.rows(rig.db)).isEqualTo(rows);
    rig.guarded().close();
    assertThat(Accounts.rows(rig.db)).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource({
    "NORMAL,app.db app.db-*,nothing",
    "NORMAL,app.db app.db-*,commit",
    "NORMAL,app.db app.db-*,restart",
    "NORMAL,app.db app.db-*,rename",
    "NORMAL,app.db app.db-wal,nothing",
    "NORMAL,app.db app.db-wal,commit",
    "NORMAL,app.db app.db-wal,restart",
    "EXCLUSIVE,app.db app.db-wal,nothing",
    "EXCLUSIVE,app.db app.db-wal,commit",
    "EXCLUSIVE,app.db app.db-wal,restart"
  })
  void theBackupKeepsTheCommitsInItsWal(String lockingMode, String names, String since)
      throws Exception {
    Connection connection = Accounts.change(rig.guarded("?locking_mode=" + lockingMode));
    copy(rig.folder, names, backup);
    if (since.equals("restart")) {
      query(connection, "PRAGMA wal_checkpoint(TRUNCATE)");
    }
    if (!since.equals("nothing")) {
      run(connection, Accounts.LATE_CHANGE);
    }
    if (since.equals("rename")) {
      Accounts.create(rig.root.resolve("other.db"), "WAL");
      Files.move(rig.root.resolve("other.db"), rig.db, StandardCopyOption.ATOMIC_MOVE);
    }

    copy(backup, names, rig.folder);

    assertRestoredAfterClosing(connection, Accounts.expected());
  }

  @Test
  void aWalThatAnotherProgramHasStartedAgainIsNotLeftBesideARestoredMainFile() throws Exception {
    copy(rig.folder, "app.db", backup);
    Connection connection = Accounts.change(rig.guarded());
    SqlClientProcess plain = rig.outsider();
    plain.must("PRAGMA wal_checkpoint(TRUNCATE)");
    plain.must(Accounts.LATE_CHANGE);
    plain.must("close");

    copy(backup, "app.db", rig.folder);

    assertRestoredAfterClosing(connection, Accounts.expectedAfter(0));
  }

  @Test
  void anOlderCopyOfTheDeletedWalDoesNotPreventAHeal() throws Exception {
    Connection connection = Accounts.change(rig.guarded());
    copy(rig.folder, "app.db-wal", backup);
    run(connection, Accounts.LATE_CHANGE);
    rig.deleteSidecars();
    copy(backup, "app.db-wal", rig.folder);

    connection.unwrap(GuardedDatabase.class).heal();
    connection.close();

    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expected(Accounts.LATE_CHANGE));
  }
}
