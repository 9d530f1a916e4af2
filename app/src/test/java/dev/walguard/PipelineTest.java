package dev.walguard;

import static dev.walguard.support.Rig.assertRefused;
import static dev.walguard.support.Rig.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.walguard.cli.drill.SqlClientProcess;
import dev.walguard.linux.ProcOpenFileScanner;
import dev.walguard.model.Cause;
import dev.walguard.model.Progress;
import dev.walguard.model.RepairOptions;
import dev.walguard.model.RepairReport;
import dev.walguard.model.Setback;
import dev.walguard.ports.engine.EngineFailure;
import dev.walguard.ports.engine.SqlRepairs;
import dev.walguard.ports.fs.Bytes;
import dev.walguard.ports.fs.FileId;
import dev.walguard.ports.fs.FileLookup;
import dev.walguard.ports.fs.Ownership;
import dev.walguard.ports.process.OpenFileScanner;
import dev.walguard.ports.store.CopyStore;
import dev.walguard.sqlite.engine.Connections;
import dev.walguard.sqlite.engine.SqliteRepairs;
import dev.walguard.sqlite.io.DiskLookup;
import dev.walguard.sqlite.store.FolderCopyStore;
import dev.walguard.support.Cli;
import dev.walguard.support.Damage;
import dev.walguard.support.Faults;
import dev.walguard.support.Rig;
import dev.walguard.support.Shop;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class PipelineTest extends DamagedShop {
  private List<Path> forensicCopies() throws IOException {
    return new FolderCopyStore().list(rig.files().sideFolder(), CopyStore.CopyKind.FORENSIC);
  }

  private static RepairOptions at(String stage, Callable<?> act) {
    AtomicBoolean done = new AtomicBoolean();
    return RepairOptions.builder()
        .progress(
            (now, part, total) -> {
              if (now.equals(stage) && !done.getAndSet(true)) {
                assertThatCode(act::call).doesNotThrowAnyException();
              }
            })
        .build();
  }

  private WalGuard withSqlRepairs(Faults.Before before) {
    SqlRepairs sqlRepairs =
        Faults.around(
            SqlRepairs.class, new SqliteRepairs(new Connections(connection -> {})), before);
    return rig.builder()
        .override(binder -> binder.bind(SqlRepairs.class).toInstance(sqlRepairs))
        .build();
  }

  @Test
  void aSecondRepairerWaitsBoundedlyAndThenFindsTheDatabaseHealthy() throws Exception {
    stage("WAL");
    CountDownLatch waiting = new CountDownLatch(1);
    FutureTask<RepairReport> second =
        new FutureTask<>(
            () ->
                rig.walGuard()
                    .repair(
                        rig.db,
                        at(
                            "waiting for another job",
                            () -> {
                              waiting.countDown();
                              return true;
                            })));
    rig.walGuard()
        .repair(
            rig.db,
            at(
                "installing",
                () -> {
                  assertThat(
                          assertRefused(
                                  Cause.LOCKED,
                                  () ->
                                      rig.walGuard()
                                          .repair(
                                              rig.db,
                                              RepairOptions.builder()
                                                  .lockWait(Duration.ZERO)
                                                  .build()))
                              .getMessage())
                      .contains("Another repair");
                  new Thread(second).start();
                  return waiting.await(60, TimeUnit.SECONDS);
                }));
    assertThat(second.get().outcome()).isEqualTo(RepairReport.Outcome.HEALTHY);
    assertThat(Shop.content(rig.db)).isEqualTo(truth);
  }

  @ParameterizedTest
  @CsvSource({"WAL,true", "WAL,false", "DELETE,true", "DELETE,false"})
  void anyOtherConnectionIsNamedAndRefusesTheRepair(String mode, boolean own) throws Exception {
    stage(mode);
    String holder = "this process";
    if (own) {
      query(rig.closeLater(Rig.plain(rig.db)), "SELECT 1 FROM customers");
    } else {
      holder = "pid " + rig.outsider().pid();
    }
    assertThat(
            assertRefused(Cause.LOCKED, () -> rig.walGuard().repair(rig.db, DEFAULTS)).getMessage())
        .contains(holder);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void amongProcessesThatCannotBeInspectedTheLockHasTheLastWord(boolean holding) throws Exception {
    stage("WAL");
    if (holding) {
      rig.outsider().must("SELECT count(*) FROM customers");
    }
    OpenFileScanner real = new ProcOpenFileScanner(Path.of("/proc"), new DiskLookup());
    OpenFileScanner blind =
        new OpenFileScanner() {
          @Override
          public Scan scan(String name, Set<FileId> known) {
            return new Scan(List.of(), List.of(1L), Optional.empty());
          }

          @Override
          public Scan scanOwn(String name, Set<FileId> known) {
            return real.scanOwn(name, known);
          }

          @Override
          public Optional<Set<Long>> lockers(FileId file) {
            return Optional.empty();
          }

          @Override
          public OptionalInt countOwn(FileId file) {
            return real.countOwn(file);
          }
        };
    WalGuard walGuard =
        rig.builder()
            .override(binder -> binder.bind(OpenFileScanner.class).toInstance(blind))
            .build();
    if (holding) {
      assertRefused(Cause.LOCKED, () -> walGuard.repair(rig.db, DEFAULTS));
    } else {
      assertThat(walGuard.repair(rig.db, DEFAULTS).findings())
          .noneMatch(note -> note.message().startsWith("Could not inspect 1 process"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"WAL", "DELETE"})
  void aWriterThatArrivesDuringTheRepairIsLockedOutAndLosesNothing(String mode) throws Exception {
    stage(mode);
    SqlClientProcess writer = rig.client();
    String insert = "INSERT INTO customers VALUES ('late', 'kept')";
    rig.walGuard()
        .repair(
            rig.db,
            at(
                "writing rows",
                () -> {
                  writer.must("jdbc:sqlite:" + rig.db + "?busy_timeout=0");
                  return assertThat(writer.ask(insert)).contains("SQLITE_BUSY");
                }));
    writer.must(insert);
    writer.must("close");
    assertThat(Shop.content(rig.db)).containsAll(truth).hasSize(truth.size() + 1);
  }

  @Test
  void aFileCopiedOverTheDatabaseDuringTheRepairIsNotOverwritten() throws Exception {
    stage("DELETE");
    assertRefused(
        Cause.REPLACED,
        () ->
            rig.walGuard()
                .repair(rig.db, at("installing", () -> Files.writeString(rig.db, "other"))));
    assertThat(rig.db).hasContent("other");
  }

  @Test
  void theUntouchedBytesAreCopiedBeforeAnyMendingAndIdenticalDamageOnlyOnce() throws Exception {
    stage("WAL");
    WalGuard failing =
        withSqlRepairs(
            (method, arguments) -> {
              assertThat(forensicCopies()).hasSize(1);
              assertThat(forensicCopies().get(0).resolve("main")).hasSameBinaryContentAs(rig.db);
              assertThat(forensicCopies().get(0).resolve("wal"))
                  .hasSameBinaryContentAs(rig.files().wal());
              assertThat((Path) arguments[0])
                  .startsWith(rig.files().sideFolder().resolve("scratch"));
              throw new IOException("Input/output error");
            });
    for (int i = 0; i < 5; i++) {
      assertRefused(Cause.IO, () -> failing.repair(rig.db, DEFAULTS));
    }
    assertUnchanged();
    assertThat(rig.walGuard().repair(rig.db, DEFAULTS).outcome())
        .as("I/O errors use no attempt")
        .isEqualTo(RepairReport.Outcome.REPAIRED);
  }

  @Test
  void theNewestThreeForensicCopiesAreKept() throws Exception {
    Shop.create(rig.db, "");
    List<Path> made = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      Shop.zeroAnIndexLeaf(rig.db);
      made.add(rig.walGuard().repair(rig.db, DEFAULTS).forensicCopy().orElseThrow());
    }
    assertThat(forensicCopies()).isEqualTo(made.subList(2, 5));
  }

  @Test
  void aRungThatChangesARowIsCaughtByContentAlthoughTheCountIsRight() throws Exception {
    stage("WAL");
    WalGuard careless =
        withSqlRepairs(
            (method, arguments) ->
                Rig.script(
                    (Path) arguments[0],
                    "UPDATE customers SET name = 'changed' WHERE code = 'c1'"));
    assertThat(assertRefused(Cause.CORRUPT, () -> careless.repair(rig.db, DEFAULTS)).getMessage())
        .contains("changed the rows of customers");
    assertUnchanged();
  }

  @Test
  void theAttemptLimitStopsAfterThreeFailuresWhateverIsWrittenBetweenThem() throws Exception {
    stage("DELETE");
    WalGuard failing =
        withSqlRepairs(
            (method, arguments) -> {
              throw new EngineFailure(11, "database disk image is malformed", new SQLException());
            });
    for (int i = 0; i < 3; i++) {
      assertRefused(
          Cause.CORRUPT,
          () -> failing.repair(rig.db, RepairOptions.builder().dryRun(true).build()));
      assertThat(assertRefused(Cause.CORRUPT, () -> failing.repair(rig.db, DEFAULTS)).setback())
          .isEqualTo(Setback.FAILED);
      Rig.script(rig.db, "UPDATE customers SET name = replace(name, '00', '1" + i + "')");
    }
    assertThat(
            assertRefused(Cause.CORRUPT, () -> rig.walGuard().repair(rig.db, DEFAULTS))
                .getMessage())
        .contains("--force");
    rig.walGuard().repair(rig.db, RepairOptions.builder().force(true).build());
    assertThat(rig.files().sideFolder().resolve("ledger.json")).doesNotExist();
  }

  @Test
  void missingConsentChangesNothingAndUsesNoAttempt() throws Exception {
    Shop.create(rig.db, "");
    Damage.zero(rig.db, Damage.pages(rig.db, "orders", "leaf").get(1));
    damaged = rig.snapshot();
    for (int i = 0; i < 4; i++) {
      assertThat(rig.walGuard().repair(rig.db, DEFAULTS).outcome())
          .isEqualTo(RepairReport.Outcome.NEEDS_CONSENT);
    }
    assertUnchanged();
  }

  @Test
  void aDestroyedSchemaWithNothingToFindFailsAndNeverInstallsAnEmptyDatabase() throws Exception {
    rig.create("WAL");
    Damage.write(rig.db, 100, new byte[(int) Files.size(rig.db) - 100]);
    damaged = rig.snapshot();
    assertRefused(
        Cause.CORRUPT,
        () -> rig.walGuard().repair(rig.db, RepairOptions.builder().acceptLoss(true).build()));
    assertUnchanged();
  }

  @ParameterizedTest
  @ValueSource(strings = {"copying", "writing rows", "checking", "installing"})
  void aCancelLeavesEveryByteAndNoScratch(String stage) throws Exception {
    stage("WAL");
    Thread caller = Thread.currentThread();
    WalGuardException cancelled =
        assertRefused(
            Cause.UNKNOWN,
            () ->
                rig.walGuard()
                    .repair(
                        rig.db,
                        at(
                            stage,
                            () -> {
                              caller.interrupt();
                              return true;
                            })));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(cancelled.getMessage()).contains("cancelled");
    assertUnchanged();
    assertThat(rig.files().sideFolder().resolve("scratch")).doesNotExist();
  }

  @Test
  void aCopyThatComesUpShortIsAFailure() throws Exception {
    Bytes shrinking =
        new Bytes() {
          @Override
          public long size() {
            return 100;
          }

          @Override
          public int read(long offset, byte[] into, int length) {
            return offset == 0 ? 50 : 0;
          }
        };
    CopyStore.Place place =
        new CopyStore.Place(
            rig.files().sideFolder(), CopyStore.CopyKind.FORENSIC, new Ownership(0, 0, 0600));
    assertThatThrownBy(
            () ->
                new FolderCopyStore()
                    .save(place, Instant.EPOCH, Map.of(CopyStore.MAIN, shrinking), Progress.NONE))
        .isInstanceOf(EOFException.class);
    assertThat(rig.files().sideFolder().resolve("forensic")).isEmptyDirectory();
  }

  @Test
  void tooLittleOrUnknownSpaceIsRefusedWithWhatIsNeeded() throws Exception {
    stage("WAL");
    assertThat(
            assertRefused(
                    Cause.DISK_FULL,
                    () ->
                        rig.walGuard()
                            .repair(rig.db, RepairOptions.builder().headroom(1L << 55).build()))
                .getMessage())
        .containsPattern("needs .* free \\(\\d.* MiB for the work");
    FileLookup real = new DiskLookup();
    FileLookup unknown =
        (FileLookup)
            java.lang.reflect.Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {FileLookup.class},
                (proxy, method, arguments) ->
                    method.getName().equals("space")
                        ? Optional.empty()
                        : method.invoke(real, arguments));
    assertRefused(
        Cause.DISK_FULL,
        () ->
            rig.builder()
                .override(binder -> binder.bind(FileLookup.class).toInstance(unknown))
                .build()
                .repair(rig.db, DEFAULTS));
    assertUnchanged();
  }

  @Test
  void aWorkFolderTakesTheCopiesAndUndoFindsThem() throws Exception {
    stage("WAL");
    Path work = Files.createDirectory(rig.root.resolve("work"));
    assertThat(
            rig.walGuard()
                .repair(rig.db, RepairOptions.builder().workDir(work).build())
                .forensicCopy()
                .orElseThrow())
        .startsWith(work);
    assertThat(forensicCopies()).isEmpty();
    rig.walGuard().undo(rig.db, DEFAULTS);
    assertUnchanged();
  }

  @Test
  void scratchThatCannotBeClearedIsARefusal() throws Exception {
    stage("WAL");
    Path scratch = Files.createDirectories(rig.files().sideFolder().resolve("scratch"));
    Files.createFile(scratch.resolve("left"));
    Rig.shell("chmod", "500", scratch.toString());
    Cli repair = Cli.run(rig, Rig.unprivileged(), "repair", rig.db);
    Rig.shell("chmod", "700", scratch.toString());
    assertThat(repair.err()).contains("cannot be emptied or created");
    assertThat(repair.status()).isEqualTo(3);
    assertUnchanged();
  }
}
