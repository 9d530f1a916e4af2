package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static dev.walguard.support.Rig.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.walguard.model.Cause;
import dev.walguard.ports.format.HeaderReader;
import dev.walguard.ports.runtime.Time;
import dev.walguard.sqlite.format.FileHeaderReader;
import dev.walguard.support.Faults;
import dev.walguard.support.Rig;
import java.nio.file.Files;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Commits that follow each other closely skip their look at the files. With the clock stopped, all
 * do.
 */
@EnabledOnOs(OS.LINUX)
class BusyGuardTest {
  @RegisterExtension final Rig rig = new Rig();
  private final AtomicInteger looks = new AtomicInteger();

  private Connection busyConnection() throws Exception {
    rig.create("WAL");
    Files.copy(rig.db, rig.root.resolve("backup.db"));
    Time stopped =
        new Time() {
          private final AtomicLong nanos = new AtomicLong();

          @Override
          public Instant now() {
            return Instant.now();
          }

          @Override
          public long nanos() {
            return nanos.get();
          }

          @Override
          public void pause(Duration duration) {
            nanos.addAndGet(duration.toNanos());
          }
        };
    rig.adapters =
        binder -> {
          binder.bind(Time.class).toInstance(stopped);
          binder
              .bind(HeaderReader.class)
              .toInstance(
                  Faults.around(
                      HeaderReader.class,
                      new FileHeaderReader(),
                      (method, arguments) -> looks.incrementAndGet()));
        };
    Connection connection = rig.guarded("?synchronous=OFF&wal_autocheckpoint=0");
    for (int i = 0; i < 5; i++) {
      run(connection, insertion("warm" + i));
    }
    looks.set(0);
    run(connection, insertion("unseen"));
    assertThat(looks).hasValue(0);
    return connection;
  }

  @ParameterizedTest
  @CsvSource({
    "rm app.db-wal, DELETED_WAL",
    "mv app.db-shm elsewhere, DELETED_WAL",
    "mv ../backup.db app.db, REPLACED",
    "cp ../backup.db app.db, REPLACED",
    "mv ../data ../moved, REPLACED",
    "dd if=/dev/urandom of=app.db bs=512 seek=9 count=1 conv=notrunc, REPLACED"
  })
  void theVeryNextWriteIsRefused(String command, Cause cause) throws Exception {
    Connection connection = busyConnection();
    shell("sh", "-c", "cd \"$0\" && " + command, rig.folder.toString());
    assertRefused(cause, () -> run(connection, insertion("refused")));
  }

  @Test
  void linksThatWereRemovedAreMadeAgainByTheVeryNextWrite() throws Exception {
    Connection connection = busyConnection();
    shell("rm", "-r", rig.files().sideFolder().toString());
    run(connection, insertion("next"));
    assertThat(rig.links()).hasSize(1);
  }

  @Test
  void aCopyInPlaceIsNoticedAfterTheWalHasStartedAgain() throws Exception {
    Connection connection = busyConnection();
    run(connection, "PRAGMA wal_checkpoint");
    query(connection, "SELECT 1");
    run(connection, insertion("again"));
    shell("dd", "if=" + rig.root.resolve("backup.db"), "of=" + rig.db, "conv=notrunc");
    assertRefused(Cause.REPLACED, () -> run(connection, insertion("refused")));
  }
}
