package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClient;
import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.RescueReport;
import dev.walguard.support.Accounts;
import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Jvm;
import dev.walguard.support.PrintedAdvice;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A {@code -wal} or {@code -shm} keeps its path and loses its content. */
@EnabledOnOs(OS.LINUX)
class DamagedWalTest {
  private static final int WAL_HEADER = 32;
  private static final int FRAME = 24 + 4096;

  /** What is done to the WAL in place. */
  enum Harm {
    EMPTIED,
    HALVED,
    ZEROED,
    ZEROED_IN_THE_MIDDLE,
    ZEROED_AT_THE_END;

    void doTo(Path wal) throws IOException {
      long size = Files.size(wal);
      try (RandomAccessFile file = new RandomAccessFile(wal.toFile(), "rw")) {
        switch (this) {
          case EMPTIED -> file.setLength(0);
          case HALVED -> file.setLength(size / 2);
          case ZEROED_AT_THE_END -> Damage.write(wal, size - 4096, new byte[4096]);
          case ZEROED -> file.write(new byte[(int) size]);
          case ZEROED_IN_THE_MIDDLE ->
              Damage.write(wal, WAL_HEADER + size / FRAME / 3 * FRAME + 24, new byte[4096]);
        }
      }
    }
  }

  @RegisterExtension final Rig rig = new Rig();

  @BeforeEach
  void create() throws SQLException {
    Accounts.create(rig.db, "WAL");
  }

  private void assertRescueKeepsTheCommitsBefore(Harm harm) throws Exception {
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expectedAfter(0));
    rig.rescue();
    int kept = Accounts.everyCommittedState().indexOf(Accounts.rows(rig.db));
    if (harm == Harm.EMPTIED || harm == Harm.ZEROED) {
      assertThat(kept).isZero();
    } else {
      assertThat(kept).isBetween(1, Accounts.CHANGES.size() - 1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void theNextWriteIsRefusedAndOlderRowsAreSafe(Harm harm) throws Exception {
    Connection connection = Accounts.change(rig.guarded());
    // Damage that cannot be told from the last commit is left to a check with a time budget.
    assertThat(connection.unwrap(GuardedDatabase.class).state().writable()).isTrue();
    harm.doTo(rig.files().wal());
    Files.setLastModifiedTime(rig.files().wal(), FileTime.from(Instant.now().plusSeconds(1)));

    assertRefused(Cause.DELETED_WAL, () -> run(connection, Accounts.LATE_CHANGE));
    assertRefused(Cause.DELETED_WAL, () -> query(connection, "PRAGMA wal_checkpoint"));
    connection.close();

    assertRescueKeepsTheCommitsBefore(harm);
  }

  @Test
  void aWalThatIsHalvedAndThenDeletedIsNotCalledWhole() throws Exception {
    Connection connection = Accounts.change(rig.guarded());
    Harm.HALVED.doTo(rig.files().wal());
    rig.deleteSidecars();

    assertThat(
            (Throwable)
                assertRefused(Cause.DELETED_WAL, () -> run(connection, Accounts.LATE_CHANGE)))
        .hasMessageContaining("may be lost");
    connection.close();
    assertThat(rig.rescue().outcome()).isEqualTo(RescueReport.Outcome.DONE_WITH_DOUBT);
    assertThat(Accounts.everyCommittedState().indexOf(Accounts.rows(rig.db)))
        .isBetween(1, Accounts.CHANGES.size() - 1);
  }

  @ParameterizedTest
  @MethodSource("everyHarmInBothLockingModes")
  void closingLeavesACommittedState(Harm harm, String lockingMode) throws Exception {
    Connection connection = Accounts.change(rig.guarded("?locking_mode=" + lockingMode));

    harm.doTo(rig.files().wal());
    connection.close();

    assertThat(rig.eventTypes()).contains(Event.Type.HALTED);
    assertRescueKeepsTheCommitsBefore(harm);
  }

  static Stream<Arguments> everyHarmInBothLockingModes() {
    return Stream.of(Harm.values())
        .flatMap(harm -> Stream.of(Arguments.of(harm, "NORMAL"), Arguments.of(harm, "EXCLUSIVE")));
  }

  @ParameterizedTest
  @EnumSource
  void aWriteInExclusiveLockingModeIsNotAcknowledged(Harm harm) throws Exception {
    Connection connection = Accounts.change(rig.guarded("?locking_mode=EXCLUSIVE"));
    harm.doTo(rig.files().wal());

    assertRefused(Cause.DELETED_WAL, () -> run(connection, Accounts.LATE_CHANGE));
    connection.close();

    assertRescueKeepsTheCommitsBefore(harm);
  }

  @Test
  void theIndexThatACrashLeftDoesNotHideDamageInExclusiveLockingMode() throws Exception {
    SqlClientProcess crashed = rig.outsider();
    crashed.must("PRAGMA user_version = 1");
    crashed.close();
    Connection connection = Accounts.change(rig.guarded("?locking_mode=EXCLUSIVE"));
    Harm.HALVED.doTo(rig.files().wal());

    connection.close();

    assertRescueKeepsTheCommitsBefore(Harm.HALVED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"NORMAL", "EXCLUSIVE"})
  void aTruncationDuringAStatementIsNoticedAlthoughItsCommitExtendsTheWal(String lockingMode)
      throws Exception {
    Connection connection = Accounts.change(rig.guarded("?locking_mode=" + lockingMode));
    Rig.define(
        connection,
        "truncate_wal",
        () -> {
          Harm.HALVED.doTo(rig.files().wal());
          return "late";
        });

    assertRefused(
        Cause.DELETED_WAL,
        () -> run(connection, "UPDATE accounts SET note = truncate_wal() WHERE id = 1"));
    connection.close();

    assertRescueKeepsTheCommitsBefore(Harm.HALVED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "?locking_mode=EXCLUSIVE", "?journal_size_limit=0&locking_mode=EXCLUSIVE"})
  void maintenanceAndChangesOfModeHaltNothing(String options) throws Exception {
    List<String> steps =
        List.of(
            "PRAGMA wal_checkpoint",
            "PRAGMA wal_checkpoint(RESTART)",
            "PRAGMA wal_checkpoint(TRUNCATE)",
            "VACUUM",
            "PRAGMA journal_size_limit = 0",
            "PRAGMA journal_size_limit = -1",
            "PRAGMA wal_autocheckpoint = 5",
            "PRAGMA wal_autocheckpoint = 0",
            "PRAGMA journal_mode = DELETE; PRAGMA journal_mode = WAL",
            "PRAGMA journal_mode = PERSIST; PRAGMA journal_mode = WAL",
            "PRAGMA locking_mode = EXCLUSIVE",
            "PRAGMA locking_mode = NORMAL",
            "BEGIN IMMEDIATE; COMMIT",
            "BEGIN; DELETE FROM accounts WHERE id % 2; ROLLBACK");
    Random random = new Random(13);
    int changes = 0;
    try (Connection connection = rig.guarded(options);
        Statement statement = connection.createStatement()) {
      run(connection, "PRAGMA synchronous = OFF; PRAGMA cache_size = 1");
      for (int round = 0; round < 400; round++) {
        for (String sql : steps.get(random.nextInt(steps.size())).split(";", -1)) {
          statement.execute(sql);
        }
        if (random.nextBoolean()) {
          statement.execute(Accounts.LATE_CHANGE);
          changes++;
        }
      }
    }

    assertThat(rig.events).isEmpty();
    String[] all = Collections.nCopies(changes, Accounts.LATE_CHANGE).toArray(String[]::new);
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expectedAfter(0, all));
  }

  @ParameterizedTest
  @ValueSource(strings = {"PRAGMA journal_mode = DELETE", "PRAGMA journal_mode = WAL"})
  void aCheckpointedWalLeavesNoLinksInExclusiveLockingMode(String last) throws Exception {
    try (Connection connection = Accounts.change(rig.guarded("?locking_mode=EXCLUSIVE"))) {
      run(connection, "DELETE FROM accounts WHERE id > 10; VACUUM");
      query(connection, last);
    }

    assertThat(rig.links()).isEmpty();
  }

  @Test
  void aPlainProgramThatClosesLaterCannotCheckpointItEither() throws Exception {
    SqlClientProcess plain = Accounts.change(rig.outsider());
    Connection connection = rig.guarded();
    Harm.ZEROED.doTo(rig.files().wal());
    connection.close();
    plain.ask("close");

    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expectedAfter(0));
  }

  @Test
  void theCommandInTheRefusalReportsTheLossAndTheApplicationStartsAgain() throws Exception {
    Connection connection = Accounts.change(rig.guarded());
    Harm.HALVED.doTo(rig.files().wal());
    String message =
        assertRefused(Cause.DELETED_WAL, () -> run(connection, Accounts.LATE_CHANGE)).getMessage();
    connection.close();

    Cli rescue = PrintedAdvice.follow(rig, message);

    assertThat(rescue.status()).as(rescue.toString()).isEqualTo(1);
    rig.guarded().close();
    assertThat(Accounts.everyCommittedState().indexOf(Accounts.rows(rig.db))).isPositive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"write", "read", "close"})
  void commitsSurviveATruncatedShmEvenIfTheProcessCrashes(String next) throws Exception {
    SqlClientProcess application =
        rig.start(
            Jvm.launch(
                rig.root,
                SqlClient.class,
                "-XX:-CreateCoredumpOnCrash",
                "-XX:+SuppressFatalErrorMessage"));
    application.must("jdbc:walguard:" + rig.db);
    Accounts.change(application);
    Rig.shell("truncate", "-s", "0", rig.files().shm().toString());

    switch (next) {
      case "write" -> {
        assertThat(application.ask(Accounts.LATE_CHANGE)).contains("[deleted_wal]", "restart");
        application.must("close");
      }
      case "close" -> application.must("close");
      default -> application.tell("SELECT count(*) FROM accounts");
    }
    application.exit();

    try (Connection restarted = rig.guarded()) {
      run(restarted, Accounts.LATE_CHANGE);
    }
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expected(Accounts.LATE_CHANGE));
  }

  @Test
  void anOpenSavesTheCommitsBehindDamageBeforeSqliteDiscardsThem() throws Exception {
    Accounts.change(rig.outsider()).close();
    Harm.ZEROED_IN_THE_MIDDLE.doTo(rig.files().wal());
    byte[] wal = Files.readAllBytes(rig.files().wal());

    rig.guarded().close();

    Event saved =
        rig.events.stream()
            .filter(event -> event.type() == Event.Type.CAPTURED)
            .findFirst()
            .orElseThrow();
    assertThat(saved.location().orElseThrow().resolve("wal")).hasBinaryContent(wal);
    assertThat(Accounts.everyCommittedState().indexOf(Accounts.rows(rig.db))).isPositive();
  }

  @Test
  void writersInSeveralProcessesAndCheckpointsOfEveryModeHaltNobody() throws Exception {
    int rounds = 150;
    List<String> modes = List.of("PASSIVE", "FULL", "RESTART", "TRUNCATE");
    List<Callable<Void>> writers = new ArrayList<>();
    for (String driver : List.of("walguard", "walguard", "sqlite")) {
      SqlClientProcess writer = rig.client();
      String url = "jdbc:" + driver + ":" + rig.db + "?busy_timeout=60000&synchronous=OFF";
      Random random = new Random(writers.size());
      writers.add(
          () -> {
            for (int round = 0; round < rounds; round++) {
              if (round % 30 == 0) {
                writer.must(url);
                writer.must("PRAGMA wal_autocheckpoint = " + random.nextInt(40));
                writer.must("PRAGMA journal_size_limit = " + random.nextInt(3) * FRAME);
              }
              writer.must(Accounts.LATE_CHANGE);
              if (random.nextInt(8) == 0) {
                for (String undone :
                    List.of(
                        "PRAGMA cache_size = 1",
                        "BEGIN IMMEDIATE",
                        "DELETE FROM accounts WHERE id % 2",
                        "ROLLBACK")) {
                  writer.must(undone);
                }
              }
              if (random.nextInt(3) == 0) {
                writer.must(
                    "PRAGMA wal_checkpoint(" + modes.get(random.nextInt(modes.size())) + ")");
              }
              if (random.nextInt(40) == 0) {
                writer.must("VACUUM");
              }
              if (round % 30 == 29) {
                writer.must("close");
              }
            }
            return null;
          });
    }

    ExecutorService threads = Executors.newFixedThreadPool(writers.size());
    try {
      for (Future<Void> writer : threads.invokeAll(writers)) {
        writer.get();
      }
    } finally {
      threads.shutdown();
    }

    Path log = rig.root.resolve("home/events.jsonl");
    assertThat(Files.exists(log) ? Files.readAllLines(log) : List.of()).as("events").isEmpty();
    String[] all =
        Collections.nCopies(rounds * writers.size(), Accounts.LATE_CHANGE).toArray(String[]::new);
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expectedAfter(0, all));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitSurvivesAnOlderShmBeingCopiedOverTheLiveOne(boolean writesAgain) throws Exception {
    Path older = rig.root.resolve("older-shm");
    try (Connection connection = Accounts.change(rig.guarded())) {
      Rig.shell("cp", rig.files().shm().toString(), older.toString());
      // Another process commits, so the guard has never seen the wal-index that is overwritten.
      rig.outsideWrites(Accounts.LATE_CHANGE);

      Rig.shell("cp", older.toString(), rig.files().shm().toString());

      if (writesAgain) {
        assertRefused(Cause.DELETED_WAL, () -> run(connection, "DELETE FROM accounts"));
      }
    }

    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expected(Accounts.LATE_CHANGE));
  }

  @Test
  void aMainFileThatLostOnlyPagesWhichTheWalHasComesBackWhole() throws Exception {
    String everyRow = "UPDATE accounts SET balance = balance + 1, note = note || 'x'";
    try (Connection connection = Accounts.change(rig.guarded())) {
      run(connection, everyRow);
      Rig.shell("truncate", "-s", "-6000", rig.db.toString());
      assertRefused(Cause.REPLACED, () -> run(connection, Accounts.LATE_CHANGE));
    }

    Cli rescue =
        Cli.run(rig, "rescue", rig.db, "--generation", rig.rescue().generations().get(0).name());

    assertThat(rescue.status()).as(rescue.toString()).isOne();
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expected(everyRow));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCommitIsNotAcknowledgedIfTheFramesThatItSpilledWereDestroyed(boolean byCopy)
      throws Exception {
    Path wal = rig.files().wal();
    Path older = rig.root.resolve("older-wal");
    try (Connection connection = Accounts.change(rig.guarded())) {
      Rig.shell("cp", wal.toString(), older.toString());
      for (String sql :
          List.of("PRAGMA cache_size = 1", "BEGIN", "UPDATE accounts SET note = note || 'x'")) {
        run(connection, sql);
      }
      if (byCopy) {
        Rig.shell("cp", older.toString(), wal.toString());
      } else {
        Rig.shell("truncate", "-s", String.valueOf(Files.size(older) + 100), wal.toString());
      }

      assertRefused(Cause.DELETED_WAL, () -> run(connection, "COMMIT"));
    }

    rig.rescue();
    assertThat(Accounts.rows(rig.db)).isEqualTo(Accounts.expected());
  }
}
