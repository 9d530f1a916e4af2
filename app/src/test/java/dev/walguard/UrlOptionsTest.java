package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.domain.guard.JournalPolicy;
import dev.walguard.jdbc.WalGuardDriver;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.support.Damage;
import dev.walguard.support.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.SQLiteException;

/** The settings of {@link OpenOptions} as options of a JDBC URL. */
class UrlOptionsTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void everySettingButThePropertiesIsAUrlOptionOfTheSameName() throws Exception {
    List<String> settings =
        Stream.of(OpenOptions.class.getDeclaredMethods())
            .filter(method -> method.isDefault() && method.getReturnType() != void.class)
            .map(method -> method.getName())
            .toList();

    assertThat(new WalGuardDriver().getPropertyInfo("jdbc:walguard:", new Properties()))
        .extracting(info -> info.name)
        .containsAll(settings);
    assertThat(settings).contains("check", "healOnLoss");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "healOnLoss=true",
        "HEALONLOSS = TRUE",
        "heal_on_loss=true",
        "heal-on-loss=true&journal-mode=wal",
        "check=at_open",
        "check=inBackground&checkInterval=6h",
        "checkInterval=PT30M",
        "fullCheckLimit=1.5G",
        "repairAtOpen=true",
        "deadline=250ms",
        "readers=2&sharedTransactions=true",
        "readOnly=false",
        "journalMode=automatic"
      })
  void anOptionIsNoPartOfTheFilesName(String options) throws Exception {
    try (Connection connection = rig.guarded("?" + options)) {
      run(connection, Rig.SCHEMA + ";" + insertion("one"));
    }
    assertThat(rig.snapshot()).containsOnlyKeys("app.db", "app.db.walguard");
    assertThat(keys(rig.db)).containsExactly("one");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "healOnLoss=yes",
        "check=always",
        "checkInterval=0s",
        "checkInterval=30",
        "deadline=-PT1S",
        "fullCheckLimit=big",
        "readers=0",
        "journalMode=TRUNCATE",
        "readOnly="
      })
  void aWrongValueIsNamedAndCreatesNothing(String option) {
    assertThatThrownBy(() -> rig.guarded("?" + option))
        .isInstanceOf(SQLException.class)
        .hasMessageStartingWith(option + " is not supported. It takes ");
    assertThat(rig.folder).isEmptyDirectory();
  }

  @Test
  void aPropertyOverridesTheUrl() throws Exception {
    Properties properties = new Properties();
    properties.setProperty("deadline", "7s");
    try (Connection connection =
        DriverManager.getConnection("jdbc:walguard:" + rig.db + "?deadline=1s", properties)) {
      assertThat(query(connection, "PRAGMA busy_timeout")).containsExactly("7000");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "false, '', delete",
    "false, AUTOMATIC, wal",
    "true, AUTOMATIC, delete",
    "true, WAL, wal",
    "false, DELETE, delete"
  })
  void theJournalModeIsChosenAsForTheApi(boolean exists, String wanted, String expected)
      throws Exception {
    if (exists) {
      rig.create("DELETE");
    }
    Connection connection = rig.guarded(wanted.isEmpty() ? "" : "?journalMode=" + wanted);
    boolean avoidsWal =
        wanted.equals("AUTOMATIC")
            && JournalPolicy.hasWalResetBug(query(connection, "SELECT sqlite_version()").get(0));
    assertThat(query(connection, "PRAGMA journal_mode"))
        .containsExactly(avoidsWal ? "delete" : expected);
  }

  @Test
  void twoJournalModesAreRefused() {
    assertThatThrownBy(() -> rig.guarded("?journalMode=WAL&journal_mode=DELETE"))
        .hasMessageContaining("not both");
  }

  @Test
  void readOnlyWritesAndCreatesNothing() throws Exception {
    assertThatThrownBy(() -> rig.guarded("?readOnly=true")).isInstanceOf(SQLiteException.class);
    assertThat(rig.folder).isEmptyDirectory();
    rig.create("DELETE");
    Connection connection = rig.guarded("?readOnly=true");
    assertThatThrownBy(() -> run(connection, insertion("no")))
        .hasMessageContaining("SQLITE_READONLY");
    assertThat(rig.files().sideFolder()).doesNotExist();
  }

  @Test
  void theCheckAtOpenRunsOnceForAPoolAndHaltsWritesToADamagedFile() throws Exception {
    damageTheIndex();
    DataSource source = rig.walGuard().dataSource("jdbc:walguard:" + rig.db + "?check=AT_OPEN");
    rig.closeLater(source.getConnection());
    Connection second = rig.closeLater(source.getConnection());

    assertThat(rig.eventTypes()).containsOnlyOnce(Event.Type.DAMAGE_FOUND);
    assertRefused(Cause.CORRUPT, () -> run(second, "CREATE TABLE unrelated(a)"));
  }

  @Test
  void repairAtOpenMendsTheFileBeforeTheFirstStatement() throws Exception {
    damageTheIndex();
    try (Connection connection = rig.guarded("?repairAtOpen=true")) {
      run(connection, insertion("later"));
    }
    assertThat(keys(rig.db)).containsExactly("base", "later");
  }

  @Test
  @Timeout(60)
  void theBackgroundCheckFindsDamageAndEndsWithTheLastConnection() throws Exception {
    damageTheIndex();
    CompletableFuture<Thread> checker = new CompletableFuture<>();
    WalGuard walGuard =
        rig.builder()
            .listener(
                event -> {
                  if (event.type() == Event.Type.DAMAGE_FOUND) {
                    checker.complete(Thread.currentThread());
                  }
                })
            .build();
    DataSource source = walGuard.dataSource("jdbc:walguard:" + rig.db + "?check=IN_BACKGROUND");
    try (Connection kept = source.getConnection()) {
      checker.get();
      source.getConnection().close();
      assertRefused(Cause.CORRUPT, () -> run(kept, "CREATE TABLE unrelated(a)"));
      assertThat(checker.get().isAlive()).isTrue();
    }
    checker.get().join();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void healOnLossHealsAtAStatementAndWhenTheStateIsRead() throws Exception {
    rig.create("WAL");
    Connection connection = rig.guarded("?healOnLoss=true");
    run(connection, insertion("one"));
    rig.deleteSidecars();
    run(connection, insertion("two"));
    rig.deleteSidecars();

    assertThat(connection.unwrap(GuardedDatabase.class).state().writable()).isTrue();
    assertThat(rig.outsider().must("SELECT key FROM notes ORDER BY rowid"))
        .isEqualTo("base one two");
  }

  @ParameterizedTest
  @EnabledOnOs(OS.LINUX)
  @CsvSource({
    "app.db?healOnLoss=true, ?healOnLoss=true",
    "app.db?on_loss=heal, ?on_loss=heal",
    "app.db?readers=2&check=NEVER, ?foreign_keys=on&check=AT_OPEN&onLoss=heal"
  })
  void aFileThatWasNamedWithAnOptionIsNotPassedOver(String name, String options) throws Exception {
    Path misnamed = rig.folder.resolve(name);
    Rig.script(misnamed, Rig.SCHEMA + ";" + insertion("mine"));

    assertThatThrownBy(() -> rig.guarded(options))
        .isInstanceOf(WalGuardException.class)
        .hasMessageContaining(misnamed + " exists");
    assertThat(rig.snapshot()).containsOnlyKeys(name);

    Files.move(misnamed, rig.db);
    assertThat(query(rig.guarded(options), "SELECT key FROM notes")).containsExactly("mine");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theAdviceForAMisnamedFileDoesNotOverwriteTheDatabaseBesideIt() throws Exception {
    rig.create("DELETE");
    Rig.script(rig.folder.resolve("app.db?readers=2"), Rig.SCHEMA);

    assertThatThrownBy(() -> rig.guarded("?readers=2"))
        .hasMessageContaining("That file exists too")
        .hasMessageNotContaining("rename");
  }

  @Test
  void aDamagedDatabaseIsReportedAsHaltedWhileNoConnectionIsOpen() throws Exception {
    damageTheIndex();
    GuardedDatabase db;
    try (Connection connection = rig.guarded("?check=AT_OPEN")) {
      db = connection.unwrap(GuardedDatabase.class);
    }
    assertThat(db.state().halt()).contains(Cause.CORRUPT);
    db.repair(RepairOptions.defaults());
    assertThat(db.state().writable()).isTrue();
  }

  @Test
  @Timeout(60)
  void aConnectionThatOpensDuringARepairChecksTheRepairedFile() throws Exception {
    damageTheIndex();
    DataSource source = rig.walGuard().dataSource("jdbc:walguard:" + rig.db + "?check=AT_OPEN");
    FutureTask<Connection> opening = new FutureTask<>(source::getConnection);
    Thread opener = new Thread(opening);
    Progress openMeanwhile =
        (stage, done, total) -> {
          if (opener.getState() == Thread.State.NEW) {
            opener.start();
            while (Stream.of(opener.getStackTrace())
                .noneMatch(frame -> frame.getMethodName().equals("awaitReopening"))) {
              Thread.yield();
            }
          }
        };

    source
        .getConnection()
        .unwrap(GuardedDatabase.class)
        .repair(RepairOptions.builder().progress(openMeanwhile).build());

    try (Connection connection = opening.get()) {
      run(connection, insertion("later"));
    }
    assertThat(keys(rig.db)).containsExactly("base", "later");
  }

  private void damageTheIndex() throws Exception {
    rig.create("WAL");
    Damage.zero(rig.db, Damage.pages(rig.db, "sqlite_autoindex_notes_1", "leaf").get(0));
  }
}
