package dev.walguard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.model.Diagnosis;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.ports.engine.IntegrityChecker;
import dev.walguard.sqlite.engine.Connections;
import dev.walguard.sqlite.engine.SqliteIntegrityChecker;
import dev.walguard.support.Rig;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The page checker behind the verbs, on real files that another process writes. */
class FastCheckInUseTest {
  private static final String FILL =
      "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 12000) INSERT INTO notes SELECT hex(randomblob(16)), hex(randomblob(150)) FROM s";

  @RegisterExtension final Rig rig = new Rig();
  private final AtomicInteger checksBySqlite = new AtomicInteger();

  private WalGuard counting() {
    IntegrityChecker real = new SqliteIntegrityChecker(new Connections(connection -> {}));
    IntegrityChecker counting =
        (IntegrityChecker)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {IntegrityChecker.class},
                (proxy, method, arguments) -> {
                  checksBySqlite.addAndGet(method.getName().equals("inspect") ? 1 : 0);
                  return method.invoke(real, arguments);
                });
    return rig.builder()
        .override(binder -> binder.bind(IntegrityChecker.class).toInstance(counting))
        .build();
  }

  @Test
  void aLiveDatabaseIsProvenFromOneSnapshotWhileItIsRewrittenAndCheckpointed() throws Exception {
    rig.create("WAL");
    SqlClientProcess writer = rig.outsider();
    writer.must(FILL);
    writer.must("UPDATE notes SET key = 'a' || key WHERE rowid % 50 = 0");
    AtomicInteger writes = new AtomicInteger();
    Progress writeMeanwhile =
        (stage, done, total) -> {
          if (stage.equals("checking") && done > 0 && writes.getAndIncrement() < 3) {
            assertThatCode(
                    () -> {
                      writer.must(
                          "UPDATE notes SET key = hex(randomblob(20)) WHERE random() % 9 = 0");
                      writer.must("PRAGMA wal_checkpoint(PASSIVE)");
                    })
                .doesNotThrowAnyException();
          }
        };

    Diagnosis found =
        counting().diagnose(rig.db, RepairOptions.builder().progress(writeMeanwhile).build());

    assertThat(writes).hasPositiveValue();
    assertThat(found.healthy()).isTrue();
    assertThat(checksBySqlite).hasValue(0);
  }

  @Test
  void damageThatIsOnlyInTheWalIsFound() throws Exception {
    rig.create("WAL");
    SqlClientProcess writer = rig.outsider();
    writer.must("CREATE INDEX by_body ON notes(body) WHERE 0");
    writer.must("PRAGMA wal_checkpoint(TRUNCATE)");
    writer.must("PRAGMA writable_schema = ON");
    writer.must("UPDATE sqlite_master SET sql = replace(sql, 'WHERE 0', '')");

    assertThat(counting().diagnose(rig.db).healthy()).isFalse();
  }

  @Test
  void aBackupIsProvenByPagesButSqliteChecksWhatReplacesTheDatabase() throws Exception {
    rig.create("DELETE");
    Rig.script(rig.db, FILL);
    WalGuard walGuard = counting();

    walGuard.backup(rig.db, RepairOptions.defaults());
    assertThat(checksBySqlite).hasValue(0);

    walGuard.restore(rig.db, RepairOptions.defaults());
    assertThat(checksBySqlite).hasPositiveValue();
  }
}
