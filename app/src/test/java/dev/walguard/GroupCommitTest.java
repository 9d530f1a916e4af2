package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.walguard.linux.NativeFiles;
import dev.walguard.model.Cause;
import dev.walguard.ports.fs.OpenFiles;
import dev.walguard.sqlite.format.FileWalReader;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.sqlite.io.FileBytes;
import dev.walguard.support.Faults;
import dev.walguard.support.Rig;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class GroupCommitTest {
  @RegisterExtension final Rig rig = new Rig();
  private final AtomicInteger syncs = new AtomicInteger();
  private volatile Faults.Before atSync = (method, arguments) -> {};
  private GuardedDatabase db;

  private void open(boolean sharedTransactions) throws SQLException {
    rig.create("WAL");
    Rig.script(rig.db, "CREATE TABLE marks(note REFERENCES notes DEFERRABLE INITIALLY DEFERRED)");
    OpenFiles counting =
        Faults.around(
            OpenFiles.class,
            new NativeFiles(new DiskLookup()),
            (method, arguments) -> {
              if (method.equals("sync")) {
                syncs.incrementAndGet();
                atSync.call(method, arguments);
              }
            });
    db =
        rig.closeLater(
            rig.builder()
                .override(binder -> binder.bind(OpenFiles.class).toInstance(counting))
                .build()
                .open(
                    rig.db,
                    OpenOptions.builder()
                        .sharedTransactions(sharedTransactions)
                        .putProperties("foreign_keys", "true")
                        .build()));
  }

  /** Returns once its thread waits, or has ended. */
  private FutureTask<Object> start(Work<Object> work) {
    FutureTask<Object> write = new FutureTask<>(() -> db.write(work));
    Thread thread = new Thread(write);
    thread.start();
    while (EnumSet.of(Thread.State.RUNNABLE, Thread.State.BLOCKED).contains(thread.getState())) {
      Thread.yield();
    }
    return write;
  }

  /** The writers line up, in this order, behind one that is still at work. */
  private List<FutureTask<Object>> together(List<Work<Object>> works) throws Exception {
    CountDownLatch linedUp = new CountDownLatch(1);
    FutureTask<Object> first =
        start(
            tx -> {
              Uninterruptibles.awaitUninterruptibly(linedUp);
              return true;
            });
    List<FutureTask<Object>> writes = works.stream().map(this::start).toList();
    outlastTheWindows();
    linedUp.countDown();
    first.get();
    return writes;
  }

  /** After this, the writer at work takes nobody into its group, and nobody may pass the line. */
  private static void outlastTheWindows() {
    for (long since = System.nanoTime(); System.nanoTime() - since < 3_000_000; ) {
      Thread.yield();
    }
  }

  private static Work<Object> script(String sql) {
    return tx -> {
      run(tx, sql);
      return sql;
    };
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLoneWriterCommitsAtItsOwnLevelOnItsOwnThread(boolean shared) throws Exception {
    open(shared);
    for (FutureTask<Object> write :
        together(List.of(script(insertion("a")), script(insertion("b"))))) {
      write.get();
    }
    syncs.set(0);
    Thread caller = Thread.currentThread();
    assertThat(
            db.<List<String>>write(
                tx ->
                    caller.equals(Thread.currentThread())
                        ? query(tx, "PRAGMA synchronous")
                        : List.of()))
        .containsExactly("2");
    assertThat(syncs).hasValue(0);
  }

  @Test
  void noWriterReturnsBeforeASyncThatBeganAfterItsCommitAndThoseWhoCommitMeanwhileShareOne()
      throws Exception {
    open(false);
    Semaphore allowed = new Semaphore(0);
    atSync = (method, arguments) -> allowed.acquire();
    CountDownLatch syncing = new CountDownLatch(1);
    List<FutureTask<Object>> writes =
        together(
            List.of(
                script(insertion("a")),
                tx -> {
                  Uninterruptibles.awaitUninterruptibly(syncing);
                  return script(insertion("b")).apply(tx);
                },
                script(insertion("c")),
                script(insertion("d"))));
    while (!allowed.hasQueuedThreads()) {
      Thread.yield();
    }
    syncing.countDown();
    FutureTask<Object> last =
        new FutureTask<>(
            () ->
                db.write(
                    tx -> {
                      throw new SQLException("only here to be last in line");
                    }));
    while (db.<List<String>>read(c -> query(c, "SELECT key FROM notes")).size() < 5) {
      Thread.yield();
    }
    last.run();
    assertThat(writes).noneMatch(FutureTask::isDone);

    allowed.release();
    writes.get(0).get();
    assertThat(writes.subList(1, 4)).noneMatch(FutureTask::isDone);
    allowed.release();
    for (FutureTask<Object> write : writes) {
      write.get();
    }
    assertThat(syncs).hasValue(2);
  }

  @Test
  void aSyncThatFailsIsReportedAndNothingMoreIsWritten() throws Exception {
    open(false);
    atSync =
        (method, arguments) -> {
          throw new IOException("Input/output error");
        };
    List<FutureTask<Object>> writes =
        together(List.of(script(insertion("a")), script(insertion("b"))));

    assertThatThrownBy(writes.get(0)::get).hasMessageContaining("[io] The write is committed");
    assertThatThrownBy(writes.get(1)::get).hasMessageContaining("could not be synced");
    assertRefused(Cause.IO, () -> db.write(script(insertion("c"))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "false|INSERT INTO notes VALUES ('base', '')|UNIQUE",
        "true|INSERT INTO notes VALUES ('base', '')|UNIQUE",
        "false|INSERT OR ROLLBACK INTO notes VALUES ('base', '')|UNIQUE",
        "true|INSERT OR ROLLBACK INTO notes VALUES ('base', '')|UNIQUE",
        "false|INSERT INTO marks VALUES ('missing')|FOREIGN KEY",
        "true|INSERT INTO marks VALUES ('missing')|FOREIGN KEY"
      })
  void oneWritersFailureRollsBackOnlyItsOwnWork(boolean shared, String failing, String error)
      throws Exception {
    open(shared);
    List<String> expected = new ArrayList<>(List.of("base"));
    // A group is open only briefly, and the first rounds are slow.
    for (int round = 0; round < 20; round++) {
      List<FutureTask<Object>> writes =
          together(
              List.of(
                  script(insertion("before" + round)),
                  script(insertion("failed") + ";" + failing),
                  script(insertion("after" + round))));
      assertThat(writes.get(0).get()).isEqualTo(insertion("before" + round));
      assertThatThrownBy(writes.get(1)::get).hasMessageContaining(error);
      assertThat(writes.get(2).get()).isEqualTo(insertion("after" + round));
      expected.addAll(List.of("before" + round, "after" + round));
    }
    db.close();
    assertThat(keys(rig.db)).isEqualTo(expected);
  }

  @Test
  void writersThatShareATransactionMakeFewerCommitsAndEachSeesItsOwnWhenItReturns()
      throws Exception {
    open(true);
    Callable<Integer> writer =
        () -> {
          for (int i = 0; i < 25; i++) {
            String key = Thread.currentThread().getName() + i;
            db.write(script(insertion(key)));
            assertThat(
                    db.<List<String>>read(
                        c -> query(c, "SELECT key FROM notes WHERE key = '" + key + "'")))
                .containsExactly(key);
          }
          return 25;
        };
    ExecutorService threads = Executors.newFixedThreadPool(8);
    for (Future<Integer> done : threads.invokeAll(Collections.nCopies(8, writer))) {
      done.get();
    }
    threads.shutdown();
    try (FileBytes wal = new FileBytes(rig.files().wal())) {
      assertThat(new FileWalReader().read(wal).commits()).isLessThan(200);
    }
  }

  @Test
  void aWriterThatGivesUpInLineIsNeverRunAndAHaltRefusesTheWholeGroup() throws Exception {
    open(true);
    CountDownLatch goOn = new CountDownLatch(1);
    FutureTask<Object> first =
        start(
            tx -> {
              run(tx, insertion("first"));
              Uninterruptibles.awaitUninterruptibly(goOn);
              return true;
            });
    FutureTask<Object> second = start(script(insertion("second")));
    Thread.currentThread().interrupt();
    assertRefused(Cause.LOCKED, () -> db.write(script(insertion("gave up"))));
    assertThat(Thread.interrupted()).isTrue();
    rig.deleteSidecars();
    goOn.countDown();

    assertThatThrownBy(first::get).hasMessageContaining("[deleted_wal]");
    assertThatThrownBy(second::get).hasMessageContaining("[deleted_wal]");
    db.close();
    rig.rescue();
    assertThat(keys(rig.db)).containsExactly("base");
  }

  @Test
  void writersBehindAJdbcConnectionSyncInTheirOwnCommits() throws Exception {
    open(false);
    db.close();
    try (Connection jdbc = rig.guarded()) {
      db = jdbc.unwrap(GuardedDatabase.class);
    }
    Work<Object> level = tx -> query(tx, "PRAGMA synchronous");
    for (FutureTask<Object> write : together(List.of(level, level))) {
      assertThat(write.get()).isEqualTo(List.of("2"));
    }
  }

  @Test
  void aWriterThatComesStraightBackDoesNotPassOneWhoHasWaited() throws Exception {
    open(false);
    for (int round = 0; round < 20; round++) {
      List<String> order = Collections.synchronizedList(new ArrayList<>());
      FutureTask<Object> waiting =
          db.write(
              tx -> {
                FutureTask<Object> other = start(unused -> order.add("waited"));
                outlastTheWindows();
                return other;
              });
      db.write(tx -> order.add("came back"));
      waiting.get();

      assertThat(order).containsExactly("waited", "came back");
    }
  }

  @Test
  void anInterruptOfTheThreadThatRunsAGroupDoesNotFailTheOthers() throws Exception {
    rig.create("DELETE");
    db =
        rig.closeLater(
            rig.walGuard().open(rig.db, OpenOptions.builder().sharedTransactions(true).build()));
    Connection reader = rig.closeLater(DriverManager.getConnection("jdbc:sqlite:" + rig.db));
    AtomicReference<Thread> leader = new AtomicReference<>();
    CountDownLatch shared = new CountDownLatch(1);
    Work<Object> first =
        tx -> {
          leader.set(Thread.currentThread());
          return true;
        };
    // The reader keeps the group's commit busy.
    Work<Object> second =
        tx -> {
          if (Thread.currentThread().equals(leader.get())) {
            run(tx, insertion("second"));
            run(reader, "BEGIN; SELECT * FROM notes");
            Thread.currentThread().interrupt();
            shared.countDown();
          }
          return true;
        };
    List<FutureTask<Object>> writes;
    do {
      // A group is open only briefly.
      writes = together(List.of(first, second));
      while (shared.getCount() > 0 && !writes.get(1).isDone()) {
        Thread.yield();
      }
    } while (shared.getCount() > 0);
    while (!EnumSet.of(Thread.State.TIMED_WAITING, Thread.State.TERMINATED)
        .contains(leader.get().getState())) {
      Thread.yield();
    }

    run(reader, "ROLLBACK");

    writes.get(1).get();
    assertThat(keys(rig.db)).containsExactly("base", "second");
  }
}
