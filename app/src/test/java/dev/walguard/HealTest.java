package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static dev.walguard.support.Rig.shell;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.model.RescueOptions;
import dev.walguard.ports.fs.LockRange;
import dev.walguard.ports.store.SidecarLinkStore;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.sqlite.store.LinkFolders;
import dev.walguard.support.Faults;
import dev.walguard.support.Jvm;
import dev.walguard.support.Rig;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class HealTest {
  @RegisterExtension final Rig rig = new Rig();

  @BeforeEach
  void create() throws SQLException {
    rig.create("WAL");
  }

  private Connection committed(String options) throws SQLException {
    Connection connection = rig.guarded(options);
    run(connection, insertion("before"));
    return connection;
  }

  private static void heal(Connection connection) throws SQLException {
    connection.unwrap(GuardedDatabase.class).heal();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rm %s-wal %s-shm",
        "rm %s-wal",
        "rm %s-shm",
        "mv %s-wal %s.moved",
        "chmod 600 %s; rm %s-wal"
      })
  void theSameConnectionCarriesOnAgainAndAgain(String loss) throws Exception {
    Connection connection = committed("?onLoss=heal");
    for (String key : List.of("one", "two")) {
      shell("sh", "-c", ("rm -f %s.moved; " + loss).replace("%s", rig.db.toString()));
      run(connection, insertion(key));
    }
    assertThat(rig.outsider().must("SELECT key FROM notes ORDER BY rowid"))
        .isEqualTo("base before one two");
    assertThat(rig.eventTypes()).containsExactly(Event.Type.HEALED, Event.Type.HEALED);
  }

  @Test
  void haltIsTheDefaultAndOneHealResumesEveryProcess() throws Exception {
    Connection connection = committed("");
    SqlClientProcess peer = rig.application("");
    SqlClientProcess plain = rig.outsider();
    plain.must(insertion("plain"));
    rig.deleteSidecars();
    assertRefused(Cause.DELETED_WAL, () -> run(connection, insertion("refused")));
    assertThat(peer.ask(insertion("refused"))).contains("[deleted_wal]");

    heal(connection);

    assertThat(rig.captures()).isEmpty();
    peer.must(insertion("peer"));
    plain.must(insertion("plain again"));
    run(connection, insertion("own"));
    assertThat(query(connection, "PRAGMA wal_checkpoint(TRUNCATE)")).containsExactly("0");
    plain.must("close");
    peer.must("close");
    connection.close();
    assertThat(keys(rig.db))
        .containsExactly("base", "before", "plain", "peer", "plain again", "own");
    assertThat(rig.links()).isEmpty();
  }

  @Test
  void filesThatArePutBackByHandDoNotLiftTheHalt() throws Exception {
    Connection connection = committed("");
    Path moved = Files.move(rig.files().wal(), rig.root.resolve("moved"));
    assertRefused(Cause.DELETED_WAL, () -> run(connection, insertion("refused")));
    Files.move(moved, rig.files().wal());
    assertRefused(Cause.DELETED_WAL, () -> run(connection, insertion("refused")));
    heal(connection);
    run(connection, insertion("after"));
  }

  @Test
  void aReadersEmptySidecarsAreClearedOnceItHasClosed() throws Exception {
    Connection connection = committed("?onLoss=heal");
    rig.deleteSidecars();
    SqlClientProcess reader = rig.outsider();
    assertThat(reader.must("SELECT key FROM notes")).isEqualTo("base");

    WalGuardException refusal =
        assertRefused(Cause.DELETED_WAL, () -> run(connection, insertion("refused")));
    assertThat(WalGuard.classify(refusal).retryable()).isTrue();
    assertThat(WalGuard.classify(refusal.getMessage()).retryable()).isTrue();
    reader.must("close");
    run(connection, insertion("after"));

    assertThat(rig.outsider().must("SELECT key FROM notes ORDER BY rowid"))
        .isEqualTo("base before after");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a new WAL", "a checkpoint", "the same WAL under a new -shm"})
  void ifSomeoneHasWrittenItStaysHalted(String how) throws Exception {
    Connection connection = committed("?onLoss=heal");
    Files.delete(rig.files().shm());
    if (!how.contains("same")) {
      Files.delete(rig.files().wal());
    }
    rig.outsideWrites(
        insertion("outside")
            + (how.contains("checkpoint") ? "; PRAGMA wal_checkpoint(TRUNCATE)" : ""));

    assertThat(
            WalGuard.classify(
                    assertRefused(Cause.DELETED_WAL, () -> run(connection, insertion("refused"))))
                .retryable())
        .isFalse();

    connection.unwrap(GuardedDatabase.class).rescue(RescueOptions.defaults());
    assertThat(keys(rig.db)).containsExactlyInAnyOrder("base", "before", "outside");
  }

  @Test
  void aCheckpointByAnotherUserOfTheSameWalIsNoObstacle() throws Exception {
    Connection connection = committed("?onLoss=heal");
    rig.outsideWrites(insertion("outside") + "; PRAGMA wal_checkpoint");
    rig.deleteSidecars();
    run(connection, insertion("after"));
    assertThat(rig.outsider().must("SELECT count(*) FROM notes")).isEqualTo("4");
  }

  @Test
  void aBackupCopiedOverTheFileIsNeverHealedOver() throws Exception {
    Path backup = Files.copy(rig.db, rig.root.resolve("backup.db"));
    Connection connection = committed("?onLoss=heal");
    rig.deleteSidecars();
    shell("cp", "-p", backup.toString(), rig.db.toString());
    assertRefused(Cause.REPLACED, () -> run(connection, insertion("refused")));
    connection.close();
    rig.guarded().close();
    assertThat(keys(rig.db)).containsExactly("base");
  }

  @Test
  void anOpenerThatHasItsLockButNoSidecarsYetHoldsTheHealBack() throws Exception {
    Connection connection = committed("");
    rig.deleteSidecars();
    SqlClientProcess opener = rig.start(Jvm.launch(rig.root, HalfOpen.class));
    opener.must(rig.db.toString());
    assertThat((Throwable) assertRefused(Cause.DELETED_WAL, () -> heal(connection)))
        .hasMessageContaining("pid " + opener.pid());
    assertThat(rig.files().wal()).doesNotExist();
    opener.close();
    heal(connection);
  }

  @Test
  void anOpenerThatComesDuringTheHealIsLockedOutUntilItCanJoinTheSameWal() throws Exception {
    SqlClientProcess opener = rig.client();
    List<String> answers = new ArrayList<>();
    SidecarLinkStore racing =
        Faults.around(
            SidecarLinkStore.class,
            new LinkFolders(new DiskLookup()),
            (method, unused) -> {
              if (method.equals("linkBack")) {
                opener.must("jdbc:sqlite:" + rig.db + "?busy_timeout=1");
                answers.add(opener.ask(insertion("racer")));
              }
            });
    GuardedDatabase db =
        rig.closeLater(
            rig.builder()
                .override(binder -> binder.bind(SidecarLinkStore.class).toInstance(racing))
                .build()
                .open(rig.db, OpenOptions.builder().healOnLoss(true).build()));
    db.execute(connection -> run(connection, insertion("before")));
    rig.deleteSidecars();

    db.execute(connection -> run(connection, insertion("after")));

    assertThat(answers).hasSize(2).allMatch(answer -> answer.contains("locked"));
    assertThat(opener.must("SELECT key FROM notes ORDER BY rowid")).isEqualTo("base before after");
  }

  /** Stands where SQLite does between taking its shared lock and opening the WAL. */
  public static final class HalfOpen {
    private HalfOpen() {}

    public static void main(String[] arguments) throws IOException {
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      try (FileChannel main = FileChannel.open(Path.of(input.readLine()))) {
        main.lock(LockRange.SHARED.start(), LockRange.SHARED.length(), true);
        System.out.println("ok");
        input.readLine();
      }
    }
  }

  @Test
  void aSecondGenerationThatCheckpointedAndWasDeletedTooIsNotHealedOver() throws Exception {
    Rig.script(rig.db, "CREATE TABLE other(a)");
    Connection connection = committed("?onLoss=heal");
    run(connection, "PRAGMA wal_checkpoint");
    rig.deleteSidecars();
    rig.outsideWrites("INSERT INTO other VALUES (1); PRAGMA wal_checkpoint");
    rig.deleteSidecars();
    assertRefused(Cause.DELETED_WAL, () -> run(connection, insertion("refused")));
  }
}
