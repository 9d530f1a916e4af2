package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.insertion;
import static dev.walguard.support.Rig.keys;
import static dev.walguard.support.Rig.query;
import static dev.walguard.support.Rig.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.walguard.linux.ProcOpenFileScanner;
import dev.walguard.model.Cause;
import dev.walguard.model.Event;
import dev.walguard.ports.engine.SchemaRow;
import dev.walguard.ports.process.Descriptor;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.ports.runtime.Time;
import dev.walguard.ports.store.SidecarLinkStore;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.sqlite.store.LinkFolders;
import dev.walguard.sqlite.store.SchemaMapFile;
import dev.walguard.support.Rig;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A program without a pool, which opens and closes its database for each statement. */
@EnabledOnOs(OS.LINUX)
class ReopeningTest {
  @RegisterExtension final Rig rig = new Rig();
  private final AtomicInteger scans = new AtomicInteger();
  private final CountDownLatch syncBegan = new CountDownLatch(1);
  private final CountDownLatch syncMayEnd = new CountDownLatch(1);
  private volatile boolean syncMustWait;
  private WalGuard walGuard;
  private DataSource source;

  /** On this clock, every connection is short-lived however busy the machine is. */
  private static final class SlowTime implements Time {
    private long paused;

    @Override
    public Instant now() {
      return Instant.now();
    }

    @Override
    public long nanos() {
      return System.nanoTime() / 1000 + paused;
    }

    @Override
    public void pause(Duration duration) {
      paused += duration.toNanos();
    }
  }

  @BeforeEach
  void reopenSeveralTimes() throws Exception {
    rig.create("WAL");
    assumeTrue(
        Files.getFileStore(rig.db).type().matches("ext.|xfs|btrfs|tmpfs|overlay"),
        "scans are cached only on a local file system");
    OpenFileScanner real = new ProcOpenFileScanner(Path.of("/proc"), new DiskLookup());
    OpenFileScanner counting =
        (OpenFileScanner)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {OpenFileScanner.class},
                (proxy, method, arguments) -> {
                  scans.addAndGet(method.getName().equals("scan") ? 1 : 0);
                  return method.invoke(real, arguments);
                });
    walGuard =
        rig.builder()
            .override(
                binder -> {
                  binder.bind(OpenFileScanner.class).toInstance(counting);
                  binder.bind(SidecarLinkStore.class).toInstance(pausableLinks());
                  binder.bind(Time.class).toInstance(new SlowTime());
                })
            .build();
    source = walGuard.dataSource("jdbc:walguard:" + rig.db + "?healOnLoss=true");
    for (int i = 0; i < 4; i++) {
      alone("SELECT * FROM notes");
    }
  }

  private SidecarLinkStore pausableLinks() {
    SidecarLinkStore real = new LinkFolders(new DiskLookup());
    return (SidecarLinkStore)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {SidecarLinkStore.class},
            (proxy, method, arguments) -> {
              if (syncMustWait && method.getName().equals("sync")) {
                syncBegan.countDown();
                syncMayEnd.await();
              }
              try {
                return method.invoke(real, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  private void alone(String sql) throws SQLException {
    try (Connection connection = source.getConnection()) {
      run(connection, sql);
    }
  }

  private List<String> recordedObjects() {
    return new SchemaMapFile()
        .read(rig.files()).orElseThrow().rows().stream().map(SchemaRow::name).toList();
  }

  @Test
  void otherProcessesAreNotScannedAgain() throws Exception {
    int before = scans.get();
    for (int i = 0; i < 10; i++) {
      alone(insertion("row " + i));
    }
    assertThat(scans).hasValue(before);
    assertThat(keys(rig.db)).hasSize(11);
  }

  @Test
  void aHolderOfADeletedWalIsFoundEvenIfNewSidecarsHideItsLocks() throws Exception {
    rig.outsider().must(insertion("stranded"));
    alone("SELECT * FROM notes");
    rig.deleteSidecars();
    rig.outsider().must("SELECT * FROM notes");

    assertRefused(Cause.DELETED_WAL, source::getConnection);
  }

  @Test
  void noDescriptorOnTheDatabaseOutlastsAConnection() throws Exception {
    for (String sql : List.of("SELECT * FROM notes", insertion("one"))) {
      alone(sql);

      assertThat(ownDescriptors()).isEmpty();
    }
  }

  @Test
  void noDescriptorOnTheDatabaseOutlastsACheck() throws Exception {
    walGuard.checkBeforeOpen(rig.db);

    assertThat(ownDescriptors()).isEmpty();
  }

  @Test
  void noDescriptorOnTheDatabaseOutlastsARefusal() throws Exception {
    Path unreadable = Files.createSymbolicLink(rig.files().journal(), rig.files().journal());

    assertThatThrownBy(
            () -> walGuard.dataSource("jdbc:walguard:file:" + rig.db + "?mode=ro").getConnection())
        .hasMessageContaining(unreadable.toString());
    assertThat(ownDescriptors()).isEmpty();
  }

  private List<String> ownDescriptors() {
    return new ProcOpenFileScanner(Path.of("/proc"), new DiskLookup())
        .scanOwn(rig.files().name(), Set.of()).descriptors().stream()
            .map(Descriptor::path)
            .filter(path -> path.startsWith(rig.db.toString()))
            .toList();
  }

  @Test
  void aWalThatIsDeletedAfterTheFirstWriteIsHealed() throws Exception {
    try (Connection connection = source.getConnection()) {
      run(connection, insertion("one"));
      rig.deleteSidecars();
      connection.unwrap(GuardedDatabase.class).heal();
      run(connection, insertion("two"));
    }
    assertThat(keys(rig.db)).containsExactly("base", "one", "two");
  }

  @Test
  @Timeout(60)
  void aConnectionThatStaysIdleGetsItsKeptLinks() throws Exception {
    rig.closeLater(source.getConnection());
    while (rig.links().isEmpty()) {
      Thread.yield();
    }
    assertThat(Files.isSameFile(rig.links().get(0).walLink(), rig.files().wal())).isTrue();
  }

  @Test
  @Timeout(60)
  void closingWaitsUntilTheKeptLinksHaveBeenSynced() throws Exception {
    syncMustWait = true;
    Connection connection = source.getConnection();
    syncBegan.await();

    FutureTask<Void> close =
        new FutureTask<>(
            () -> {
              connection.close();
              return null;
            });
    Thread closer = new Thread(close);
    closer.start();
    while (!close.isDone() && closer.getState() != Thread.State.BLOCKED) {
      Thread.yield();
    }
    boolean closedDuringSync = close.isDone();
    syncMayEnd.countDown();
    close.get();

    assertThat(closedDuringSync).isFalse();
  }

  @Test
  void anotherProgramsSchemaChangeIsRecordedAndAnEmptiedDatabaseIsNoticed() throws Exception {
    Rig.script(rig.db, "CREATE TABLE added(a)");
    alone("SELECT 1");
    assertThat(recordedObjects()).contains("added");

    Files.write(rig.db, new byte[0]);
    alone("SELECT 1");
    assertThat(rig.eventTypes()).contains(Event.Type.EMPTIED);
  }

  @Test
  @Timeout(60)
  void aLargeSchemaIsRecordedByALaterStatementOrAtClose() throws Exception {
    try (Connection connection = rig.guarded()) {
      for (int i = 0; i < 200; i++) {
        run(connection, "CREATE TABLE t" + i + "(a)");
      }
      while (!recordedObjects().contains("t199")) {
        query(connection, "SELECT 1");
      }
      run(connection, "CREATE TABLE last(a)");
    }
    assertThat(recordedObjects()).contains("last");
  }
}
