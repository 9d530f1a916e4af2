package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.linux.ProcOpenFileScanner;
import dev.walguard.model.Cause;
import dev.walguard.model.JournalMode;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.fs.Mounts;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.support.Faults;
import dev.walguard.support.Rig;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GuardedDatabaseTest {
  @RegisterExtension final Rig rig = new Rig();

  private GuardedDatabase open(OpenOptions options) throws SQLException {
    return rig.closeLater(rig.walGuard().open(rig.db, options));
  }

  private static String mode(GuardedDatabase db) throws SQLException {
    return db.read(connection -> query(connection, "PRAGMA journal_mode")).get(0);
  }

  @Test
  void aNewDatabaseAndItsFolderAreCreatedInWalMode() throws Exception {
    rig.db = rig.folder.resolve("a/b/app.db");
    assertThat(mode(open(OpenOptions.defaults()))).isEqualTo("wal");
  }

  @ParameterizedTest
  @CsvSource({"DELETE,AUTOMATIC,delete", "DELETE,WAL,wal", "WAL,DELETE,wal", ",DELETE,delete"})
  void anExistingDatabaseNeverLeavesWalOnOpen(String existing, JournalMode wanted, String expected)
      throws Exception {
    if (existing != null) {
      rig.create(existing);
    }
    assertThat(mode(open(OpenOptions.builder().journalMode(wanted).build()))).isEqualTo(expected);
  }

  @Test
  void aNewDatabaseOnNfsGetsARollbackJournal() throws Exception {
    Mounts nfs = path -> Optional.of(new Mounts.Mount("nfs4", false));
    try (GuardedDatabase db =
        rig.builder()
            .override(binder -> binder.bind(Mounts.class).toInstance(nfs))
            .build()
            .open(rig.db)) {
      assertThat(mode(db)).isEqualTo("delete");
    }
  }

  @Test
  void workThatThrowsCommitsNothingAndANestedWriteRollsBackAlone() throws Exception {
    rig.create("WAL");
    GuardedDatabase db = open(OpenOptions.defaults());
    Action failing =
        tx -> {
          run(tx, insertion("failed"));
          throw new IllegalStateException("no");
        };
    assertThatThrownBy(() -> db.execute(failing)).hasMessage("no");
    db.execute(
        tx -> {
          run(tx, insertion("outer"));
          assertThatThrownBy(() -> db.execute(failing)).hasMessage("no");
          assertThatThrownBy(tx::commit).hasMessageContaining("lent");
          assertThat(db.<List<String>>read(c -> query(c, "SELECT key FROM notes")))
              .contains("outer");
        });
    assertThatThrownBy(() -> db.read(c -> c.createStatement().execute(insertion("read"))))
        .hasMessageContaining("SQLITE_READONLY");
    db.close();
    assertThat(keys(rig.db)).containsExactly("base", "outer");
    assertThatThrownBy(() -> db.read(c -> 1)).hasMessageContaining("closed");
  }

  @Test
  void aWriteGivesUpAtItsDeadlineAndWorksOnceTheOtherWriterIsDone() throws Exception {
    rig.create("WAL");
    GuardedDatabase db = open(OpenOptions.builder().deadline(Duration.ofMillis(100)).build());
    SqlClientProcess other = rig.outsider();
    other.must("BEGIN IMMEDIATE");
    assertRefused(Cause.LOCKED, () -> db.execute(tx -> run(tx, insertion("late"))));
    other.must("COMMIT");
    db.execute(tx -> run(tx, insertion("after")));
    assertThat(other.must("SELECT key FROM notes ORDER BY rowid")).isEqualTo("base after");
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void manyThreadsOnTwoHandlesLoseNoUpdate(String mode) throws Exception {
    Rig.script(rig.db, "PRAGMA journal_mode = " + mode + "; CREATE TABLE counter AS SELECT 0 AS n");
    List<GuardedDatabase> handles =
        List.of(open(OpenOptions.defaults()), open(OpenOptions.defaults()));
    ExecutorService threads = Executors.newFixedThreadPool(6);
    List<Callable<Object>> jobs = new ArrayList<>();
    for (int i = 0; i < 120; i++) {
      GuardedDatabase db = handles.get(i % 2);
      jobs.add(
          () -> {
            db.execute(
                tx ->
                    run(
                        tx,
                        "UPDATE counter SET n = " + query(tx, "SELECT n + 1 FROM counter").get(0)));
            return db.read(c -> query(c, "SELECT n FROM counter"));
          });
    }
    for (Future<Object> job : threads.invokeAll(jobs)) {
      job.get();
    }
    threads.shutdown();
    assertThat(handles.get(0).<List<String>>read(c -> query(c, "SELECT n FROM counter")))
        .containsExactly("120");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void stateReportsALossThatNoWriteHasMet() throws Exception {
    rig.create("WAL");
    GuardedDatabase db = open(OpenOptions.defaults());
    db.addListener(
        event -> {
          throw new IllegalStateException("a listener's own failure");
        });
    db.execute(tx -> run(tx, insertion("kept")));
    rig.deleteSidecars();
    assertThat(db.state().readable()).isFalse();
    assertThat(db.state().captures()).isEqualTo(rig.captures());
    assertRefused(Cause.DELETED_WAL, () -> db.read(c -> query(c, "SELECT 1")));
  }

  @Test
  void aReadOnlyOpenCreatesNothingAndRefusesWrites() throws Exception {
    OpenOptions readOnly = OpenOptions.builder().readOnly(true).build();
    assertThatThrownBy(() -> open(readOnly)).isInstanceOf(SQLException.class);
    assertThat(rig.folder).isEmptyDirectory();
    rig.create("DELETE");
    assertRefused(Cause.READ_ONLY, () -> open(readOnly).write(tx -> 1));
  }

  @Test
  void afterSqliteRollsATransactionBackTheRestOfTheWorkCommitsNothing() throws Exception {
    rig.create("WAL");
    GuardedDatabase db = open(OpenOptions.defaults());
    assertThatThrownBy(
            () ->
                db.execute(
                    tx -> {
                      run(tx, insertion("first"));
                      assertThatThrownBy(
                              () -> run(tx, "INSERT OR ROLLBACK INTO notes VALUES ('base', '')"))
                          .hasMessageContaining("UNIQUE");
                      run(tx, insertion("second"));
                    }))
        .hasMessageContaining("roll the whole transaction back");
    db.close();
    assertThat(keys(rig.db)).containsExactly("base");
  }

  @Test
  void aRepairWaitsForAConnectionThatIsOnItsWay() throws Exception {
    rig.create("WAL");
    GuardedDatabase db = rig.closeLater(rig.walGuard().open(rig.db));
    db.close();
    CountDownLatch onItsWay = new CountDownLatch(1);
    CountDownLatch goOn = new CountDownLatch(1);
    OpenFileScanner slow =
        Faults.around(
            OpenFileScanner.class,
            new ProcOpenFileScanner(Path.of("/proc"), new DiskLookup()),
            (method, unused) -> {
              if (method.equals("scan")) {
                onItsWay.countDown();
                goOn.await();
              }
            });
    FutureTask<Connection> opening =
        new FutureTask<>(
            () ->
                rig.builder()
                    .override(binder -> binder.bind(OpenFileScanner.class).toInstance(slow))
                    .build()
                    .dataSource("jdbc:walguard:" + rig.db)
                    .getConnection());
    new Thread(opening).start();
    onItsWay.await();
    try {
      assertThat(
              (Throwable)
                  assertRefused(
                      Cause.LOCKED,
                      () -> db.repair(RepairOptions.builder().lockWait(Duration.ZERO).build())))
          .hasMessageContaining("of this process");
    } finally {
      goOn.countDown();
      opening.get().close();
    }
  }
}
